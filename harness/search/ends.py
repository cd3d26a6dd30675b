"""Checks that the ends behave as claimed, or hunts for those that were not given."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from itertools import islice

from harness.judge import Judge
from harness.model.records import Record
from harness.model.repros import Repeat
from harness.search.line import BadEndPasses, GoodEndFails, Limits, Line, NoAnswer, Round
from harness.search.positions import coarse_to_fine
from harness.search.trail import Trail
from harness.system.text import count

RETRIES = 60
FLAKY_HUNT_RUNS = 20
LOOKS_FOR_A_CRASH = 26  # positions that are run before a diagnostic is taken for the bug


def hunt(
    positions: Iterable[int], is_over: Callable[[], bool], width: int, *, flaky: bool = False, remark: str = ""
) -> Iterator[Round]:
    """Tries the positions in the order given, `width` at a time, until none is left or the hunt `is_over`.

    That is asked before each round. It is the caller who keeps the records, and who knows what is being hunted.
    """
    repeat = Repeat(1, FLAKY_HUNT_RUNS if flaky else 1, until_failure=True)
    waiting = iter(positions)
    while not is_over() and (wave := list(islice(waiting, width))):
        yield Round(dict.fromkeys(wave, repeat), remark)


def run_ends(trail: Trail, good: int | None, bad: int | None) -> Iterator[Round]:
    ends = [end for end in (good, bad) if end is not None]
    yield Round({end: Repeat() for end in ends if not trail.has_run(end)})
    for end in ends:
        record = trail.summary(end)
        # An import that works at the good end and not at the bad one is the very regression that is sought.
        went_missing = end == bad and good is not None and record.verdict.obstacle == "not installed"
        if not (trail.is_measurement(record) or went_missing):
            raise NoAnswer(
                f"{trail.points[end].title} gave no verdict, so it cannot be an end: {record.verdict.reason}."
            )


def check_bad(trail: Trail, bad: int, good: int | None, limits: Limits) -> Generator[Round, None, Record]:
    """Returns the bad end's failure. One that passes is tried again, in case the bug is flaky."""
    if trail.judge.criterion.pools:
        if good is not None and trail.summary(good).outcome == "clean":
            check_good(trail, good)  # a baseline that gives no answer would be blamed on the bad end
    elif trail.tally(bad).good and limits.retry_bad_end:
        seconds = limits.seconds
        remark = f"{trail.points[bad].title} ran clean. Trying up to {RETRIES} more times, for at most {seconds:g} s."
        retries = Repeat(1, RETRIES, seconds, until_failure=True)
        if not trail.has_had(bad, retries):
            yield Round({bad: retries}, remark)
    failure = trail.failure(bad)
    if failure is None:
        raise _why_not_bad(trail, bad, good)
    return failure


def _why_not_bad(trail: Trail, bad: int, good: int | None) -> NoAnswer:
    title, record = trail.points[bad].title, trail.summary(bad)
    ruling, criterion = trail.judge.rule(record), trail.judge.criterion
    if criterion.pools and not trail.tally(bad).good:
        return NoAnswer(f"The bad end gives no answer: it is a build {ruling.reason}.")
    if criterion.scale.unit:
        figure, limit = f"{ruling.figure:g} {criterion.scale.unit}", criterion.scale.limit or 0
        return BadEndPasses(f"The bad end is not bad: {title} takes {figure}, and the limit is {limit:.3g}.")
    if record.outcome != "clean":
        return NoAnswer(f"The bad end fails, but not as the options say: {title} gives {record.description}.")
    swapped = good is not None and trail.summary(good).failed
    hint = " The good end does fail: are the two swapped?" if swapped else ""
    return BadEndPasses(f"The bad end is not bad: {title} ran clean {count(record.runs, 'time')}.{hint}")


def check_good(trail: Trail, good: int) -> None:
    """One that refuses the repro may stand: the search then finds how far the bug is known to go."""
    tally, record, title = trail.tally(good), trail.summary(good), trail.points[good].title
    if tally.bad:
        reasons = (trail.judge.rule(each).reason for each in trail.results(good))
        how = f"with {record.description}" if record.failed else f"as {next(filter(None, reasons), '')}"
        often = f" in {tally.fails} of {tally.fails + tally.passes} runs" if tally.passes else ""
        raise GoodEndFails(f"The good end is not good: {title} also fails{often}, {how}.")
    if record.failed and tally.skips and not record.verdict.refusal:
        raise NoAnswer(f"The good end is not good: {title} fails in another way, with {record.description}.")
    if record.outcome == "clean" and trail.judge.criterion.pools and not tally.passes:
        raise NoAnswer(f"The good end gives no answer: {title} is a build {trail.judge.rule(record).reason}.")


