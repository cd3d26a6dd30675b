"""What each record shows: the ruling of its repro's judge, and the word that every table has for it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from harness.analysis.groups import grouped
from harness.judge import Judge, Ruling, baseline_among, known_judge
from harness.model.records import Record, Verdict
from harness.model.repros import Repro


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
        """The symptom: the outcome, or else `wrong`, `slow` or `large`."""
        return self.ruling(record).word or record.outcome

    def label(self, record: Record) -> str:
        """The symptom, with how often it showed if the runs disagreed."""
        return self.ruling(record).word or record.label

    def style(self, record: Record) -> str:
        """What decides its colour: the outcome, or `wrong` for any run that only its criterion calls bad."""
        return "wrong" if self.ruling(record).word else record.outcome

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
