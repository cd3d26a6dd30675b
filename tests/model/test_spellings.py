import pytest

from harness.model.builds import Build, BuildTree
from harness.model.families import Family
from harness.model.repros import Cell, Expectation, Repro
from harness.model.spellings import renamed_flags

ROW = ("--new", "--old")


def tree(version):
    return Build("toy", "build@1a2b", tree=BuildTree("/build", "build", "1a2b", version=version))


@pytest.mark.parametrize(
    ("build", "rows"),
    [
        (Build("toy", "1.0"), ()),
        (Build("toy", "2.0"), (ROW,)),
        (tree("1.0"), ()),
        (tree("2.0"), (ROW,)),
        (tree(None), (ROW,)),
    ],
)
def test_flags_are_respelled_unless_the_header_expects_that_very_build_to_refuse_them(build, rows):
    refusal = Expectation(("toy<2.0",), ("error",), unrelated=True)
    repro = Repro("bug", "bug.sh", "cc --old", "", expectations=(refusal,))
    assert renamed_flags(Cell(repro, "3.11", build, Family("toy", ("toy",), renamed=(ROW,)), 1)) == rows
