"""Whether there is room to build an environment, and if not, what to do about it. Pure."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Decision = Literal["admit", "wait", "recount", "evict", "sweep", "full"]


@dataclass(frozen=True)
class Situation:
    """The state of the cache when an environment is to be built.

    In bytes: what the builds under way and this one `need`, the `room` in the `budget`, and the `free` disk.
    """

    need: int
    room: int
    free: int
    budget: int
    recount_is_due: bool = False
    others_building: bool = False
    usage_is_estimate: bool = False
    any_idle: bool = False
    any_to_be_idle: bool = False
    any_wheel_in_use: bool = False

    @property
    def shortage(self) -> int:
        return self.need - self.room


def decide(now: Situation) -> Decision:
    """After `recount` and `evict`, look again.

    Where nothing can ever make room, the build goes over the budget. `sweep` admits it once uv's cache is emptied.
    """
    if now.shortage <= 0:
        return "admit"
    if now.recount_is_due:
        return "recount"
    if now.others_building and now.shortage > now.budget // 4:
        return "wait"  # they may take less than they claimed, and this much is dear to download again
    if now.any_idle:
        return "evict"
    if now.others_building:
        return "wait"
    if now.usage_is_estimate:
        return "recount"
    if now.any_to_be_idle:
        return "wait"
    if now.free < now.need // 2:  # the estimate is generous
        return "full"
    return "admit" if now.any_wheel_in_use else "sweep"
