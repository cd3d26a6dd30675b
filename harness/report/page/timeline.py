"""A bug's findings as marks on one date axis."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import accumulate, groupby
from typing import NamedTuple

from harness.analysis.findings import Finding
from harness.analysis.groups import by_evidence, grouped, pythons_of
from harness.analysis.standings import Standing
from harness.analysis.symptoms import Symptoms
from harness.model.builds import Build
from harness.model.records import Record

WORDS = {"bad": "has the bug", "clean": "does not have the bug", "other": "fails in another way", "unknown": "unknown"}
# These are percentages of the axis.
NARROWEST = 0.7
WIDE_LETTER, NARROW_LETTER = 0.95, 2.3  # what a label's letter takes, on a desktop and on a phone

MOST_TICKS = 5.2


class AxisSpan(NamedTuple):
    """One build's part of the axis."""

    left: float
    right: float
    standing: Standing


@dataclass(frozen=True)
class Mark:
    """A band from one build's release to the next one's, in percent. With no `record`, its builds gave no answer."""

    left: float
    width: float
    state: str
    inferred: bool
    title: str
    build: Build
    record: Record | None


@dataclass(frozen=True)
class Label:
    """A version below a band. It ends at `left` if it is `flipped`. It has a row on a desktop, and one on a phone."""

    left: float
    text: str
    flipped: bool
    row: int
    narrow_row: int


@dataclass(frozen=True)
class Lane:
    """One setting's builds along the axis."""

    setting: str
    marks: list[Mark]
    labels: list[Label]


@dataclass(frozen=True)
class Timeline:
    """The lanes of one bug, and the dates below them."""

    lanes: list[Lane]
    ticks: list[tuple[float, str]]


def _date(standing: Standing) -> datetime | None:
    try:
        return datetime.fromisoformat((standing.build.released or "")[:10]).replace(tzinfo=UTC)
    except ValueError:
        return None


def _dated(standings: Iterable[Standing]) -> list[tuple[datetime, Standing]]:
    return [(when, standing) for standing in standings if (when := _date(standing))]


def timeline(findings: Iterable[Finding], symptoms: Symptoms) -> Timeline | None:
    dated = {finding.setting: _dated(finding.standings) for finding in findings}
    measured = [when for builds in dated.values() for when, standing in builds if standing.measured]
    if not measured:
        return None
    start = min(measured)
    end = max(measured) + max(timedelta(days=1), (max(measured) - start) / 25)

    def at(when: datetime) -> float:
        return round(100 * min(1.0, max(0.0, (when - start) / (end - start))), 2)

    lanes = []
    for setting, builds in dated.items():
        standings = [standing for _, standing in builds]
        lefts = _spread([at(when) for when, _ in builds], [standing.measured for standing in standings])
        spans = map(AxisSpan, lefts, [*lefts[1:], 100.0], standings)
        shown = [span for span in spans if span.standing.measured or span.right > span.left]
        if shown:
            lanes.append(Lane(setting, _marks(shown, symptoms), _labels(shown)))
    ticks = [(at(when), text) for when, text in _ticks(start, end) if _fits(at(when), text)]
    return Timeline(lanes, ticks)


def _spread(lefts: list[float], measured: list[bool]) -> list[float]:
    """Upload order is not always version order, and each measured build needs room for a pointer."""
    lefts = list(accumulate(reversed(lefts), min))[::-1]
    room = [min(NARROWEST, 100 / sum(measured)) if is_measured else 0 for is_measured in measured]
    for n in range(1, len(lefts)):
        lefts[n] = max(lefts[n], lefts[n - 1] + room[n - 1])
    right = 100.0
    for n in reversed(range(len(lefts))):
        lefts[n] = min(lefts[n], right - room[n])
        right = lefts[n]
    return [round(left, 2) for left in lefts]


def _marks(spans: list[AxisSpan], symptoms: Symptoms) -> list[Mark]:
    """A build that was run has a mark of its own. Others share one with their neighbours of the same state."""

    def key(span: AxisSpan) -> object:
        return span.standing.build if span.standing.measured or span.standing.clean_runs else span.standing.state

    return [_mark(list(group), symptoms) for _, group in groupby(spans, key=key)]


def _mark(spans: list[AxisSpan], symptoms: Symptoms) -> Mark:
    first, last = spans[0].standing, spans[-1].standing
    builds, days = first.build.title, f"{_date(first):%Y-%m-%d}"
    if first is not last:
        builds, days = f"{first.build} to {last.build.version}", f"{days} to {_date(last):%Y-%m-%d}"
    if first.measured:
        by_word = grouped(first.deciding, symptoms.word)
        basis = ", ".join(f"{word} on {pythons_of(runs)}" for word, runs in by_word.items())
    elif first.inferred:
        basis = "inferred from both neighbours"
    elif first.lucky:
        basis = "it passed, but too few times"
    else:
        basis = (
            f"it passed on {pythons_of(first.clean_runs)}, where the bug does not show"
            if first.clean_runs
            else "no run says"
        )
    title = f"{builds}, {days}: {WORDS[first.state]} ({basis})"
    example = max(first.deciding or first.clean_runs, key=by_evidence, default=None)
    width = round(spans[-1].right - spans[0].left, 2)
    return Mark(spans[0].left, width, first.state, first.inferred, title, first.build, example)


def _fits(left: float, text: str) -> bool:
    return left + NARROW_LETTER * (len(text) + 1) <= 100


def _labels(spans: list[AxisSpan]) -> list[Label]:
    """For the builds where the bug comes or goes, each in the first row that has room."""
    decisive = [span for span in spans if span.standing.is_decisive]
    firsts = [next(group) for _, group in groupby(decisive, key=lambda span: span.standing.state)]
    if firsts and firsts[0].standing.state == "clean":
        del firsts[0]  # nothing came or went there
    wide, narrow = _LabelRows(WIDE_LETTER), _LabelRows(NARROW_LETTER)
    labels = []
    for left, _, standing in firsts:
        text = standing.build.version
        flipped = not _fits(left, text) and left > 50
        labels.append(Label(left, text, flipped, wide.place(left, text, flipped), narrow.place(left, text, flipped)))
    return labels


class _LabelRows:
    """The rows of labels below a lane, on a screen where a letter takes so much of the axis."""

    def __init__(self, letter: float) -> None:
        self._letter = letter
        self._filled_to: list[float] = []

    def place(self, left: float, text: str, flipped: bool) -> int:
        """Puts a label in the first row that has room, and returns that row's number."""
        width = self._letter * (len(text) + 1)
        begin = left - width if flipped else left
        for row, end in enumerate(self._filled_to):
            if end <= begin:
                self._filled_to[row] = begin + width
                return row
        self._filled_to.append(begin + width)
        return len(self._filled_to) - 1


def _ticks(start: datetime, end: datetime) -> list[tuple[datetime, str]]:
    days = (end - start).days
    if days < 90:
        dates = [start + timedelta(days=offset) for offset in range(0, days, days // 3 + 1)]
        return [(date, f"{date:%Y-%m-%d}") for date in dates]
    step = next(months for months in (1, 3, 6, 12, 24, 1200) if days / 30 / months <= MOST_TICKS)
    ticks = []
    for months in range(start.year * 12, (end.year + 1) * 12, step):
        year, month = divmod(months, 12)
        date = datetime(year, month + 1, 1, tzinfo=UTC)
        if start <= date < end:
            ticks.append((date, f"{date:%Y}" if step >= 12 else f"{date:%Y-%m}"))
    return ticks
