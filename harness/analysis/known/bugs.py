"""What each known bug can be found by: its header, its scripts, and the evidence of its runs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from harness.analysis.known.terms import NAME, Terms, api_names, code_of, parts_of, terms_of, threads_of
from harness.analysis.overview import Overview, Topic
from harness.analysis.symptoms import Symptoms
from harness.model.builds import Build, minor_of
from harness.model.records import Record
from harness.model.repros import Repro

# How much a term says about a bug, by where the bug has it.
CHIEF, TOLD, SEEN, PASSING = 1.0, 0.8, 0.6, 0.3
MOST_EXAMPLES, MOST_FRAMES, MARK_FRAMES = 12, 24, 6
LEAST_TERMS = 3  # of a mark
# What people call each thing that a run can do.
SYMPTOMS = {
    "hang": "hang hung stuck freeze frozen block stall forever never finish end return terminate complete timeout",
    "segfault": "segfault segmentation fault sigsegv core dumped crash die signal",
    "fatal": "fatal abort sigabrt core dumped crash die signal error",
    "error": "error fail failure",
    "wrong": "wrong incorrect mismatch differ different miscompile result value output",
    "s": "slow slower slowdown long time performance regression",
    "MB": "memory leak grow usage ram rss oom",
}
AT_EXIT = "exit quit shutdown teardown finalize end finish interpreter"
SYMPTOM_TERMS = frozenset(terms_of(" ".join(SYMPTOMS.values())))
# Signatures that the harness words itself.
_NO_MESSAGE = re.compile(r"SIG[A-Z]+\b|deadlock|budget|exit(ed)? (status|with)")
# A repro's own check reads alike whatever is wrong.
_CHECK = re.compile(r"AssertionError|\bCHECK[\w-]*:|Couldn't match|not match the expected|\bnot (equal|close)\b")


@dataclass
class KnownBug:
    """All that one bug can be found by."""

    title: str
    terms: Terms = field(default_factory=dict)
    title_terms: set[str] = field(default_factory=set)
    # Its marks: the terms of each message that it gives, and of the innermost frames of each stack.
    messages: list[Terms] = field(default_factory=list)
    stacks: list[Terms] = field(default_factory=list)
    # The API names that each of its repros uses.
    scripts: list[set[str]] = field(default_factory=list)
    # The compiler passes that it has failed in.
    passes: set[str] = field(default_factory=set)
    # Each outcome that it has, with its phase.
    symptoms: set[tuple[str, str]] = field(default_factory=set)
    # Whether a build has it: as run on a minor version of Python, and as the build stands on any.
    cells: dict[tuple[Build, str], bool] = field(default_factory=dict)
    builds: dict[Build, bool] = field(default_factory=dict)

    @property
    def marks(self) -> list[Terms]:
        return [*self.messages, *self.stacks]

    def is_in(self, build: Build, python: str) -> bool | None:
        """As measured on this Python, or else as the build stands on those that it is known for."""
        return self.cells.get((build, python), self.builds.get(build))

    def add(self, terms: Iterable[str], weight: float) -> None:
        for term in terms:
            self.terms[term] = max(weight, self.terms.get(term, 0))

    def add_text(self, text: str, weight: float) -> None:
        self.add(terms_of(text), weight)
        self.add(parts_of(text), SEEN if weight == CHIEF else PASSING)


def _message(text: str) -> Terms:
    """Less what belongs to one input: shapes, the names of values, and numbers."""
    terms = terms_of(re.sub(r"<[^<>]*>|[%@][\w.]+|\b\d[\w.]*", " ", text))
    return terms if len(terms.keys() - SYMPTOM_TERMS) >= LEAST_TERMS else {}


def _fails_its_check(record: Record) -> bool:
    return record.outcome == "error" and bool(_CHECK.search(record.verdict.signature or ""))


def message_mark(record: Record) -> Terms:
    signature = record.verdict.signature or ""
    return {} if _NO_MESSAGE.match(signature) or _fails_its_check(record) else _message(signature)


def frames_mark(record: Record) -> Terms:
    """The innermost frames of the thread that has most to tell. The others mostly wait for work."""
    thread = max(_threads(record), key=len, default=[])
    return dict.fromkeys(thread[:MARK_FRAMES], NAME) if len(thread) >= LEAST_TERMS else {}


def _threads(record: Record) -> list[list[str]]:
    """A tool with a crash handler prints its own stack."""
    return threads_of(record.evidence.stack or "") or threads_of(record.evidence.stderr)


def known_bugs(overview: Overview, corpus: Sequence[Repro] | None) -> list[KnownBug]:
    """A repro is of no known bug until its header expects a failure, or a run has shown one."""
    if corpus is None:
        corpus = [repro for topic in overview.by_bug for repro in topic.repros]
    bugs: dict[str, KnownBug] = {}
    for repro in corpus:
        _add_repro(bugs.setdefault(repro.title, KnownBug(repro.title)), repro)
    for title, bug in bugs.items():
        if topic := overview.bug(title):
            _add_runs(bug, topic, overview.symptoms)
    return [bug for bug in bugs.values() if bug.symptoms]


def _add_repro(bug: KnownBug, repro: Repro) -> None:
    bug.title_terms |= terms_of(repro.title).keys()
    bug.add_text(f"{repro.title}\n{repro.name}", CHIEF)
    for link in repro.links:
        bug.add(re.findall(r"/(\d{4,})\b", link), CHIEF)  # an issue's number
    bug.add_text(repro.summary, TOLD)
    bug.add_text("\n".join([repro.note, *repro.workarounds.values()]), PASSING)
    source = "\n".join(repro.as_run().texts.values())
    bug.add_text(code_of(source), PASSING)
    names = api_names(source)
    bug.scripts.append(names)
    bug.add((term for term in terms_of(code_of(source)) if "." in term or term in names), TOLD)
    for expected in (each for each in repro.expectations if not each.unrelated):
        phases = [expected.phase] if expected.phase else ["body", "exit"]
        bug.symptoms |= {(outcome, phase) for outcome in expected.outcomes for phase in phases}
        bug.add(terms_of(" ".join(SYMPTOMS.get(outcome, "") for outcome in expected.outcomes)), TOLD)
        bug.add_text(expected.match or "", CHIEF)


def _add_runs(bug: KnownBug, topic: Topic, symptoms: Symptoms) -> None:
    examples: dict[object, Record] = {}
    for finding in topic.findings.values():
        for standing in finding.standings:
            for record in standing.passes:
                bug.cells.setdefault((standing.build, minor_of(record.python)), False)
            for record in standing.bugs:
                bug.cells[standing.build, minor_of(record.python)] = True
                bug.symptoms.add((record.outcome, record.verdict.phase or "body"))
                examples.setdefault((record.symptom, record.gist, record.family, bool(record.evidence.stack)), record)
            if standing.state == "bad":
                bug.add(terms_of(standing.build.version), CHIEF)
                bug.add(terms_of(f"{standing.build.package} {finding.setting}"), SEEN)
            if standing.state in ("bad", "clean"):
                bug.builds[standing.build] = standing.state == "bad"
    for record in sorted(examples.values(), key=lambda record: not record.evidence.stack)[:MOST_EXAMPLES]:
        _add_example(bug, record, symptoms)


def _add_example(bug: KnownBug, record: Record, symptoms: Symptoms) -> None:
    bug.add(terms_of(_usual_words(record, symptoms)), TOLD)
    bug.add_text(record.verdict.signature or "", PASSING if _fails_its_check(record) else CHIEF)
    if record.evidence.last_pass:
        bug.add_text(record.evidence.last_pass, TOLD)
        bug.passes.add(record.evidence.last_pass)
    for thread in _threads(record):
        for function in thread[:MOST_FRAMES]:
            bug.add([function, *function.split(".")], SEEN)
    bug.add(terms_of(record.evidence.python_stack or ""), SEEN)
    said = (
        line
        for line in f"{record.evidence.stdout[-500:]}\n{record.evidence.stderr[-1500:]}".splitlines()
        if "0x" not in line
    )
    bug.add(terms_of("\n".join(said)), PASSING)
    for mark, marks in ((message_mark(record), bug.messages), (frames_mark(record), bug.stacks)):
        if mark and mark not in marks:
            marks.append(mark)
            bug.add(mark, TOLD)


def _usual_words(record: Record, symptoms: Symptoms) -> str:
    """What people would call this failure."""
    if unit := symptoms.judge(record).criterion.scale.unit:
        words = SYMPTOMS.get(unit, "")
    elif _fails_its_check(record):
        words = SYMPTOMS["wrong"]
    else:
        words = SYMPTOMS.get(symptoms.style(record), "")
    return f"{words} {AT_EXIT}" if record.verdict.phase == "exit" else words
