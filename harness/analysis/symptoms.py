"""What each record shows: the ruling of its repro's judge, and the word that every table has for it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from harness.analysis.groups import grouped
from harness.judge import Judge, Ruling, baseline_among, known_judge
from harness.judge.failures import fails_a_check
from harness.judge.sameness import is_own_check
from harness.model.records import Record, Verdict
from harness.model.repros import Repro
from harness.store.codec import RECORD_FIELDS, Fields, record_fields

SHOWN_FIELDS = (*RECORD_FIELDS, "bug", "symptom", "shows_bug")


def symptom_of(record: Record, ruling: Ruling) -> str:
    """The outcome, or else `wrong`, `slow` or `large`."""
    if ruling.word:
        return ruling.word
    if not ruling.is_bad or record.outcome != "error":
        return record.outcome
    by_its_criterion = bool(ruling.reason) and is_own_check(record)
    return "wrong" if by_its_criterion or fails_a_check(record) else record.outcome


def shown_fields(record: Record, title: str, ruling: Ruling) -> Fields:
    """A record as every JSON document, the CSV and the DataFrame have it. `title` is that of its repro's bug."""
    return {**record_fields(record), "bug": title, "symptom": symptom_of(record, ruling), "shows_bug": ruling.is_bad}


def judged_fields(title: str, record: Record, judge: Judge) -> Fields:
    """The `shown_fields`, with the judge's answer and its reason."""
    ruling = judge.rule(record)
    return {**shown_fields(record, title, ruling), "taken_as": ruling.meaning, "because": ruling.reason or None}


def fields_of(repro: Repro, records: Sequence[Record]) -> list[Fields]:
    """The `shown_fields` of runs of one repro, for a command that has no overview."""
    symptoms = Symptoms({record.repro: repro for record in records}, records)
    return [shown_fields(record, repro.title, symptoms.ruling(record)) for record in records]


class Symptoms:
    """The judges of a set of repros, and what they make of any record of those.

    `records` are what the judges learn from: the baselines, and the failures of a repro whose header describes none.
    """

    def __init__(self, repros: Mapping[str, Repro], records: Iterable[Record]) -> None:
        self._repros = repros
        self._judges: dict[str, Judge] = {}
        self._judges_with_baseline: dict[object, Judge] = {}
        self._rulings: dict[int, tuple[Record, Ruling]] = {}
        current = [record for record in records if not (self.is_stale(record) or record.variant.workaround)]
        by_repro = grouped(current, lambda record: record.repro)
        for name, repro in repros.items():
            own = by_repro.get(name, [])
            self._judges[name] = known_judge(repro, own)
            if repro.judging.kinds:
                for key, peers in grouped(own, _peers).items():
                    self._judges_with_baseline[key] = known_judge(repro, baseline=baseline_among(repro, peers))

    def judge(self, record: Record) -> Judge:
        if self._repros[record.repro].judging.kinds:
            return self._judges_with_baseline.get(_peers(record), self._judges[record.repro])
        return self._judges[record.repro]

    def ruling(self, record: Record) -> Ruling:
        # Each view asks again. A record cannot be hashed; it is kept here, so that its id is not given to another.
        if id(record) not in self._rulings:
            self._rulings[id(record)] = record, self.judge(record).rule(record)
        return self._rulings[id(record)][1]

    def is_bug(self, record: Record) -> bool:
        return self.ruling(record).is_bad

    def is_good(self, record: Record, *, after: Record | None = None) -> bool:
        """`after` showed the bug on an earlier build, so that a diagnostic in place of its crash is good too."""
        if after is None or not record.failed:
            return self.ruling(record).is_good
        return self.judge(record).rule(record, after=[after]).is_good

    def is_stale(self, record: Record) -> bool:
        """Whether it was measured with an earlier script. It is then shown, but nothing is concluded from it."""
        return record.filing.code_digest != self._repros[record.repro].code_digest

    def word(self, record: Record) -> str:
        """The symptom. A run of an earlier script has only its outcome."""
        return record.outcome if self.is_stale(record) else symptom_of(record, self.ruling(record))

    def label(self, record: Record) -> str:
        """The symptom, with how often it showed if the runs disagreed."""
        return record.label.replace(record.outcome, self.word(record))

    def style(self, record: Record) -> str:
        """What decides its colour: the outcome, or `wrong` for any symptom that is no outcome."""
        return record.outcome if self.word(record) == record.outcome else "wrong"

    def fields(self, record: Record) -> Fields:
        ruling = Ruling("skipped") if self.is_stale(record) else self.ruling(record)
        return shown_fields(record, self._repros[record.repro].title, ruling)

    def as_evidence(self, record: Record) -> Record:
        """The record to conclude from. A clean run that the judge cannot place is no pass."""
        if record.outcome != "clean":
            return record
        ruling = self.ruling(record)
        if ruling.meaning != "skipped":
            return record
        return replace(record, verdict=Verdict("inconclusive", reason=f"a run {ruling.reason}")).with_counts({})


def _peers(record: Record) -> object:
    """Equal for the records that one baseline serves."""
    return (
        record.repro,
        record.family,
        record.build.variant,
        record.variant.asked,
        record.environment.platform,
        record.on_python,
    )
