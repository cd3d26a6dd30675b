"""Checks that the ends behave as claimed, or finds a bad one where none was given."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from itertools import islice

from harness.model.records import Record
from harness.model.repros import Repeat
from harness.search.criteria import Criterion
from harness.search.observations import coarse_to_fine
from harness.search.trail import NoAnswer, Round, Trail
from harness.system.text import count

RETRIES = 60
FLAKY_HUNT_RUNS = 20


def run_ends(trail: Trail, good: int | None, bad: int | None) -> Iterator[Round]:
    ends = [end for end in (good, bad) if end is not None]
    yield Round({end: Repeat() for end in ends if not trail.records[end]})
    for end in ends:
        record = trail.summary(end)
        # An import that works at the good end and not at the bad one is the very regression that is sought.
        went_missing = end == bad and good is not None and record.obstacle == "not installed"
        if not (record.has_verdict or went_missing):
            raise NoAnswer(f"{trail.points[end].title} gave no verdict, so it cannot be an end: {record.reason}.")


def establish_bad(trail: Trail, bad: int, good: int | None, seconds: float) -> Generator[Round, None, Record]:
    """Returns the bad end's failure."""
    title = trail.points[bad].title
    if not trail.failure(bad) and trail.tally(bad).good:
        remark = f"{title} ran clean. Trying up to {RETRIES} more times, for at most {seconds:g} s."
        yield Round({bad: Repeat(1, RETRIES, seconds, until_failure=True)}, remark)
    if failure := trail.failure(bad):
        return failure
    record = trail.summary(bad)
    if record.outcome != "clean":
        raise NoAnswer(f"The bad end fails, but not as the options say: {title} gives {record.description}.")
    swapped = good is not None and trail.summary(good).failed
    hint = " The good end does fail: are the two swapped?" if swapped else ""
    raise NoAnswer(f"The bad end is not bad: {title} ran clean {count(record.runs, 'time')}.{hint}")


def check_good(trail: Trail, good: int) -> None:
    """One that refuses the repro may stand: the search then finds how far the bug is known to go."""
    tally, record, title = trail.tally(good), trail.summary(good), trail.points[good].title
    if tally.bad:
        often = f" in {tally.fails} of {tally.fails + tally.passes} runs" if tally.passes else ""
        raise NoAnswer(f"The good end is not good: {title} also fails{often}, with {record.description}.")
    if record.failed and tally.skips and not record.refusal:
        raise NoAnswer(f"The good end is not good: {title} fails in another way, with {record.description}.")


def hunt(
    trail: Trail, positions: Sequence[int], good: int | None, sought: Criterion, *, flaky: bool, width: int
) -> Generator[Round, None, tuple[int, Record]]:
    """Returns a position and its failure, one that is `sought` if there is any. Looks from coarse to fine."""
    start = None if good is None else trail.summary(good)
    errors_fine = start is not None and start.outcome == "error" and not start.refusal
    if good is not None and start and start.failed and start.outcome != "error":
        raise NoAnswer(f"The good end is not good: {trail.points[good].title} fails, with {start.description}.")
    order = [positions[index] for index in coarse_to_fine(len(positions))]

    def candidates() -> list[tuple[int, Record]]:
        failures = ((position, trail.failure(position)) for position in order)
        return [(at, record) for at, record in failures if record and not (errors_fine and record.outcome == "error")]

    untried = iter([at for at in order if not trail.tally(at).skipped and (flaky or not trail.records[at])])
    repeat = Repeat(1, FLAKY_HUNT_RUNS if flaky else 1, until_failure=True)
    while not (telling := [pair for pair in candidates() if sought.is_telling(pair[1])]):
        if not (batch := list(islice(untried, width))):
            break
        yield Round(dict.fromkeys(batch, repeat))
    if found := telling or candidates():
        return found[0]
    results = [trail.summary(at) for at in order if trail.records[at]]
    if unreached := next((record for record in results if record.refusal or record.obstacle == "not installed"), None):
        why = unreached.signature if unreached.refusal else unreached.reason
        raise NoAnswer(
            f"No build shows a failure to search for. On {unreached.version} the repro does not reach the code: {why}. "
            "If that is the regression, give a build where it ran with --good."
        )
    ran = sum(record.has_verdict for record in results)
    rare = "" if flaky else " For a failure that is rare, add --flaky."
    raise NoAnswer(f"No build shows a failure to search for: {ran} of {len(positions)} could run.{rare}")
