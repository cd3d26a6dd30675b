"""What a reporter says about a bug, before anything has been run."""

from __future__ import annotations

from dataclasses import asdict, dataclass


@dataclass(frozen=True)
class Claim:
    """What a report says: where the bug shows, and what goes wrong. What it leaves open is empty.

    `bad` and `good` are versions of `package` as the reporter wrote them, so they may name no release: IREE 3.6.0
    calls itself 3.6.0rc20250718. `python` is a minor version, such as 3.11.

    `error` is the pasted error or stack. `hangs` says that the repro does not end. `actual` is the wrong output that
    the reporter saw. `expected` is what a good run prints: all its lines, or only those that matter, or a value.
    `control` is a shell command that prints what the repro should.
    """

    package: str = ""
    bad: str = ""
    good: str = ""
    python: str = ""
    error: str = ""
    hangs: bool = False
    expected: str = ""
    actual: str = ""
    control: str = ""

    def __bool__(self) -> bool:
        return bool(self.stated)

    @property
    def stated(self) -> dict[str, str | bool]:
        """The fields that are not left open, as a header gives them."""
        return {name: value for name, value in asdict(self).items() if value}
