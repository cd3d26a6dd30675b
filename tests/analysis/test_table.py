from harness.analysis.overview import Overview
from harness.analysis.table import table_of
from harness.model.repros import Expectation, Repro
from tests.support.records import record, stored

HANGS = (Expectation(("toy",), ("hang",)),)
REPROS = [Repro(name, name, "", "", bug="It hangs", expectations=HANGS) for name in ("a", "b", "c")]


def table(folder, records, title="It hangs", **options):
    overview = Overview(stored(folder, records, REPROS))
    return table_of(overview, overview.bug(title), **options)


def history(row, repro="a"):
    return [record(str(n), "hang" if mark == "H" else "clean", repro=repro) for n, mark in enumerate(row, 1)]


def versions(found):
    return [row.build.version for row in found.rows]


def test_the_rows_are_the_builds_around_each_edge_and_the_newest(tmp_path):
    found = table(tmp_path, history("...HHH...H..."))
    assert (versions(found), found.left_out) == (["3", "4", "6", "7", "9", "10", "11", "13"], 5)
    assert len(table(tmp_path, [], every_build=True).rows) == 13


def test_a_window_as_old_as_the_history_begins_with_its_first_build(tmp_path):
    assert versions(table(tmp_path, history("HHH.."))) == ["1", "3", "4", "5"]


def test_a_prerelease_has_a_row_only_if_no_release_shows_its_edge(tmp_path):
    nightlies = [record(f"{n}.1.dev0", "hang", repro="a") for n in (1, 3, 4)]
    assert versions(table(tmp_path, [*history(".H.."), *nightlies])) == ["1", "2", "3", "3.1.dev0", "4", "4.1.dev0"]


def test_repros_share_rows_only_where_every_cell_agrees(tmp_path):
    found = table(tmp_path, [*history(".H", "a"), *history("..", "b"), *history(".H", "c")])
    assert [section.repros for section in found.sections] == [("a", "c"), ("b",)]


def test_a_column_is_split_only_in_the_bug_whose_patch_releases_differ(tmp_path):
    differing = [record("1", "clean", "3.12.3", repro="picky"), record("1", "hang", "3.12.4", repro="picky")]
    alike = [record("1", "hang", python, repro="a") for python in ("3.12.1", "3.12.15")]
    found = table(tmp_path, [*differing, *alike, record("2", "clean", "3.12.4", repro="a")])
    assert (found.pythons, [row.entries[0].label for row in found.rows]) == (["3.12"], ["hang", "clean"])
    assert table(tmp_path, [], "picky").pythons == ["3.12.3", "3.12.4"]


def test_a_cell_that_is_neither_the_bug_nor_clean_says_why(tmp_path):
    records = [
        record("1", "error", "3.9.18", repro="a", signature="TypeError"),
        record("1", "unavailable", "3.10", repro="a", reason="no turbine"),
        record("1", "hang", repro="a"),
        record("1", "unavailable", "3.12", repro="a", obstacle="no wheel"),
        record("1", "inconclusive", "3.13", repro="a", reason="the disk is full"),
    ]
    assert [(entry.label, entry.why) for entry in table(tmp_path, records).rows[0].entries] == [
        ("error", "Another failure, and not this bug: TypeError"),
        ("n/a", "Cannot run: no turbine"),
        ("hang", ""),
        ("no wheel", ""),
        ("inconclusive", "No answer: the disk is full"),
    ]