def find_bad(
    trail: Trail, line: Line, limits: Limits, sought: Judge | None
) -> Generator[Round, None, tuple[int, Record]]:
    """Returns a position and its failure. It prefers one that is surely the bug, by `sought` if that is given."""
    errors_are_usual = line.good is not None and _ends_in_error(trail, line.good)
    order = _spread([position for position in line.span if position != line.good])

    def failures() -> list[tuple[int, Record]]:
        found = []
        for position in order:
            failure = trail.failure(position)
            if failure and not (errors_are_usual and failure.outcome == "error"):
                found.append((position, failure))
        return found

    def is_sure(failure: Record) -> bool:
        ruling = (sought or trail.judge).rule(failure)
        return ruling.is_bad and not ruling.tentative

    def sure_failures() -> list[tuple[int, Record]]:
        return [(position, failure) for position, failure in failures() if is_sure(failure)]

    def best_failures() -> list[tuple[int, Record]]:
        """Unless the bug is described, a diagnostic may only say that the input has gone out of date."""
        if sought or trail.judge.pattern:
            return sure_failures()
        return [(position, failure) for position, failure in sure_failures() if not failure.verdict.diagnostic]

    def is_over() -> bool:
        has_looked_enough = len(list(filter(trail.real_runs, order))) >= LOOKS_FOR_A_CRASH
        return bool(best_failures() or (has_looked_enough and sure_failures()))

    flaky = limits.assume_flaky
    waiting = [at for at in order if not trail.tally(at).skipped and (flaky or not trail.has_run(at))]
    for current in hunt((at for at in waiting if not trail.tally(at).refused), is_over, limits.width, flaky=flaky):
        yield current
        trail.settle_refusals()
    found = best_failures() or sure_failures() or failures()
    if not found:
        raise _why_none_is_bad(trail, order, flaky=flaky)
    return found[0]


def _ends_in_error(trail: Trail, good: int) -> bool:
    """Whether the good end shows that an error is this repro's usual end. Any worse failure makes it no good end."""
    record = trail.summary(good)
    if record.failed and record.outcome != "error":
        raise NoAnswer(f"The good end is not good: {trail.points[good].title} fails, with {record.description}.")
    return record.outcome == "error" and not record.verdict.refusal


def _why_none_is_bad(trail: Trail, positions: Sequence[int], *, flaky: bool) -> NoAnswer:
    records = [trail.summary(position) for position in positions if trail.has_run(position)]
    for record in records:
        if record.verdict.refusal or record.verdict.obstacle == "not installed":
            why = record.verdict.signature if record.verdict.refusal else record.verdict.reason
            return NoAnswer(
                f"No build shows a failure to search for. On {record.version} the repro does not reach the code: "
                f"{why}. If that is the regression, give a build where it ran with --good."
            )
    ran = len([record for record in records if record.has_verdict])
    rare = "" if flaky else " For a failure that is rare, add --flaky."
    return BadEndPasses(f"No build shows a failure to search for: {ran} of {len(positions)} could run.{rare}")


def find_baseline(trail: Trail, line: Line, width: int) -> Generator[Round, None, int]:
    """Returns the position with the smallest figure so far, as soon as the bad end, or any other, is past it."""
    judge = trail.judge
    if not judge.criterion.scale.unit:
        raise NoAnswer("Nothing says which output is the right one. Give a build that has it with --good.")

    def figures() -> dict[int, float]:
        found = {at: judge.rule(trail.summary(at)).figure for at in line.span if trail.has_run(at)}
        return {at: figure for at, figure in found.items() if figure}

    def baseline() -> int | None:
        known = figures()
        clean = [at for at in known if trail.summary(at).outcome == "clean"]
        if not clean:
            return None
        lowest = min(clean, key=lambda at: known[at])
        limit = judge.with_baseline(trail.summary(lowest)).criterion.scale.limit or 0
        compared = known.values() if line.bad is None else [known.get(line.bad, 0)]
        return lowest if max(compared) > limit else None

    order = _spread(line.span)
    if line.bad is not None:
        order = [line.bad, *(at for at in order if at != line.bad)]
    waiting = [at for at in order if not trail.has_run(at)]
    yield from hunt(waiting, lambda: baseline() is not None, width, remark="Looking for a build to compare with")
    found = baseline()
    if found is None:
        which = "any other" if line.bad is None else trail.points[line.bad].title
        raise NoAnswer(f"No build takes so much less than {which}: {len(figures())} of {len(line.span)} could run.")
    return found


def _spread(positions: Sequence[int]) -> list[int]:
    return [positions[index] for index in coarse_to_fine(len(positions))]
