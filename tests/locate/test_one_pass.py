import shlex

from harness.locate.one_pass import MOST_KEPT, command_of, saved
from harness.model.builds import Build
from harness.model.families import NO_FAMILY
from harness.model.locations import Location
from harness.model.repros import Cell, Repro

CELL = Cell(Repro("../a b", "a.mlir", "", "code"), "3.11", Build("toy", "2.0+x"), NO_FAMILY, 5)


def test_a_command_gives_the_shell_its_very_words():
    flags = ["--pass-pipeline=m(a{b='c' d=$e})", "--plain"]
    assert shlex.split(command_of(CELL, "toy-opt", flags))[:3] == ["toy-opt", *flags]


def test_the_ir_takes_no_file_of_the_users_and_only_a_short_one_is_kept_in_the_results(tmp_path):
    location = Location(command=command_of(CELL, "toy-opt", []), ir="short")
    kept, first = saved(location, CELL, tmp_path)
    assert kept == location and first.parent == tmp_path

    first.write_text("edited")
    kept, second = saved(Location(command=location.command, ir="x" * (MOST_KEPT + 1)), CELL, tmp_path)
    assert first.read_text() == "edited" and len(second.read_text()) == MOST_KEPT + 1
    assert (kept.command, kept.ir) == (f"toy-opt {second.name}", None)
