import pytest

from harness.model.errors import BadInput
from harness.report import files
from harness.report.files import FILES, check_folder, is_current, write_reports
from tests.support.project import ROOT
from tests.support.records import record, stored


@pytest.fixture
def results(tmp_path):
    stored(tmp_path / "results", [record("1", "clean")])
    return stored(tmp_path / "results", [record("2", "hang")])


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "reports").mkdir()
    return tmp_path / "reports"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("beside_a_report", [False, True])
def test_nothing_is_written_where_a_name_is_someone_elses(results, folder, name, beside_a_report):
    if beside_a_report:
        write_reports(results, folder)
    (folder / name).write_bytes(b"Written by hand, about repro-matrix \xff\n")
    before = contents(folder)
    with pytest.raises(BadInput, match=f"{name} was not written by repro-matrix.*--reports"):
        write_reports(results, folder)
    assert contents(folder) == before


def test_a_summary_that_only_opens_like_ours_is_kept(results, folder):
    summary = folder / "summary.md"
    summary.write_text("## Conclusions\n\n- Ship it\n")
    with pytest.raises(BadInput):
        check_folder(folder)
    summary.unlink()
    write_reports(results, folder)
    summary.write_text(summary.read_text() + "\nMy own notes on the above.\n")
    with pytest.raises(BadInput):
        check_folder(folder)


@pytest.mark.parametrize("make", [lambda path: path.mkdir(), lambda path: path.symlink_to("nowhere")])
def test_a_folder_or_a_dangling_link_is_kept(folder, make):
    make(folder / "index.html")
    with pytest.raises(BadInput):
        check_folder(folder)


@pytest.mark.parametrize("written", range(1, len(FILES)))
def test_an_interrupted_first_write_is_finished(results, folder, monkeypatch, written):
    def write_some(path, text):
        if path.name == FILES[written]:
            raise KeyboardInterrupt
        path.write_text(text)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(files, "write_atomic", write_some)
        write_reports(results, folder)
    assert not is_current(results, folder)
    write_reports(results, folder)
    assert is_current(results, folder)


def test_the_harnesss_own_files_are_replaced_and_others_left(results, folder, tmp_path):
    write_reports(stored(tmp_path / "no results", []), folder)
    (folder / "notes.md").write_text("mine")
    (folder / "records.csv").write_text("")
    write_reports(results, folder)
    assert is_current(results, folder) and (folder / "notes.md").read_text() == "mine"


def test_a_committed_report_is_known_whatever_git_did_to_its_line_ends(results, folder):
    for name in FILES:
        (folder / name).write_bytes((ROOT / "reports" / name).read_bytes().replace(b"\n", b"\r\n"))
    write_reports(results, folder)
    assert is_current(results, folder)
