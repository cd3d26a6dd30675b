"""A suite of tests, and the cell that runs some of them. docs/suites.md describes how tests are named."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from harness.model.repros import Cell, Repro

WHOLE_FOLDER = "."


def encloses(outer: str, test: str) -> bool:
    """Whether `outer` is the id of this test, or of a class, a file or a folder that holds it."""
    return outer in (test, WHOLE_FOLDER) or test.startswith((f"{outer}::", f"{outer}/"))


def file_of(test: str) -> str:
    return test.partition("::")[0]


@dataclass(frozen=True)
class Suite:
    """The tests of a file or a folder. Ids are paths from `root`, and so is the suite's own name.

    `repro` has that name, and says what all the tests need installed. If the suite `has_pytest`, it also has the files
    and the command for that. Each test of `lit` is a repro of its own. `not_run` says why another such file is none,
    and `xfails` are those that are expected to fail.
    """

    repro: Repro
    root: str
    has_pytest: bool = False
    lit: dict[str, Repro] = field(default_factory=dict)
    not_run: dict[str, str] = field(default_factory=dict)
    xfails: frozenset[str] = frozenset()

    @property
    def name(self) -> str:
        return self.repro.name


@dataclass(frozen=True, kw_only=True)
class SuiteCell(Cell):
    """The cells of a suite's `tests` on one build, or of all of them. They are measured together.

    A test that is named in `after` runs in a process of its own, behind those others. With `in_context`, one that
    fails is tried in its place in the whole suite too, since it may need a test that was left out.
    """

    suite: Suite
    tests: tuple[str, ...] | None = None
    after: dict[str, tuple[str, ...]] = field(default_factory=dict)
    in_context: bool = False

    @classmethod
    def of(cls, suite: Suite, cell: Cell) -> SuiteCell:
        """`cell` is of the suite's repro."""
        return cls(**vars(replace(cell, variant=replace(cell.variant, suite=suite.name))), suite=suite)


@dataclass(frozen=True)
class Selection:
    """What one pytest process runs: the `items` in their order, or else every test.

    An item that is a file is only imported. Those `left_out` are not even that. If the process is there for its last
    item `alone`, nothing is captured, so that a crash's last words are not lost.
    """

    items: tuple[str, ...] | None = None
    left_out: tuple[str, ...] = ()
    alone: bool = False
