import pytest

from harness.candidates.output import Output
from harness.model.errors import BadInput
from harness.reduce.candidate import Candidate

SEVERAL = Candidate("run.sh", {"run.sh": "#!/bin/sh\ntool\n", "in/data": "\udcff\r\n", "spare": ""})
LONE = SEVERAL.without_files(["spare", "in/data"])


def test_several_files_go_to_a_folder_which_goes_with_the_last_of_them(tmp_path):
    path, folder = tmp_path / "small.sh", tmp_path / "small"
    output = Output(path, "input", chosen=True)
    assert output.write(SEVERAL, "# header\n").read_text() == "#!/bin/sh\n# header\ntool\n"
    assert output.free_for(SEVERAL) == output
    output.write(SEVERAL.without_files(["spare"]), "")
    assert (folder / "in/data").read_bytes() == b"\xff\r\n" and not (folder / "spare").exists()
    with pytest.raises(BadInput, match="part of the input"):
        Output(path, "input", [folder / "run.sh"], chosen=True).free_for(SEVERAL)
    assert output.write(LONE, "") == path and list(tmp_path.glob("[!.]*")) == [path]


def test_a_link_to_the_input_and_a_folder_of_the_users_are_refused(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/run.sh").touch()
    (tmp_path / "link.sh").symlink_to("work/run.sh")
    for name, message in [("link.sh", "part of the input"), ("work.sh", "in use"), ("work", "is a folder")]:
        with pytest.raises(BadInput, match=message):
            Output(tmp_path / name, "input", [tmp_path / "work/run.sh"], chosen=True).free_for(SEVERAL)


@pytest.mark.parametrize("candidate", [LONE, SEVERAL])
def test_another_input_of_the_same_name_gets_the_next_free_one_and_keeps_it(tmp_path, candidate):
    first = Output(tmp_path / "crash.sh", "a").free_for(candidate).write(candidate, "# a\n")
    second = Output(tmp_path / "crash.sh", "b").free_for(candidate).write(candidate, "# b\n")
    assert "# a" in first.read_text() and "crash_2" in str(second)
    assert Output(tmp_path / "crash.sh", "b").free_for(candidate).write(candidate, "") == second
