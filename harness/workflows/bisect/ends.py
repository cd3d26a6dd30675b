"""Checks that the ends behave as claimed, or finds a bad one where none was given."""

from __future__ import annotations

import re
from itertools import islice

from harness.model.builds import Build
from harness.model.records import Record
from harness.runner.observer import Repeat
from harness.search.observations import coarse_to_fine
from harness.system.text import count
from harness.workflows.bisect.trail import NoAnswer, Trail, describe

RETRIES = 60
FLAKY_HUNT_RUNS = 20
# A script that is too new or too old for a build fails like this, which is seldom the bug that is sought.
_API_MISSING = re.compile(r"(Import|ModuleNotFound|Attribute|Syntax)Error\b")


def run_ends(trail: Trail, ends: list[Build]) -> None:
    trail.run((build, Repeat()) for build in ends if not trail.records[build])
    for build in ends:
        if not (record := trail.summary(build)).has_verdict:
            raise NoAnswer(f"{build} gave no verdict, so it cannot be an end: {record.reason}.")


def establish_bad(trail: Trail, bad: Build, good: Build | None, seconds: float) -> None:
    if not trail.summary(bad).failed:
        trail.session.terminal.say(f"{bad} ran clean. Trying up to {RETRIES} more times, for at most {seconds:g} s.")
        trail.run([(bad, Repeat(1, RETRIES, seconds, until_failure=True))])
    record = trail.summary(bad)
    if not record.failed:
        swapped = " The good end does fail: are the two swapped?" if good and trail.summary(good).failed else ""
        raise NoAnswer(f"The bad end is not bad: {bad} ran clean {count(record.runs, 'time')}.{swapped}")
    trail.criterion.reference = trail.failure(bad)
    if trail.criterion.reference is None:
        raise NoAnswer(f"The bad end fails, but not as --match says: {bad} gives {describe(record)}.")


def establish_good(trail: Trail, good: Build) -> None:
    reference = trail.criterion.reference
    is_error = trail.summary(good).outcome == "error"
    trail.criterion.errors_are_good = is_error and not (reference and reference.outcome == "error")
    check_good(trail, good)


def check_good(trail: Trail, good: Build) -> None:
    tally, record = trail.tally(good), trail.summary(good)
    if tally.bad:
        often = f" in {tally.fails} of {tally.fails + tally.passes} runs" if tally.passes else ""
        raise NoAnswer(f"The good end is not good: {good} also fails{often}, with {describe(record)}.")
    if not tally.passes or (record.failed and tally.skips):
        raise NoAnswer(f"The good end is not good: {good} fails in another way, with {describe(record)}.")


def hunt(trail: Trail, builds: list[Build], good: Build | None, *, flaky: bool) -> Build:
    """A failing build, looked for from coarse to fine."""
    errors_fine = bool(good and trail.summary(good).outcome == "error")
    if good and trail.summary(good).failed and not errors_fine:
        raise NoAnswer(f"The good end is not good: {good} fails, with {describe(trail.summary(good))}.")

    def candidate(record: Record | None) -> bool:
        return record is not None and not (errors_fine and record.outcome == "error")

    def telling(build: Build) -> bool:
        record = trail.failure(build)
        if not record or not candidate(record):
            return False
        if trail.criterion.match or trail.repro.expectations:
            return bool(trail.criterion.match) or trail.repro.shows_bug(record)
        return not _API_MISSING.match(record.signature or "")

    order = [builds[index] for index in coarse_to_fine(len(builds))]
    possible = [build for build in order if not trail.tally(build).skipped]
    untried = (build for build in possible if flaky or not trail.records[build])
    repeat = Repeat(1, FLAKY_HUNT_RUNS if flaky else 1, until_failure=True)
    while not (found := next(filter(telling, order), None)):
        if not (batch := list(islice(untried, trail.session.measurer.observer.capacity.jobs))):
            break
        trail.run((build, repeat) for build in batch)
    found = found or next((build for build in order if candidate(trail.failure(build))), None)
    if not found:
        ran = sum(trail.summary(build).has_verdict for build in order if trail.records[build])
        rare = "" if flaky else " For a failure that is rare, add --flaky."
        raise NoAnswer(f"No build shows a failure to search for: {ran} of {len(builds)} could run.{rare}")
    trail.criterion.reference = trail.failure(found)
    return found
