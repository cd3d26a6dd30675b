from harness.locate.memory import Located, recall, remember
from harness.model.locations import Location, Operation


def test_a_location_stands_for_as_long_as_its_file_is_unchanged(tmp_path):
    path, file = tmp_path / "memory.json", tmp_path / "before.mlir"
    file.write_text("module {}")
    located = Located(Location(("fold",), group=(Operation("toy.add", 3),), notes=("A note.",)), file)
    assert recall(path) is None
    remember(path, located)
    assert recall(path) == located
    file.write_text("module { }")
    assert recall(path) is None
    file.unlink()
    assert recall(path) is None
