"""A finding in words. The terminal, the page, the Markdown and `report --json` all say it so."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from harness.analysis.findings import Finding, Neighbour, Window
from harness.analysis.groups import grouped, pythons_of
from harness.analysis.standings import Standing
from harness.analysis.symptoms import Symptoms
from harness.model.errors import abridge
from harness.model.records import FAILURES, Record
from harness.system.text import count

MOST_NAMED = 3  # more builds than this are given by their ends


def sentences(finding: Finding, symptoms: Symptoms) -> list[str]:
    """One for each window, and then some about the builds that are in none."""
    said = [_about_window(finding, window, symptoms) for window in finding.windows] + _about_the_rest(finding)
    return said or [f"unknown, because no cell reached a verdict: {finding.records[-1].verdict.reason}"]


def _about_window(finding: Finding, window: Window, symptoms: Symptoms) -> str:
    clauses = [_bad_builds(finding, window, symptoms)]
    if window.before:
        clauses.append(_clean_build("clean on", finding, window.before))
    clauses.append(_what_follows(finding, window))
    return "; ".join(clauses)


def _bad_builds(finding: Finding, window: Window, symptoms: Symptoms) -> str:
    inside, bugs = window.standings, window.bugs
    first, last = _version(inside[0]), _version(inside[-1])
    where = f"from {first} to {last}" if len(inside) > 1 else f"on {first}"
    by_word = grouped(bugs, symptoms.word)
    words = [word for word in dict.fromkeys([*FAILURES, *by_word]) if word in by_word]
    shows_as = ", ".join(f"{word} on {_pythons(finding, by_word[word])}" for word in words)
    remarks = []
    if gaps := [standing for standing in inside if not standing.measured]:
        remarks.append(f"{_versions(gaps)} not measured")
    if any(record.flaky for record in bugs):
        remarks.append("flaky")
    if clean := [record for standing in inside for record in standing.clean_runs]:
        remarks.append(f"some cells clean on {_pythons(finding, clean)}")
    return _with_remarks(f"bad {where}: {shows_as}", remarks)


def _what_follows(finding: Finding, window: Window) -> str:
    if window.after:
        return _clean_build("fixed in" if window.fix else "clean again on", finding, window.after, window.objection)
    later = window.next_measured
    if later is None:
        return "no later build measured clean"
    return f"{_version(later)} {'does not accept the repro' if later.refuses else 'fails in another way'}"


def _clean_build(words: str, finding: Finding, neighbour: Neighbour, objection: str | None = None) -> str:
    passes = neighbour.standing.passes
    remarks = []
    if not neighbour.on_every_python:
        remarks.append(f"for {_pythons(finding, passes)}")
    if neighbour.gap:
        remarks.append(f"{count(neighbour.gap, 'build')} between with no answer")
    if all(record.failed for record in passes):
        remarks.append("it ends with a diagnostic")
    if objection:
        remarks.append(objection)
    return _with_remarks(f"{words} {_version(neighbour.standing)}", remarks)


def _about_the_rest(finding: Finding) -> list[str]:
    said = []
    clean = [standing for standing in finding.standings if standing.is_measured_clean]
    if clean and not finding.windows:
        passes = [record for standing in clean for record in standing.passes]
        said.append(f"clean on {_versions(clean)}, with Python {_pythons(finding, passes)}")
    if lucky := [standing for standing in finding.standings if standing.lucky]:
        said.append(f"passed on {_versions(lucky)}, but too few times to rule out a flaky bug: add --repeat")
    others = [standing for standing in finding.standings if standing.state == "other"]
    if failing := [standing for standing in others if not standing.refuses]:
        outcomes = sorted({record.outcome for standing in failing for record in standing.failures})
        said.append(f"fails in another way ({', '.join(outcomes)}) on {_versions(failing)}")
    if refusing := [standing for standing in others if standing.refuses]:
        said.append(f"does not reach the code on {_versions(refusing)}: {refusing[-1].failures[0].verdict.signature}")
    return said


def _pythons(finding: Finding, records: Iterable[Record]) -> str:
    return pythons_of(records, by_patch=finding.by_patch)


def _with_remarks(text: str, remarks: list[str]) -> str:
    return f"{text} ({'; '.join(remarks)})" if remarks else text


def _version(standing: Standing) -> str:
    return f"{standing.build.version} (yanked)" if standing.build.yanked else standing.build.version


def _versions(standings: Sequence[Standing]) -> str:
    if len(standings) <= MOST_NAMED:
        return abridge([_version(standing) for standing in standings])
    return f"{len(standings)} builds between {_version(standings[0])} and {_version(standings[-1])}"
