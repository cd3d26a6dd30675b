"""How a bug that exits 0 is told from a good run."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Threshold:
    """A limit on a figure: a factor over the good build's if `relative`, and else seconds or megabytes."""

    value: float
    relative: bool

    def over(self, baseline: float) -> float:
        return self.value * baseline if self.relative else self.value

    def text(self, unit: str) -> str:
        return f"{self.value:g}x" if self.relative else f"{self.value:g}{unit}"


@dataclass(frozen=True)
class Judging:
    """The options that choose a criterion. docs/criteria.md describes each.

    `good` is the version that a matrix compares the others with.
    """

    fail_on: str | None = None
    good_if: str | None = None
    same_output: bool = False
    slower_than: Threshold | None = None
    larger_than: Threshold | None = None
    good: str | None = None

    @property
    def kinds(self) -> list[str]:
        """The options that are set, with the two patterns as one."""
        names = [name for name in self.settings if name != "good"]
        if self.fail_on and self.good_if:
            names.remove("good-if")
        return names

    @property
    def settings(self) -> dict[str, str | bool]:
        """As a header or a command line gives them."""
        values = {
            "fail-on": self.fail_on,
            "good-if": self.good_if,
            "same-output": self.same_output,
            "slower-than": self.slower_than.text("s") if self.slower_than else None,
            "larger-than": self.larger_than.text("MB") if self.larger_than else None,
            "good": self.good,
        }
        return {name: value for name, value in values.items() if value}
