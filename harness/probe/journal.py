"""From the journal of hook/repro_matrix_suite.py and the evidence of its process, a verdict for each test. Pure."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from harness.judge.tracebacks import last_traceback
from harness.model.records import FAILURES, Evidence, Verdict
from harness.model.repros import Rules
from harness.model.suites import Selection, encloses
from harness.probe.verdict import verdict_of
from harness.system.text import one_line

# A test's own report is judged as a script's output is.
_OF_A_TEST = Rules(reports_on_stdout=True)
_FRAMES_OF_PYTEST = re.compile(r'(?<=recent call last\):\n)(?:  File ".*/(?:_pytest|pluggy)/.*\n(?:    .*\n)*)+')


@dataclass(frozen=True)
class Ending:
    """How one test ended in one process. pytest would expect a failure that is `xfail`."""

    verdict: Verdict
    evidence: Evidence = field(default_factory=Evidence)
    xfail: bool = False
    in_teardown: bool = False

    @property
    def failed(self) -> bool:
        return self.verdict.outcome in FAILURES

    @cached_property
    def line(self) -> str | None:
        """The source of the test's own line that an exception came through."""
        traceback = last_traceback(self.evidence.stdout) if self.verdict.exception else None
        return traceback.own_frame.source if traceback and traceback.own_frame else None

    @property
    def went_wrong(self) -> bool:
        """Whether it failed, or stopped for some cause other than a skip."""
        return self.verdict.outcome != "clean" and self.verdict.obstacle != "no test"


def not_run(why: str) -> Ending:
    return Ending(Verdict("unavailable", reason=f"no test ran: {one_line(why)[:300]}", obstacle="no test"))


PASSED = Ending(Verdict("clean"), Evidence(status=0))
ABSENT = not_run("this build has no test of this id")


@dataclass
class Process:
    """What became of one pytest process.

    It imported the `files`, and meant to run the `collected` tests. `endings` are of those that it started, and of each
    file or folder that could not be collected. If it `died_in` one of these, it never came to fail `at_exit`.
    """

    files: list[str] = field(default_factory=list)
    collected: list[str] = field(default_factory=list)
    endings: dict[str, Ending] = field(default_factory=dict)
    died_in: str | None = None
    at_exit: Ending | None = None

    def ending_of(self, item: str) -> Ending:
        """A test shares the fate of a file that could not be collected. A file that could has passed."""
        if item in self.endings:
            return self.endings[item]
        for outer, ending in self.endings.items():
            if encloses(outer, item):
                return ending
        return PASSED if any(encloses(item, other) for other in (*self.files, *self.collected)) else ABSENT


def read_journal(
    evidence: Evidence, rules: Rules, suite: str, selection: Selection, scrub: Callable[[str], str]
) -> Process:
    """What is no test's or file's doing is the `suite`'s own."""
    process, under_way, last = Process(), suite, suite
    has_collected = is_tearing_down = False
    spoiled: dict[str, Ending] = {}
    for entry in _entries(evidence.journal):
        match entry:
            case ["collecting", name, is_file]:
                under_way = name if is_file else suite
                if is_file:
                    process.files.append(name)
            case ["uncollected", name, report]:
                process.endings[name if encloses(suite, name or ".") else suite] = _ending(report, scrub)
            case ["collected", names]:
                process.collected, under_way, has_collected = names, "", True
            case ["started", name]:
                under_way = last = name
                is_tearing_down = False
            case ["teardown"]:
                is_tearing_down = True
            case ["torn down", users, report]:
                spoiled |= dict.fromkeys(users, _ending(report, scrub))
            case ["ended", report]:
                process.endings[last] = _ending(report, scrub, evidence if selection.alone else None)
                under_way = ""

    process.endings |= {
        test: ending for test, ending in spoiled.items() if process.ending_of(test).verdict == PASSED.verdict
    }

    evidence = replace(evidence, journal="")
    if not has_collected and under_way == suite and suite not in process.files:  # pytest may not even have started
        own = verdict_of(evidence, rules)
    else:
        own = verdict_of(replace(evidence, tests=()), _OF_A_TEST)
    is_cut_short = any(test not in process.endings for test in process.collected)
    if under_way or (is_cut_short and own.outcome != "clean"):
        process.died_in = under_way or last
        if own.outcome == "clean":
            own = Verdict("error", "body", "it ended the process, with exit status 0", "exit status 0")
        process.endings[process.died_in] = Ending(own, evidence, in_teardown=is_tearing_down)
    elif own.outcome != "clean" and not (selection.alone and process.ending_of(last).went_wrong):
        process.at_exit = Ending(replace(own, phase="exit" if own.phase else None), evidence)
    return process


def _entries(journal: str) -> Iterator[Any]:
    for line in journal.split("\n"):
        with suppress(ValueError):  # the process may have died as it wrote one
            yield json.loads(line)


def _ending(report: dict[str, Any], scrub: Callable[[str], str], whole: Evidence | None = None) -> Ending:
    """A test that has a process to itself is given the `whole` evidence of that."""
    if "skipped" in report:
        return not_run(scrub(report["skipped"]))
    seconds = report["seconds"]
    if "failure" not in report:
        return Ending(PASSED.verdict, Evidence(status=0, seconds=seconds, quiet_seconds=seconds))
    failure = scrub(_FRAMES_OF_PYTEST.sub("", report["failure"]))
    stdout, stderr = scrub(report["stdout"]), scrub(report["stderr"])
    evidence = Evidence(status=1, stdout=f"{stdout}\n{failure}".lstrip("\n"), stderr=stderr, seconds=seconds)
    if whole:
        printed = re.split(r"^=+ (?:FAILURES|ERRORS) =+$", whole.stdout, maxsplit=1, flags=re.MULTILINE)[0]
        evidence = replace(
            evidence,
            stdout=f"{printed.rstrip()}\n{failure}",
            stderr=whole.stderr,
            stack=whole.stack,
            python_stack=whole.python_stack,
            libraries=whole.libraries,
            accesses=whole.accesses,
        )
    return Ending(verdict_of(evidence, _OF_A_TEST), evidence, report["xfail"], report["teardown"])
