import pytest

from harness.model.errors import BadInput
from harness.reduce.draft import Draft
from harness.workflows.reduce.output import Output, check_output

SEVERAL = Draft("run.sh", {"run.sh": "#!/bin/sh\ntool\n", "in/data": "\udcff\r\n", "spare": ""})


def test_several_files_go_to_a_folder_which_goes_with_the_last_of_them(tmp_path):
    path, folder = tmp_path / "small.sh", tmp_path / "small"
    assert Output(path, lambda _: "# header\n").write(SEVERAL).read_text() == "#!/bin/sh\n# header\ntool\n"
    check_output(path, SEVERAL, [])
    later = Output(path, lambda _: "")
    later.write(SEVERAL.without_files(["spare"]))
    assert (folder / "in/data").read_bytes() == b"\xff\r\n" and not (folder / "spare").exists()
    with pytest.raises(BadInput, match="part of the input"):
        check_output(path, SEVERAL, [folder / "run.sh"])
    assert later.write(SEVERAL.without_files(["spare", "in/data"])) == path and list(tmp_path.iterdir()) == [path]


def test_a_link_to_the_input_and_a_folder_of_the_users_are_refused(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/run.sh").touch()
    (tmp_path / "link.sh").symlink_to("work/run.sh")
    for name, message in [("link.sh", "part of the input"), ("work.sh", "in use"), ("work", "is a folder")]:
        with pytest.raises(BadInput, match=message):
            check_output(tmp_path / name, SEVERAL, [tmp_path / "work/run.sh"])
