"""Measures the matcher on the committed results.

python -m tests.support.queries tuning     # or held_out, or outputs
"""

import sys
import tomllib
from dataclasses import replace

from harness.analysis.known.bugs import output_of, printed_by
from harness.analysis.known.index import BugIndex
from harness.analysis.overview import Overview
from harness.store.results import Results
from tests.support.project import ROOT


def labelled(name):
    """Each query, and the repros whose bug may come first."""
    return tomllib.loads((ROOT / f"tests/analysis/known/queries/{name}.toml").read_text())


def grade(matches, titles):
    strong = {match.title for match in matches if match.strong}
    if strong - titles:
        return "another bug is strong"
    if not titles:
        return "rightly no strong match"
    if matches and matches[0].title in titles:
        return "first and strong" if strong else "first and weak"
    return "listed lower" if any(match.title in titles for match in matches) else "not found"


def grades(overview, index, name):
    return {
        query: grade(index.search(query), {overview.repros[repro].title for repro in repros})
        for query, repros in labelled(name).items()
    }


def failing_runs(overview):
    """Those that showed their bug, and printed something or left a stack."""
    findings = [finding for topic in overview.by_bug for finding in topic.findings.values()]
    runs = [run for finding in findings for standing in finding.standings for run in standing.bugs]
    return [run for run in runs if printed_by(run).strip()]


def without(run, overview, index):
    """The index as it would be if this run had never been made. None if its bug has no other with any output."""
    bug = next(bug for bug in index.bugs if bug.title == overview.title(run))
    others = list(bug.outputs)
    others.remove(output_of(run, overview.symptoms.word(run)))
    if not any(output.terms for output in others):
        return None
    if set(others) == set(bug.outputs):
        return index  # another run printed the very same
    return BugIndex([replace(bug, outputs=others) if each is bug else each for each in index.bugs])


def output_grades(overview, index):
    """For each failing run, its grade with all runs indexed, and with that one left out."""
    found = {}
    for run in failing_runs(overview):
        for how, each in (("indexed", index), ("left out", without(run, overview, index))):
            if each:
                name = f"{run.repro}, {run.build}, Python {run.python}, {run.filing.id}"
                found[how, name] = grade(each.search(printed_by(run)), {overview.title(run)})
    return found


if __name__ == "__main__":
    overview = Overview(Results(ROOT / "results"))
    index = BugIndex.of(overview)
    found = output_grades(overview, index) if sys.argv[1] == "outputs" else grades(overview, index, sys.argv[1])
    for query, result in sorted(found.items(), key=lambda item: item[1]):
        print(f"{result:<24} {query}")
