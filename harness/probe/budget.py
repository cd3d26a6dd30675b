"""Time that counts against a run: what it would have taken on an idle machine."""

from harness.probe.sampling import Sample, Thread

UNBORN = Thread(0, "R", 0)
LONGEST_TICK = 1.0  # a longer one means that the harness itself was held up


def wall_cap(budget: float) -> float:
    return 10 * budget + 30


def charge(before: Sample, after: Sample, *, flooding: bool) -> float:
    """Seconds to charge for one tick. A `flooding` run may be asleep only because we read too slowly."""
    pairs = [(before.threads.get(tid, UNBORN), thread) for tid, thread in after.threads.items()]
    cpu = max((new.cpu - old.cpu for old, new in pairs), default=0) / 1e9
    elapsed = min(after.at - before.at, LONGEST_TICK)
    if flooding or not pairs or any(thread.state in "RDTt" for _, thread in pairs):
        return min(max(cpu, 0), elapsed)
    return max(0.0, elapsed - max(new.delay - old.delay for old, new in pairs) / 1e9)
