"""What the user asks of a bisection."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Question:
    good: str | None = None
    bad: str | None = None
    package: str | None = None
    repro: str | None = None
    python: str | None = None
    match: str | None = None
    flaky: bool = False
    confidence: float = 0.99
    seconds: float = 600.0
    features: tuple[str, ...] = ()
    suspects: bool = False
    commit: bool = False
    sources: tuple[str, ...] = ()
    build_command: str | None = None

    @property
    def asks_for_git(self) -> bool:
        return self.suspects or self.commit or bool(self.sources)
