"""What a set of records says about one family's history: its windows, their fixes, and advice. Pure.

The terminal, `affected`, the page and `report --json` all take theirs from here.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from harness.model.builds import Build, came_out_before, minor_of
from harness.model.errors import abridge
from harness.model.records import FAILURES, Record
from harness.report.advice import Advice, advise
from harness.report.standings import Place, Standing, place_of, python_ranges, standings_of, windows_of
from harness.system.text import count


@dataclass(frozen=True)
class Finding:
    """The first `windows` of the sentences are each about a run of bad builds. The bug has shown in `showing`."""

    family: str
    standings: list[Standing]
    sentences: list[str]
    windows: int
    fixed_in: list[Build]
    showing: set[Place]
    advice: Advice | None

    @property
    def affected(self) -> bool:
        return bool(self.showing)

    @property
    def bad_cells(self) -> int:
        return sum(place_of(r) in self.showing for s in self.standings if s.state == "bad" for r in s.records)


def conclude(
    family: str,
    records: Sequence[Record],
    history: Sequence[Build],
    is_bug: Callable[[Record], bool],
    held: Sequence[Record] = (),
    label: Callable[[Record], str] = lambda record: record.outcome,
) -> Finding:
    standings = standings_of(records, history, is_bug, held)
    pythons = {record.on_python for record in records if record.has_verdict}
    reading = _Reading(standings, is_bug, label, by_patch=len(pythons) > len(set(map(minor_of, pythons))))
    windows = windows_of(standings)
    sentences = [*map(reading.window, windows), *reading.rest(any_bad=bool(windows))]
    showing = {place_of(record) for record in records if is_bug(record)}
    return Finding(
        family=family,
        standings=standings,
        sentences=sentences or [f"unknown, because no cell reached a verdict: {records[-1].reason}"],
        windows=len(windows),
        fixed_in=[standings[window.stop].build for window in windows if reading.is_fixed(window)],
        showing=showing,
        advice=advise(standings, showing, by_patch=reading.by_patch),
    )


@dataclass(frozen=True)
class _Reading:
    standings: list[Standing]
    is_bug: Callable[[Record], bool]
    label: Callable[[Record], str]
    by_patch: bool

    def pythons(self, records: Sequence[Record]) -> str:
        return python_ranges((record.python for record in records), by_patch=self.by_patch)

    def word(self, record: Record) -> str:
        return self.label(record).partition(" ")[0]

    def bugs(self, window: range) -> list[Record]:
        return [record for n in window for record in self.standings[n].records if self.is_bug(record)]

    def is_fixed(self, window: range) -> bool:
        after = self.standings[window.stop : window.stop + 1]
        clean = bool(after) and after[0].measured and after[0].state == "clean"
        return clean and not self._objection(window)

    def _objection(self, window: range) -> str | None:
        """Why the clean build that follows a window cannot be called its fix."""
        last, clean, bugs = self.standings[window.stop - 1], self.standings[window.stop], self.bugs(window)
        if last.disputed or clean.disputed:
            return "but another package makes the difference"
        if all(came_out_before(clean.build, self.standings[n].build) for n in window):
            return "which came out earlier"
        passed = set(map(place_of, clean.passes))
        latest = {
            place_of(r): r for standing in self.standings[: window.stop] for r in standing.records if r.has_verdict
        }
        open_places = {place_of(r) for r in bugs if self.is_bug(latest[place_of(r)])} - passed
        if unshown := sorted({repro for repro, _ in open_places} - {repro for repro, _ in passed}):
            return f"not shown for {abridge(unshown)}"
        for standing in self.standings[window.stop + 1 :]:
            for record in (r for r in standing.records if place_of(r) in open_places and r.has_verdict):
                if self.is_bug(record):
                    return f"but {standing.build.version} still fails on {self.pythons([record])}"
                open_places.discard(place_of(record))
        return None

    def window(self, window: range) -> str:
        inside, bad = self.standings[window.start : window.stop], self.bugs(window)
        where = (
            f"from {_version(inside[0])} to {_version(inside[-1])}" if len(inside) > 1 else f"on {_version(inside[0])}"
        )
        symptoms = [
            f"{outcome} on {pythons}"
            for outcome in dict.fromkeys([*FAILURES, *map(self.word, bad)])
            if (pythons := self.pythons([record for record in bad if self.word(record) == outcome]))
        ]
        remarks = []
        if gaps := [standing for standing in inside if not standing.measured]:
            remarks.append(f"{_versions(gaps)} not measured")
        if any(record.flaky for record in bad):
            remarks.append("flaky")
        passing = [r for standing in inside for r in standing.records if r.outcome == "clean" and not self.is_bug(r)]
        if passing:
            remarks.append(f"some cells clean on {self.pythons(passing)}")
        sentence = _with_remarks(f"bad {where}: {', '.join(symptoms)}", remarks)
        before = self._neighbour(inside[0], self.standings[: window.start][::-1], "clean on", None)
        return "; ".join(filter(None, [sentence, before, self._after(window)]))

    def _after(self, window: range) -> str:
        edge, later = self.standings[window.stop - 1], self.standings[window.stop :]
        if self.is_fixed(window):
            return self._neighbour(edge, later, "fixed in", None) or ""
        objection = self._objection(window) if later and later[0].state == "clean" else None
        if clean := self._neighbour(edge, later, "clean again on", objection):
            return clean
        if not (other := next((standing for standing in later if standing.measured), None)):
            return "no later build measured clean"
        refused = all(record.refusal for record in other.records if record.failed)
        return f"{_version(other)} {'does not accept the repro' if refused else 'fails in another way'}"

    def _neighbour(self, edge: Standing, outward: list[Standing], words: str, objection: str | None) -> str | None:
        for gap, standing in enumerate(outward):
            if standing.measured and standing.state == "clean":
                passed = {record.on_python for record in standing.passes}
                everywhere = passed >= {record.on_python for record in edge.records if self.is_bug(record)}
                remarks = [] if everywhere else [f"for {self.pythons(standing.passes)}"]
                if gap:
                    remarks.append(f"{count(gap, 'build')} between with no answer")
                if all(record.failed for record in standing.passes):
                    remarks.append("it ends with a diagnostic")
                return _with_remarks(f"{words} {_version(standing)}", [*remarks, *filter(None, [objection])])
        return None

    def rest(self, *, any_bad: bool) -> list[str]:
        """About the builds that are in no window."""
        sentences = []
        clean = [standing for standing in self.standings if standing.measured and standing.state == "clean"]
        if clean and not any_bad:
            pythons = self.pythons([record for standing in clean for record in standing.passes])
            sentences.append(f"clean on {_versions(clean)}, with Python {pythons}")
        if lucky := [standing for standing in self.standings if standing.lucky]:
            sentences.append(f"passed on {_versions(lucky)}, but too few times to rule out a flaky bug: add --repeat")
        others = [standing for standing in self.standings if standing.state == "other"]
        refusing = [s for s in others if all(record.refusal for record in s.records if record.failed)]
        if failing := [standing for standing in others if standing not in refusing]:
            outcomes = sorted({record.outcome for standing in failing for record in standing.records if record.failed})
            sentences.append(f"fails in another way ({', '.join(outcomes)}) on {_versions(failing)}")
        if refusing:
            words = next(record.signature for record in refusing[-1].records if record.refusal)
            sentences.append(f"does not reach the code on {_versions(refusing)}: {words}")
        return sentences


def _with_remarks(text: str, remarks: list[str]) -> str:
    return f"{text} ({'; '.join(remarks)})" if remarks else text


def _version(standing: Standing) -> str:
    return f"{standing.build.version} (yanked)" if standing.build.yanked else standing.build.version


def _versions(standings: list[Standing]) -> str:
    if len(standings) <= 3:
        return abridge([_version(standing) for standing in standings])
    return f"{len(standings)} builds between {_version(standings[0])} and {_version(standings[-1])}"
