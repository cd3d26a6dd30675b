"""What the supervisor needs of the process that it watches."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Protocol

from harness.system.child import Capture, Halted


class Keeper(Protocol):
    """The process that all of a run's processes descend from."""

    @property
    def pid(self) -> int: ...


class Supervised(Protocol):
    """One run's process: a `Child`, which describes each member, or a fork of one."""

    stdout: Capture
    stderr: Capture
    pid: int | None
    status: int | None
    usage: dict[str, int]

    @property
    def keeper(self) -> Keeper: ...

    @property
    def traced(self) -> bool: ...

    @property
    def held_seconds(self) -> float: ...

    @property
    def overtaken(self) -> Mapping[int, int]: ...

    @property
    def notes(self) -> Mapping[str, list[str]]: ...

    def wait(self, seconds: float) -> int | None: ...

    def last_mark(self) -> int: ...

    def freeze(self) -> list[Halted]: ...

    def release(self) -> None: ...
