"""How a bug that exits 0 is told from a good run."""

from __future__ import annotations

from dataclasses import asdict, dataclass

from harness.model.claims import Claim
from harness.model.versions import version_of

_OF_LATER_RELEASES = ("control", "expected_output", "wrong_output")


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
    control: str | None = None
    expected_output: str | None = None
    wrong_output: str | None = None

    @classmethod
    def of_claim(cls, claim: Claim) -> Judging:
        """A control says the most. What was expected in place of an error or a hang is no criterion."""
        if claim.control:
            return cls(control=claim.control)
        if (claim.error or claim.hangs) and not claim.actual:
            return cls()
        return cls(expected_output=claim.expected or None, wrong_output=claim.actual or None)

    def names_as_good(self, version: str | None) -> bool:
        return bool(self.good) and version_of(version) == version_of(self.good)

    @property
    def has_right_output(self) -> bool:
        """Whether each run's output is compared as it is made."""
        return bool(self.control or self.expected_output or self.wrong_output)

    @property
    def identity(self) -> dict[str, object]:
        """For a digest. A field that earlier releases lacked enters only where it is set, so their digests hold."""
        return {name: value for name, value in asdict(self).items() if value or name not in _OF_LATER_RELEASES}

    @property
    def kinds(self) -> list[str]:
        """The options that are set, with the two patterns as one, and the two outputs."""
        names = [name for name in self.settings if name != "good"]
        if self.fail_on and self.good_if:
            names.remove("good-if")
        if self.expected_output and self.wrong_output:
            names.remove("wrong-output")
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
            "control": self.control,
            "expected-output": self.expected_output,
            "wrong-output": self.wrong_output,
            "good": self.good,
        }
        return {name: value for name, value in values.items() if value}
