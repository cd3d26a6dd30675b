"""Runs pytest's tests in as few processes as will still give each its own verdict. docs/suites.md has the rules.

All start in one process. One that dies is taken up again behind the test that it died in. Then whatever went wrong is
run apart from the other tests. If it ends otherwise there, the earlier tests that make the difference are searched for.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from operator import attrgetter

from harness.model.records import Verdict
from harness.model.suites import Selection, encloses
from harness.probe.journal import ABSENT, PASSED, Ending, Process, not_run
from harness.search.causes import every_cause, one_cause
from harness.system.text import count
from harness.system.threads import map_parallel

MOST_ALONE = 8  # more failures than this are first tried together, backwards
MOST_SEARCHING_RUNS = 150
PROOFS = 2  # further runs with a cause and without it, which a flaky test is unlikely to get through

# Whether to take stacks is the second argument.
RunPytest = Callable[[Selection, bool], Process]


@dataclass(frozen=True)
class Result:
    """Every ending of one test that counts, the most telling first. It ends so only `after` those earlier tests."""

    endings: Sequence[Ending]
    after: tuple[str, ...] = ()


@dataclass
class _Shared:
    """What came of running tests together, over as many processes as that took.

    `places` has the process in which each test had most of the others before it. `exits` are the processes that
    together say whether any test fails at exit: one that died has yet to be run without its last test.
    """

    places: dict[str, Process] = field(default_factory=dict)
    endings: dict[str, list[Ending]] = field(default_factory=lambda: defaultdict(list))
    exits: list[Process] = field(default_factory=list)
    left_out: tuple[str, ...] = ()

    def take(self, process: Process) -> None:
        for test, ending in process.endings.items():
            self.places[test] = process
            self.endings[test].append(ending)


class _SearchedEnough(Exception):
    """No more runs may be spent on finding causes."""


class Sharing:
    """The runs of one suite on one build. `jobs` of them can go side by side."""

    def __init__(self, suite: str, run: RunPytest, jobs: int) -> None:
        self._suite, self._run, self._jobs = suite, run, jobs
        self._searching_runs = 0

    def results(self, wanted: Sequence[str] | None, *, in_context: bool = False) -> dict[str, Result]:
        """Of the `wanted` tests or of all, and of any file that fails by itself."""
        # Backwards, no test has the help of one that it needs, and so that need comes to light.
        shared = self._share(wanted[::-1] if wanted and in_context else wanted)
        results = {test: Result(endings) for test, endings in shared.endings.items()}
        suspects = [test for test, endings in shared.endings.items() if any(each.went_wrong for each in endings)]
        in_whole = self._share(None).places if suspects and wanted and in_context else {}

        apart = self._apart(suspects, shared.places)
        spoilers = [ending for ending in apart.values() if ending.in_teardown]
        for test, ending in apart.items():
            place, seen = shared.places[test], shared.endings[test]
            if not ending.went_wrong and any(_end_alike(place.endings[test], spoiler) for spoiler in spoilers):
                results[test] = Result([ending])  # it only shared a fixture with the test that spoils that
            elif test in in_whole and not _end_alike(in_whole[test].endings[test], ending):
                results |= self._explained(test, in_whole[test], ending, seen)
            else:
                results |= self._explained(test, place, ending, seen)
                if wanted and results[test].after:  # the whole suite never puts it in just this company
                    results[test] = Result([ending])
        for process in shared.exits:
            for item, result in self._failures_at_exit(process).items():
                if item not in results or not any(each.went_wrong for each in results[item].endings):
                    results[item] = result
        for test in wanted or ():
            if test not in results and not any(encloses(outer, test) for outer in shared.endings):
                results[test] = Result([shared.exits[0].ending_of(test)])
        return results or {self._suite: Result([not_run("none was collected")])}

    def behind(self, test: str, after: Sequence[str]) -> Result:
        """A test whose causes are known from another build."""
        process = self._run(Selection((*after, test), alone=True), True)
        if process.died_in in after:
            return Result([not_run(f"it needs {process.died_in}, which ended the process")])
        return Result([process.at_exit or process.ending_of(test)])

    def _share(self, wanted: Sequence[str] | None) -> _Shared:
        shared, items = _Shared(), None if wanted is None else tuple(wanted)
        first = self._past_dying_files(items, shared)
        processes = [first]
        while rest := tuple(test for test in first.collected if test not in shared.places):
            process = self._run(Selection(rest), True)
            if not any(test in process.endings for test in rest):  # their ids may be new each time
                process.endings = {test: process.ending_of(test) for test in rest}
            shared.take(process)
            processes.append(process)
        shared.exits = processes
        dead = {process.died_in for process in processes if process.died_in}
        survivors = [test for test in first.collected if test not in dead]
        if dead and survivors:
            # Those before a death have not been seen to exit, and those behind it have lacked the earlier ones.
            whole = self._run(Selection((*first.files, *survivors)), True)
            if not whole.died_in:
                shared.take(whole)
                shared.exits = [whole]
        return shared

    def _past_dying_files(self, items: tuple[str, ...] | None, shared: _Shared) -> Process:
        while True:
            process = self._run(Selection(items, shared.left_out), True)
            shared.take(process)
            dead = process.died_in
            if dead is None or dead not in process.files or dead in (self._suite, *shared.left_out):
                return process
            shared.left_out += (dead,)

    def _apart(self, tests: list[str], places: dict[str, Process]) -> dict[str, Ending]:
        """How each ends with no earlier test before it."""
        apart: dict[str, Ending] = {}
        raised = (test for test in tests if places[test].endings[test].verdict.outcome == "error")
        errors = [test for test in raised if test in places[test].collected and test != places[test].died_in]
        if len(errors) > MOST_ALONE:
            backwards = self._run(Selection(tuple(reversed(errors))), False)
            alike = [test for test in errors if _end_alike(backwards.ending_of(test), places[test].endings[test])]
            if errors[-1] in alike:  # else it may be that each of them spoils all that follow it
                apart = {test: backwards.ending_of(test) for test in alike}
        others = [test for test in tests if test not in apart]
        return apart | dict(zip(others, map_parallel(self._alone, others, self._jobs), strict=True))

    def _alone(self, test: str) -> Ending:
        return self._run(Selection((test,), alone=True), True).ending_of(test)

    def _explained(self, test: str, place: Process, apart: Ending, seen: list[Ending]) -> dict[str, Result]:
        """`seen` are its endings among other tests. That in its `place` is the one that the user would get."""
        among = place.endings[test]
        if apart is ABSENT:
            return {test: Result(seen)}
        if _end_alike(apart, among):
            # What the shared process captured is missing from a death there, so the run apart speaks for it.
            return {test: Result([apart, *(apart if _end_alike(apart, each) else each for each in seen)])}
        if "inconclusive" in (apart.verdict.outcome, among.verdict.outcome):  # as when many tests fill the memory
            return {test: Result([apart])}

        def behind(earlier: Sequence[str], *, want_stack: bool = False) -> Ending:
            return self._search(Selection((*earlier, test), alone=True), want_stack).ending_of(test)

        def shows(earlier: Sequence[str]) -> bool:
            return _end_alike(behind(earlier), among)

        ran = place.collected[: place.collected.index(test)] if test in place.collected else []
        earlier = [*(file for file in place.files if not encloses(file, test) and file not in place.endings), *ran]
        try:
            if earlier and shows(earlier):
                cause = one_cause(earlier, shows)
                proofs = [behind(cause, want_stack=True) for _ in range(PROOFS)]
                is_steady = all(_end_alike(proof, among) for proof in proofs)
                if is_steady and all(_end_alike(self._alone(test), apart) for _ in range(PROOFS)):
                    return self._blamed(test, cause, proofs, apart)
        except _SearchedEnough:
            why = "it ends otherwise alone than among the others, and there were too many such tests to trace them all"
            return {test: _unknown(why)}
        return {test: Result([among, apart, *(each for each in seen if each is not among)])}

    def _blamed(self, test: str, cause: list[str], proofs: list[Ending], apart: Ending) -> dict[str, Result]:
        """A shared fixture that crashes in its teardown does so in the last test, which may not even have used it."""
        if proofs[0].in_teardown:
            without = self._run(Selection(tuple(cause), alone=True), True).ending_of(cause[-1])
            if without.in_teardown and _end_alike(without, proofs[0]):
                return {test: Result([apart]), cause[-1]: Result([without], tuple(cause[:-1]))}
        return {test: Result(proofs, tuple(cause))}

    def _failures_at_exit(self, process: Process) -> dict[str, Result]:
        """Of the tests of a process, and of the files whose import is enough."""
        tests = [test for test in process.collected if test in process.endings and test != process.died_in]
        files = [file for file in process.files if file not in process.endings]
        failure = process.at_exit
        if process.died_in and tests:
            failure = self._run(Selection(tuple(tests)), True).at_exit
        if not failure:
            return {}

        found: dict[str, Result] = {}
        cleared: set[str] = set()

        def shows(items: Sequence[str]) -> bool:
            if self._search(Selection(tuple(items)), False).at_exit:
                return True
            cleared.update(items)
            return False

        with suppress(_SearchedEnough):
            if files and shows(files):
                for cause in every_cause(files, shows):
                    found |= self._proved_at_exit(cause)
                tests = [test for test in tests if not any(encloses(file, test) for file in found)]
            if tests and shows(tests):
                for cause in every_cause(tests, shows):
                    found |= self._proved_at_exit(cause)
            return found or {self._suite: Result([failure, PASSED] if failure.failed else [failure])}
        unsure = [test for test in tests if test not in cleared and test not in found]
        why = f"the process fails at exit, and {count(len(unsure), 'test')} that may be the cause were not yet traced"
        return found | dict.fromkeys(unsure, _unknown(why))

    def _proved_at_exit(self, cause: list[str]) -> dict[str, Result]:
        """The last of the items is given the failure."""
        exits = [self._run(Selection(tuple(cause), alone=True), True).at_exit for _ in range(PROOFS)]
        if not any(exits):
            return {}
        return {cause[-1]: Result([ending or PASSED for ending in exits], tuple(cause[:-1]))}

    def _search(self, selection: Selection, want_stack: bool) -> Process:
        self._searching_runs += 1
        if self._searching_runs > MOST_SEARCHING_RUNS:
            raise _SearchedEnough
        return self._run(selection, want_stack)


def _end_alike(one: Ending, other: Ending) -> bool:
    """Whatever their words, which may hold a random name. A death in a shared process has lost its words altogether."""
    if not (one.failed and other.failed):
        return one.verdict.outcome == other.verdict.outcome
    traits = attrgetter("verdict.exception", "line", "in_teardown")
    return bool(traits(one) == traits(other)) and (one.verdict.outcome == "hang") == (other.verdict.outcome == "hang")


def _unknown(why: str) -> Result:
    return Result([Ending(Verdict("inconclusive", reason=why))])
