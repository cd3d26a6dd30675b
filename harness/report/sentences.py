"""A finding in words: in full for the terminal and the page, and in short for the Markdown and `report --json`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from harness.analysis.attempts import try_again
from harness.analysis.findings import Finding, Neighbour, Window
from harness.analysis.groups import grouped, pythons_of
from harness.analysis.standings import Standing, case_of
from harness.analysis.symptoms import Symptoms
from harness.model.errors import abridge
from harness.model.records import FAILURES, Record
from harness.report.charts import amount
from harness.system.text import count

MOST_NAMED = 3  # more builds than this are given by their ends
# What one build does, and what several do.
VERBS = {
    "hang": ("hangs", "hang"),
    "fatal": ("dies with a fatal error", "die with a fatal error"),
    "segfault": ("segfaults", "segfault"),
    "error": ("fails with an error", "fail with an error"),
    "wrong": ("gives a wrong result", "give a wrong result"),
    "slow": ("is slow", "are slow"),
    "large": ("uses too much memory", "use too much memory"),
}


def plain_sentences(finding: Finding, symptoms: Symptoms) -> list[str]:
    """One for each window, and then some about the builds that are in none. Each names its package."""
    said = [_about_window(_what_goes_wrong(finding, each, symptoms), finding, each) for each in finding.windows]
    said += _about_the_rest(finding, _named_versions)
    return said or [f"nothing is known of {finding.setting}, because no run reached a verdict: {_last_reason(finding)}"]


def sentences(finding: Finding, symptoms: Symptoms) -> list[str]:
    """The same in short, as scripts know them. They follow the name of their setting."""
    said = [_about_window(_bad_builds(finding, each, symptoms), finding, each) for each in finding.windows]
    said += _about_the_rest(finding, _versions)
    return said or [f"unknown, because no cell reached a verdict: {_last_reason(finding)}"]


def what_it_does(record: Record, symptoms: Symptoms) -> str:
    """`hangs at exit`, of a run that shows a bug."""
    one, _ = _verbs(symptoms.word(record))
    return f"{one} at exit" if record.verdict.phase == "exit" else one


def signature_of(record: Record) -> str | None:
    """Earlier releases stored a hang that outlasted its time in other words."""
    if record.verdict.signature == "budget ran out" and record.measures.budget:
        return f"still running after {record.measures.budget:g} s"
    return record.verdict.signature


def _verbs(word: str) -> tuple[str, str]:
    return VERBS.get(word, (f"is {word}", f"are {word}"))


def _last_reason(finding: Finding) -> str | None:
    return finding.records[-1].verdict.reason


def _about_window(opening: str, finding: Finding, window: Window) -> str:
    clauses = [_with_remarks(opening, _remarks_on(finding, window))]
    if window.before:
        clauses.append(_clean_build("clean on", finding, window.before))
    clauses.append(_what_follows(finding, window))
    return "; ".join(clauses)


def _by_symptom(window: Window, symptoms: Symptoms) -> dict[str, list[Record]]:
    by_word = grouped(window.bugs, symptoms.word)
    return {word: by_word[word] for word in (*FAILURES, *by_word) if word in by_word}


def _bad_builds(finding: Finding, window: Window, symptoms: Symptoms) -> str:
    """`bad from 3.3.0 to 3.6.0: hang on 3.11`."""
    inside = window.standings
    first, last = _version(inside[0]), _version(inside[-1])
    where = f"from {first} to {last}" if len(inside) > 1 else f"on {first}"
    shows_as = ", ".join(f"{word} on {_pythons(finding, own)}" for word, own in _by_symptom(window, symptoms).items())
    return f"bad {where}: {shows_as}"


def _what_goes_wrong(finding: Finding, window: Window, symptoms: Symptoms) -> str:
    """`iree-base-compiler 3.3.0 to 3.6.0 hang at exit on Python 3.11`."""
    first, last = window.standings[0], window.standings[-1]
    is_several = first is not last
    builds = _named(first)
    if is_several:
        builds += f" to {_version(last) if first.build.package == last.build.package else _named(last)}"
    deeds = []
    for word, own in _by_symptom(window, symptoms).items():
        one, several = _verbs(word)
        at_exit = " at exit" if all(record.verdict.phase == "exit" for record in own) else ""
        python = "" if own[0].is_python else f" on Python {_pythons(finding, own)}"
        deeds.append(f"{several if is_several else one}{at_exit}{python}")
    return f"{builds} {', and '.join(deeds)}{_figures(window, symptoms)}"


def _figures(window: Window, symptoms: Symptoms) -> str:
    """`: 459 MB, against 48 MB`, for a bug of time or memory. The two are of one repro on one Python."""
    bad = window.bugs[-1]
    figure, unit = symptoms.ruling(bad).figure, symptoms.judge(bad).criterion.scale.unit
    if figure is None:
        return ""
    text = f": {'over ' if bad.measures.cut_short else ''}{amount(figure, unit)}"
    for neighbour in filter(None, [window.after, window.before]):
        for good in neighbour.standing.passes:
            usual = symptoms.ruling(good).figure
            if usual is not None and case_of(good) == case_of(bad):
                return f"{text}, against {amount(usual, unit)}"
    return text


def _remarks_on(finding: Finding, window: Window) -> list[str]:
    remarks = []
    if gaps := [standing for standing in window.standings if not (standing.measured or standing.clean_runs)]:
        remarks.append(f"{_versions(gaps)} not measured")
    if any(record.flaky for record in window.bugs):
        remarks.append("flaky")
    if clean := [record for standing in window.standings for record in standing.clean_runs]:
        remarks.append(f"some cells clean on {_pythons(finding, clean)}")
    return remarks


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


def _about_the_rest(finding: Finding, versions: Callable[[Sequence[Standing]], str]) -> list[str]:
    said = []
    clean = [standing for standing in finding.standings if standing.is_measured_clean]
    if clean and not finding.windows:
        passes = [record for standing in clean for record in standing.passes]
        said.append(f"clean on {versions(clean)}, with Python {_pythons(finding, passes)}")
    if lucky := [standing for standing in finding.standings if standing.lucky]:
        said.append(f"passed on {versions(lucky)}, but too few times to rule out a flaky bug: add --repeat")
    others = [standing for standing in finding.standings if standing.state == "other"]
    if failing := [standing for standing in others if not standing.refuses]:
        outcomes = sorted({record.outcome for standing in failing for record in standing.failures})
        said.append(f"fails in another way ({', '.join(outcomes)}) on {versions(failing)}")
    if refusing := [standing for standing in others if standing.refuses]:
        said.append(f"does not reach the code on {versions(refusing)}: {refusing[-1].failures[0].verdict.signature}")
    if not finding.affected and (why := try_again(finding.records)):
        said.append(f"no answer yet: {why.removesuffix('.')}")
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


def _named(standing: Standing) -> str:
    return standing.build.title.strip() or "the environment"


def _named_versions(standings: Sequence[Standing]) -> str:
    package = standings[0].build.package
    if len(standings) <= MOST_NAMED and all(standing.build.package == package for standing in standings):
        return f"{package} {_versions(standings)}".strip()
    return f"{len(standings)} builds from {_named(standings[0])} to {_named(standings[-1])}"
