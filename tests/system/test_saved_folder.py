import shutil

from harness.system.saved_folder import SavedFolder


def test_what_was_changed_comes_back_and_a_link_in_its_place_is_not_followed(tmp_path):
    root, elsewhere = tmp_path / "root", tmp_path / "elsewhere"
    for name in ("root/a/deep", "root/b/file", "root/changed", "root/linked", "root/out", "elsewhere/mine"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    saved = SavedFolder(root, left_alone=[root / "alone"], left_out=[root / "out"])
    for name in ("a", "b"):
        shutil.rmtree(root / name)
    (root / "b").symlink_to(elsewhere)
    (root / "linked").unlink()
    (root / "linked").symlink_to(elsewhere / "mine")
    for name in ("changed", "new", "alone"):
        (root / name).write_text("later")
    saved.restore()
    files = {str(path.relative_to(tmp_path)): path.read_text() for path in tmp_path.rglob("*") if path.is_file()}
    as_before = ("root/a/deep", "root/b/file", "root/changed", "root/linked", "elsewhere/mine")
    assert files == {name: name for name in as_before} | {"root/alone": "later"}
