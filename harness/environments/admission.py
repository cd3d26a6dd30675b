"""Whether there is room to build an environment, and if not, what to do about it. Pure."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Decision = Literal["admit", "wait", "recount", "evict", "sweep", "full"]


@dataclass(frozen=True)
class Situation:
    """The state of the cache when an environment is to be built.

    In bytes: what the builds under way and this one `need`, the `room` in the budget, and the `free` disk.
    """

    need: int
    room: int
    free: int
    others_building: bool = False
    usage_is_estimate: bool = False
    any_idle: bool = False
    any_built: bool = False


def decide(now: Situation) -> Decision:
    """After `recount` and `evict`, look again. `sweep` admits one that is larger than the whole budget."""
    if now.need <= now.room:
        return "admit"
    if now.others_building:
        return "wait"  # they may take less than they claimed
    if now.usage_is_estimate:
        return "recount"
    if now.any_idle:
        return "evict"
    if now.any_built:
        return "wait"  # it will be idle
    return "full" if now.free < now.need // 2 else "sweep"  # the estimate is generous
