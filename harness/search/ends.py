"""Checks that the ends behave as claimed, or finds a bad one where none was given."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from itertools import islice

from harness.model.records import Record
from harness.model.repros import Repeat
from harness.search.criteria import Criterion
from harness.search.observations import coarse_to_fine
from harness.search.trail import BadEndPasses, GoodEndFails, NoAnswer, Round, Trail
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
        if not (record.has_verdict or went_missing or trail.criterion.figure(record)):
            raise NoAnswer(f"{trail.points[end].title} gave no verdict, so it cannot be an end: {record.reason}.")


def establish_bad(trail: Trail, bad: int, good: int | None, seconds: float) -> Generator[Round, None, Record]:
    """Returns the bad end's failure."""
    title, criterion = trail.points[bad].title, trail.criterion
    if good is not None and criterion.pools and trail.summary(good).outcome == "clean":
        check_good(trail, good)
    if not trail.failure(bad) and trail.tally(bad).good and not criterion.pools:
        remark = f"{title} ran clean. Trying up to {RETRIES} more times, for at most {seconds:g} s."
        yield Round({bad: Repeat(1, RETRIES, seconds, until_failure=True)}, remark)
    if failure := trail.failure(bad):
        return failure
    record = trail.summary(bad)
    if criterion.pools and not trail.tally(bad).good:
        raise NoAnswer(f"The bad end gives no answer: it is a build {criterion.judge(record).reason}.")
    if criterion.unit:
        figure, limit = criterion.figure(record), criterion.limit or 0
        raise BadEndPasses(
            f"The bad end is not bad: {title} takes {figure:g} {criterion.unit}, and the limit is {limit:.3g}."
        )
    if record.outcome != "clean":
        raise NoAnswer(f"The bad end fails, but not as the options say: {title} gives {record.description}.")
    swapped = good is not None and trail.summary(good).failed
    hint = " The good end does fail: are the two swapped?" if swapped else ""
    raise BadEndPasses(f"The bad end is not bad: {title} ran clean {count(record.runs, 'time')}.{hint}")


def check_good(trail: Trail, good: int) -> None:
    """One that refuses the repro may stand: the search then finds how far the bug is known to go."""
    tally, record, title = trail.tally(good), trail.summary(good), trail.points[good].title
    if tally.bad:
        reason = next(filter(None, (trail.criterion.judge(each).reason for each in trail.results(good))), "")
        how = f"with {record.description}" if record.failed else f"as {reason}"
        often = f" in {tally.fails} of {tally.fails + tally.passes} runs" if tally.passes else ""
        raise GoodEndFails(f"The good end is not good: {title} also fails{often}, {how}.")
    if record.failed and tally.skips and not record.refusal:
        raise NoAnswer(f"The good end is not good: {title} fails in another way, with {record.description}.")
    if record.outcome == "clean" and trail.criterion.pools and not tally.passes:
        raise NoAnswer(f"The good end gives no answer: {title} is a build {trail.criterion.judge(record).reason}.")


def hunt(
    trail: Trail, positions: Sequence[int], good: int | None, sought: Criterion | None, *, flaky: bool, width: int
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
    while not (telling := [pair for pair in candidates() if (sought or trail.criterion).is_telling(pair[1])]):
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
    raise BadEndPasses(f"No build shows a failure to search for: {ran} of {len(positions)} could run.{rare}")
