"""The one loop that has cells run again until the judge is sure of them.

A time, a peak of memory or an output cannot be judged from one run. `until_decided` says which cells to run once more,
and its caller runs them in its own way: a search in rounds, a matrix on its workers. `decide` does it for one cell.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from harness.judge.judge import Judge
from harness.model.judging import Judging
from harness.model.records import Evidence, Record, Verdict, pool

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Comparison(Generic[Key]):
    """The cells that one judge compares with one baseline, each with all its runs so far as one record.

    The last run of a cell that is `stuck` measured nothing, so another would be no use.
    """

    judge: Judge
    records: Mapping[Key, Record]
    baseline: Key | None = None
    stuck: Collection[Key] = ()

    def wanted(self) -> list[Key]:
        """The cells to run once more."""
        candidates = (key for key in self.records if key not in self.stuck)
        unsure = [key for key in candidates if self.judge.rule(self.records[key]).wants_more]
        if not unsure or self.baseline is None:
            return unsure
        # A figure is taken beside the baseline's, so that a busy spell on the machine adds to both.
        if self.judge.criterion.scale.unit:
            return [self.baseline, *(key for key in unsure if key != self.baseline)]
        return unsure


def until_decided(look: Callable[[], Iterable[Comparison[Key]]]) -> Iterator[dict[Key, float | None]]:
    """Yields the cells to run once more, each with the seconds after which its run may be stopped.

    `look` says how things stand. It is asked again after the caller has made each set of runs.
    """
    while True:
        wanted: dict[Key, float | None] = {}
        for comparison in look():
            for key in comparison.wanted():
                wanted[key] = comparison.judge.criterion.scale.stop_after
        if not wanted:
            return
        yield wanted


class Decision(NamedTuple):
    """All the runs of one cell as one record, the judge that has seen its baseline, and all the runs of that."""

    record: Record
    judge: Judge
    baseline: Record | None


def decide(
    judge: Judge, run: Callable[[float | None], Record], run_baseline: Callable[[], Record] | None = None
) -> Decision:
    """Runs one cell until the judge is sure. `run` is given the seconds after which it may stop."""
    own: list[Record] = []
    baseline: list[Record] = []

    def informed() -> Judge:
        return judge.with_baseline(pool(baseline)) if baseline else judge

    def run_once() -> None:
        if run_baseline:
            baseline.append(run_baseline())
        own.append(run(informed().criterion.scale.stop_after))

    def look() -> list[Comparison[str]]:
        stuck = [] if own[-1].measures.timings else ["own"]
        return [Comparison(informed(), {"own": pool(own)}, stuck=stuck)]

    run_once()
    for _ in until_decided(look):
        run_once()
    return Decision(pool(own), informed(), pool(baseline) if baseline else None)


def take_baseline(judge: Judge, run: Callable[[], Record]) -> Record:
    """Runs a good build as often as the criterion needs before anything is compared with it, or until it fails."""
    records = [run()]
    while records[-1].outcome == "clean" and len(records) < judge.criterion.least_runs:
        records.append(run())
    return pool(records)


def may_be_bad(verdict: Verdict, evidence: Evidence, judging: Judging) -> bool:
    """Whether a run that is not yet a record is reason to stop repeating until a failure. The judge rules later."""
    if verdict.outcome != "clean":
        return True
    if judging.has_right_output:
        return True  # that takes further runs to tell
    return judging.fail_on in evidence.matched or judging.good_if in evidence.missed
