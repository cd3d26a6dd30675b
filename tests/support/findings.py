"""Findings from made-up records, in which a hang or a fatal error is the bug."""

from harness.analysis.findings import conclude
from harness.analysis.moves import Adviser
from harness.analysis.overview import Overview
from harness.analysis.symptoms import Symptoms
from harness.model.builds import Build
from harness.model.repros import Expectation, Repro
from tests.support.records import InMemory, record

OUTCOME = {".": "clean", "H": "hang", "E": "error", "?": "inconclusive"}
EXPECTED = (Expectation(("toy",), ("hang", "fatal")),)
SYMPTOMS = Symptoms({name: Repro(name, name, "", "", expectations=EXPECTED) for name in ("bug", "other")}, [])


def finding_of(*records, history=(), held=()):
    return conclude("toy", records, history, SYMPTOMS, held)


def finding(row, *more, yanked=()):
    """One character for each of the builds 1, 2, ...; a space is a build that was not run."""
    records = [record(str(n), OUTCOME[mark], reason="why") for n, mark in enumerate(row, 1) if mark != " "]
    history = [Build("toy", str(n), yanked=n in yanked) for n in range(1, len(row) + 1)]
    return finding_of(*records, *more, history=history)


def advice_for(found):
    """Where a user of its newest bad build is sent, if these were all the results."""
    repros = [Repro(name, name, "", "", bug="bug", expectations=EXPECTED) for name in ("bug", "other")]
    results = InMemory(found.records, repros, [standing.build for standing in found.standings])
    move = Adviser(Overview(results)).for_bug(found)
    return move and move.advice
