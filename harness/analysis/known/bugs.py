"""What each known bug can be found by: its header, its scripts, and the output of every run that showed it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from harness.analysis.known.terms import code_of, read
from harness.analysis.overview import Overview, Topic
from harness.analysis.standings import Standing
from harness.judge import known_judge
from harness.judge.hangs import spins
from harness.model.builds import Build
from harness.model.records import Record
from harness.model.repros import Repro, name_of
from harness.model.versions import minor_of

MOST_OUTPUTS = 200  # of one bug, which keeps the page of a very large history small
LEAST_TERMS = 3  # of a message
HAS, OUTSIDE, UNKNOWN = "h", "o", "u"
# Signatures that the harness words itself.
_NO_MESSAGE = re.compile(r"SIG[A-Z]+\b|deadlock|budget|still running|exit(ed)? (status|with)")


@dataclass(frozen=True)
class Output:
    """What one run that showed a bug printed, with its stacks."""

    terms: frozenset[str]
    stacks: tuple[tuple[str, ...], ...]
    # The terms of its error message, if it has one that can tell a bug.
    message: frozenset[str]
    # Whether it was stopped while it was busy, so that its innermost frames are a matter of chance.
    sampled: bool


@dataclass
class KnownBug:
    """All that one bug can be found by."""

    title: str
    # The terms of its title, of the rest of its headers, and of its scripts. `names` are their identifiers.
    title_terms: set[str] = field(default_factory=set)
    described: set[str] = field(default_factory=set)
    in_code: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    issues: set[str] = field(default_factory=set)
    # The terms of each message that a header expects.
    expected: list[frozenset[str]] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)
    symptoms: set[str] = field(default_factory=set)
    # The names of the packages, tools and repositories that it has to do with.
    packages: set[str] = field(default_factory=set)
    # By family, whether each build HAS it, or lies OUTSIDE its windows.
    windows: dict[str, dict[Build, str]] = field(default_factory=dict)
    # Whether a build has it: as run on a minor version of Python, and as the build stands on any.
    cells: dict[tuple[Build, str], bool] = field(default_factory=dict)
    builds: dict[Build, bool] = field(default_factory=dict)
    # Whether it has shown while the script ran, at exit, or both.
    phases: set[str] = field(default_factory=set)

    @property
    def terms(self) -> set[str]:
        own = self.title_terms | self.described | self.in_code | self.names
        return own.union(*(output.terms for output in self.outputs))

    @property
    def messages(self) -> set[frozenset[str]]:
        return {message for message in [*self.expected, *(output.message for output in self.outputs)] if message}

    def is_in(self, build: Build, python: str) -> bool | None:
        """As measured on this Python, or else as the build stands on those that it is known for."""
        return self.cells.get((build, python), self.builds.get(build))


def printed_by(record: Record) -> str:
    """All that a user could paste of a run."""
    evidence = record.evidence
    return "\n".join(filter(None, [evidence.stdout, evidence.stderr, evidence.python_stack, evidence.stack]))


def output_of(record: Record, symptom: str) -> Output:
    """A failed comparison reads alike whatever is wrong, so it is no message."""
    signature = record.verdict.signature or ""
    said = "" if _NO_MESSAGE.match(signature) else signature
    reading = read(printed_by(record))
    message = _message(said) if symptom != "wrong" else frozenset()
    beside = read(f"{said} {record.evidence.last_pass or ''}")
    return Output(reading.terms | beside.terms, reading.stacks, message, spins(record))


def _message(text: str) -> frozenset[str]:
    """Less what belongs to one input: shapes, the names of values, and numbers."""
    terms = read(re.sub(r"(?:\w+)?<[^<>]*>|[%@][\w.]+|\b\d[\w.]*", " ", text)).terms
    return terms if len(terms) >= LEAST_TERMS else frozenset()


def known_bugs(overview: Overview, corpus: Sequence[Repro] | None = None) -> list[KnownBug]:
    """A repro is of no known bug until its header expects a failure, or a run has shown one."""
    if corpus is None:
        corpus = [repro for topic in overview.by_bug for repro in topic.repros]
    bugs = []
    for title in dict.fromkeys(repro.title for repro in corpus):
        bug, repros = KnownBug(title), [repro for repro in corpus if repro.title == title]
        if topic := overview.bug(title):
            _add_runs(bug, topic, overview)
        is_measured = bool(bug.symptoms)
        for repro in repros:
            _add_repro(bug, repro)
            if not is_measured:
                _add_expected_symptoms(bug, repro)
        if bug.symptoms:
            bugs.append(bug)
    return bugs


def _add_repro(bug: KnownBug, repro: Repro) -> None:
    bug.title_terms |= read(repro.title).terms
    header = read("\n".join([repro.name.replace("_", " "), repro.summary]))
    bug.described |= header.terms - header.names
    code = read(code_of("\n".join(repro.as_run().texts.values())))
    bug.in_code |= code.terms
    bug.names |= (header.names | code.names | read(repro.name).names | read(repro.filename).terms) - read(
        " ".join(repro.tools)
    ).names
    bug.packages.update(repro.tools)
    for link in repro.links:
        for repository, number in re.findall(r"/([\w.-]+)/(?:issues|pull)/(\d+)", link):
            bug.packages.add(repository.lower())
            bug.issues.add(number)
    for expected in repro.expectations:
        if not expected.unrelated:
            bug.packages.update(map(name_of, expected.builds))
            is_plain_text = expected.match and not re.search(r"[\\|*+?\[(]", expected.match)
            if is_plain_text and "wrong" not in bug.symptoms:
                bug.expected.append(_message(expected.match or ""))


def _add_expected_symptoms(bug: KnownBug, repro: Repro) -> None:
    for expected in repro.expectations:
        if not expected.unrelated:
            word = known_judge(repro).criterion.word
            bug.symptoms |= {word if outcome == "clean" else outcome for outcome in expected.outcomes}
            bug.symptoms |= read(repro.title).symptoms
            bug.phases |= {expected.phase} if expected.phase else {"body", "exit"}


def _add_runs(bug: KnownBug, topic: Topic, overview: Overview) -> None:
    for finding in topic.findings.values():
        for standing in finding.standings:
            for record in standing.passes:
                bug.cells.setdefault((standing.build, minor_of(record.python)), False)
            for record in standing.bugs:
                bug.cells[standing.build, minor_of(record.python)] = True
                _add_run(bug, record, overview.symptoms.word(record))
            if standing.state in ("bad", "clean"):
                bug.builds[standing.build] = standing.state == "bad"
        if finding.family and not finding.is_of_trees:
            known = bug.windows.setdefault(finding.family, {})
            for build, place in _places(finding.standings):
                if known.get(build) != HAS:  # in another setting
                    known[build] = place


def _add_run(bug: KnownBug, record: Record, symptom: str) -> None:
    bug.symptoms.add(symptom)
    bug.phases.add(record.verdict.phase or "body")
    bug.packages.update([record.package or "", *record.environment.installed])
    bug.names |= read(record.evidence.last_pass or "").names
    if len(bug.outputs) < MOST_OUTPUTS:
        bug.outputs.append(output_of(record, symptom))


def _places(standings: Sequence[Standing]) -> Iterable[tuple[Build, str]]:
    """A build with no answer is outside the windows if its nearest answers, before and after, are clean."""
    before, after = _last_answers(standings), _last_answers(standings[::-1])[::-1]
    for standing, *sides in zip(standings, before, after, strict=True):
        if sides == ["bad", "bad"]:
            yield standing.build, HAS
        else:
            yield standing.build, OUTSIDE if "clean" in sides and "bad" not in sides else UNKNOWN


def _last_answers(standings: Sequence[Standing]) -> list[str]:
    answers, last = [], ""
    for standing in standings:
        last = standing.state if standing.is_decisive else last
        answers.append(last)
    return answers
