"""What each known bug can be found by: its header, its scripts, and the evidence of its runs. Pure."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from harness.model.builds import Build, minor_of
from harness.model.records import Record
from harness.model.repros import Repro
from harness.report.known_terms import Terms, api_names, code_of, parts_of, terms_of, threads_of
from harness.report.overview import Overview, Topic

# How much a term says about a bug, by where the bug has it.
CHIEF, TOLD, SEEN, PASSING = 1.0, 0.8, 0.6, 0.3
MOST_EXAMPLES, MOST_FRAMES, MARK_FRAMES = 12, 24, 6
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
class Entry:
    """One bug. `messages` and `stacks` are its marks, `scripts` its repros' API names, `named` its title's terms."""

    title: str
    terms: Terms = field(default_factory=dict)
    messages: list[Terms] = field(default_factory=list)
    stacks: list[Terms] = field(default_factory=list)
    scripts: list[set[str]] = field(default_factory=list)
    named: set[str] = field(default_factory=set)
    passes: set[str] = field(default_factory=set)
    symptoms: set[tuple[str, str]] = field(default_factory=set)
    cells: dict[tuple[Build, str], bool] = field(default_factory=dict)
    builds: dict[Build, bool] = field(default_factory=dict)

    def has_it(self, build: Build, python: str) -> bool | None:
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
    return terms if len(terms.keys() - SYMPTOM_TERMS) >= 3 else {}


def _fails_its_check(record: Record) -> bool:
    return record.outcome == "error" and bool(_CHECK.search(record.signature or ""))


def message_mark(record: Record) -> Terms:
    signature = record.signature or ""
    return {} if _NO_MESSAGE.match(signature) or _fails_its_check(record) else _message(signature)


def frames_mark(record: Record) -> Terms:
    """The innermost frames of the thread that has most to tell. The others mostly wait for work."""
    thread = max(threads_of(record.stack or "") or threads_of(record.stderr), key=len, default=[])
    return dict.fromkeys(thread[:MARK_FRAMES], 2.0) if len(thread) >= 3 else {}


def entries_of(overview: Overview, corpus: Sequence[Repro] | None) -> list[Entry]:
    topics = {topic.title: topic for topic in overview.by_bug}
    repros = [repro for topic in topics.values() for repro in topic.repros] if corpus is None else corpus
    entries: dict[str, Entry] = {}
    for repro in repros:
        _add_repro(entries.setdefault(repro.title, Entry(repro.title)), repro)
    for title, entry in entries.items():
        if title in topics:
            _add_runs(entry, topics[title], overview)
    return [entry for entry in entries.values() if entry.symptoms]


def _add_repro(entry: Entry, repro: Repro) -> None:
    entry.named |= terms_of(repro.title).keys()
    entry.add_text(f"{repro.title}\n{repro.name}", CHIEF)
    entry.add((number for link in repro.links for number in re.findall(r"/(\d{4,})\b", link)), CHIEF)
    entry.add_text(repro.summary, TOLD)
    entry.add_text("\n".join([repro.note, *repro.workarounds.values()]), PASSING)
    source = "\n".join(repro.as_run().texts.values())
    entry.add_text(code_of(source), PASSING)
    entry.scripts.append(api_names(source))
    entry.add((term for term in terms_of(code_of(source)) if "." in term or term in entry.scripts[-1]), TOLD)
    for expected in (each for each in repro.expectations if not each.unrelated):
        phases = [expected.phase] if expected.phase else ["body", "exit"]
        entry.symptoms |= {(outcome, phase) for outcome in expected.outcomes for phase in phases}
        entry.add(terms_of(" ".join(SYMPTOMS.get(outcome, "") for outcome in expected.outcomes)), TOLD)
        entry.add_text(expected.match or "", CHIEF)


def _add_runs(entry: Entry, topic: Topic, overview: Overview) -> None:
    examples: dict[object, Record] = {}
    for finding in topic.findings.values():
        for standing in finding.standings:
            for record in standing.passes:
                entry.cells.setdefault((standing.build, minor_of(record.python)), False)
            for record in filter(overview.is_bug, standing.records):
                entry.cells[standing.build, minor_of(record.python)] = True
                entry.symptoms.add((record.outcome, record.phase or "body"))
                examples.setdefault((record.symptom, record.gist, record.family, bool(record.stack)), record)
            if standing.state == "bad":
                entry.add(terms_of(standing.build.version), CHIEF)
                entry.add(terms_of(f"{standing.build.package} {finding.family}"), SEEN)
            if standing.state in ("bad", "clean"):
                entry.builds[standing.build] = standing.state == "bad"
    for record in sorted(examples.values(), key=lambda record: not record.stack)[:MOST_EXAMPLES]:
        _add_example(entry, record, overview)


def _add_example(entry: Entry, record: Record, overview: Overview) -> None:
    kind = overview.criterion(record).unit or ("wrong" if _fails_its_check(record) else overview.style(record))
    entry.add(terms_of(f"{SYMPTOMS.get(kind, '')} {AT_EXIT if record.phase == 'exit' else ''}"), TOLD)
    entry.add_text(record.signature or "", PASSING if _fails_its_check(record) else CHIEF)
    entry.add_text(record.last_pass or "", TOLD)
    entry.passes |= {record.last_pass} if record.last_pass else set()
    for thread in threads_of(record.stack or "") or threads_of(record.stderr):
        entry.add((part for function in thread[:MOST_FRAMES] for part in (function, *function.split("."))), SEEN)
    entry.add(terms_of(record.python_stack or ""), SEEN)
    said = (line for line in f"{record.stdout[-500:]}\n{record.stderr[-1500:]}".splitlines() if "0x" not in line)
    entry.add(terms_of("\n".join(said)), PASSING)
    for mark, marks in ((message_mark(record), entry.messages), (frames_mark(record), entry.stacks)):
        if mark and mark not in marks:
            marks.append(mark)
            entry.add(mark, TOLD)
