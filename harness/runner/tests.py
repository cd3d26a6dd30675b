"""Runs the tests of a suite in one open environment, and gives a record for each."""

from __future__ import annotations

from dataclasses import dataclass, replace

from harness.model.errors import Inconclusive, Unavailable
from harness.model.records import Record, pool
from harness.model.repros import Repeat
from harness.model.suites import Selection, SuiteCell
from harness.probe.journal import Process, not_run, read_journal
from harness.probe.launch import RunSpec
from harness.runner.investigate import Investigator
from harness.runner.recording import no_verdict, with_run
from harness.runner.run import Run, Runner
from harness.runner.sharing import Result, Sharing
from harness.system.text import Scrubber
from harness.system.threads import map_parallel


@dataclass(frozen=True)
class SuiteRun:
    """A suite's cell in its environment. `spec` and `base` are those of the suite's own repro.

    No flag is respelled. That an upgrade takes one away is just what a suite is asked about.
    """

    cell: SuiteCell
    spec: RunSpec
    base: Record
    runner: Runner
    investigator: Investigator
    scrub: Scrubber

    def records(self, runs: int) -> list[Record]:
        cell, suite = self.cell, self.cell.suite
        files = [*suite.lit, *suite.not_run]
        of_pytest = None
        if cell.tests is not None:
            known = set(files)
            files = [test for test in cell.tests if test in known]
            of_pytest = [test for test in cell.tests if test not in known]

        by_test: dict[str, list[Record]] = {}
        for _ in range(runs if suite.has_pytest and of_pytest != [] else 0):
            for test, result in self._of_pytest(of_pytest).items():
                by_test.setdefault(test, []).append(self._record(test, result))
        records = [pool(own) for own in by_test.values()]
        records += map_parallel(lambda test: self._of_lit(test, runs), files, self.runner.capacity.most)
        if cell.tests is not None:
            return records
        return [replace(record, measures=replace(record.measures, suite_size=len(records))) for record in records]

    def _of_pytest(self, wanted: list[str] | None) -> dict[str, Result]:
        cell = self.cell
        sharing = Sharing(cell.suite.name, self._run_pytest, self.runner.capacity.jobs)
        tied = [test for test in wanted or () if cell.after.get(test)]
        free = wanted and [test for test in wanted if not cell.after.get(test)]
        results = sharing.results(free, in_context=cell.in_context) if free != [] else {}
        return results | {test: sharing.behind(test, cell.after[test]) for test in tied}

    def _spec_of(self, selection: Selection) -> RunSpec:
        repro = self.spec.repro
        if selection.alone:
            repro = replace(repro, arguments=(*repro.arguments, "--capture=no"))
        return replace(self.spec, repro=repro, selection=selection)

    def _run_pytest(self, selection: Selection, want_stack: bool) -> Process:
        run = self.runner.once(self._spec_of(selection), self.scrub, want_stack=want_stack)
        return read_journal(run.evidence, self.spec.repro.rules, self.cell.suite.name, selection, self.scrub)

    def _row(self, test: str) -> Record:
        """What goes wrong outside any test or file is recorded under the suite's name, and is no test."""
        own = None if test == self.cell.suite.name and test not in self.cell.suite.lit else test
        return replace(self.base, repro=test, variant=replace(self.base.variant, test=own))

    def _record(self, test: str, result: Result) -> Record:
        row = self._row(test)
        runs = (Run(each.verdict, each.evidence, (each.evidence.quiet_seconds,), ()) for each in result.endings)
        record = pool([with_run(row, run, self.scrub) for run in runs])
        xfail = record.failed and all(each.xfail for each in result.endings if each.failed)
        if record.failed:
            alone = self._spec_of(Selection((*result.after, test), alone=True))
            record = self.investigator.investigate(alone, record, self.scrub)
        evidence = replace(record.evidence, after=result.after, xfail=xfail)
        return replace(record, evidence=evidence, measures=replace(record.measures, outputs=()))

    def _of_lit(self, test: str, runs: int) -> Record:
        suite, row = self.cell.suite, self._row(test)
        if test in suite.not_run:
            return replace(row, verdict=not_run(suite.not_run[test]).verdict)
        spec = replace(self.spec, repro=suite.lit[test])
        try:
            made = [with_run(row, run, self.scrub) for run in self.runner.repeat(spec, Repeat(runs), self.scrub)]
            record = self.investigator.investigate(spec, pool(made), self.scrub)
        except (Unavailable, Inconclusive) as cause:
            return no_verdict(row, cause, self.scrub)
        return replace(record, evidence=replace(record.evidence, xfail=record.failed and test in suite.xfails))
