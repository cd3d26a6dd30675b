"""A bug's findings as marks on one date axis. Pure."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import accumulate, groupby

from harness.model.builds import Build
from harness.model.records import Record
from harness.report.conclusions import Finding
from harness.report.overview import Overview, grouped
from harness.report.standings import Standing, python_ranges

WORDS = {"bad": "has the bug", "clean": "does not have the bug", "other": "fails in another way", "unknown": "unknown"}
# These are percentages of the axis.
NARROWEST = 0.7
WIDE_LETTER, NARROW_LETTER = 0.95, 2.3  # what a label's letter takes, on a desktop and on a phone

Span = tuple[float, float, Standing]


@dataclass(frozen=True)
class Mark:
    """From one build's release to the next one's, in percent. With no `record`, its builds gave no answer."""

    left: float
    width: float
    state: str
    inferred: bool
    title: str
    build: Build
    record: Record | None


@dataclass(frozen=True)
class Label:
    """It ends at `left` if it is `flipped`. It has a row on a desktop, and another on a phone."""

    left: float
    text: str
    flipped: bool
    row: int
    narrow_row: int


@dataclass(frozen=True)
class Lane:
    setting: str
    marks: list[Mark]
    labels: list[Label]


@dataclass(frozen=True)
class Timeline:
    lanes: list[Lane]
    ticks: list[tuple[float, str]]


def _date(standing: Standing) -> datetime | None:
    try:
        return datetime.fromisoformat((standing.build.released or "")[:10]).replace(tzinfo=UTC)
    except ValueError:
        return None


def timeline(findings: Iterable[Finding], overview: Overview) -> Timeline | None:
    dated = {f.family: [(when, s) for s in f.standings if (when := _date(s))] for f in findings}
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
        spans = zip(lefts, [*lefts[1:], 100.0], standings, strict=False)
        if shown := [span for span in spans if span[2].measured or span[1] > span[0]]:
            lanes.append(Lane(setting, _marks(shown, overview), _labels(shown)))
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
        right = lefts[n] = min(lefts[n], right - room[n])
    return [round(left, 2) for left in lefts]


def _marks(spans: list[Span], overview: Overview) -> list[Mark]:
    marks = []
    for _, group in groupby(spans, key=lambda span: span[2].build if span[2].measured else span[2].state):
        run = list(group)
        first, last = run[0][2], run[-1][2]
        builds, days = first.build.title, f"{_date(first):%Y-%m-%d}"
        if first is not last:
            builds, days = f"{first.build} to {last.build.version}", f"{days} to {_date(last):%Y-%m-%d}"
        records = _deciding(first, overview) if first.measured else []
        runs = [
            f"{label} on {python_ranges(record.python for record in own)}"
            for label, own in grouped(records, lambda record: overview.label(record).partition(" ")[0]).items()
        ]
        basis = ", ".join(runs) or ("inferred from both neighbours" if first.inferred else "no run says")
        title = f"{builds}, {days}: {WORDS[first.state]} ({basis})"
        example = max(records, key=lambda record: (bool(record.python_stack), bool(record.stack)), default=None)
        width = round(run[-1][1] - run[0][0], 2)
        marks.append(Mark(run[0][0], width, first.state, first.inferred, title, first.build, example))
    return marks


def _deciding(standing: Standing, overview: Overview) -> list[Record]:
    """The runs that give a build its colour. A clean build may also have failed, for another reason."""
    if standing.state == "clean":
        return list(standing.passes)
    return [r for r in standing.records if (overview.is_bug(r) if standing.state == "bad" else r.failed)]


def _fits(left: float, text: str) -> bool:
    return left + NARROW_LETTER * (len(text) + 1) <= 100


def _labels(spans: list[Span]) -> list[Label]:
    """For the builds where the bug comes or goes, each in the first row that has room."""
    decisive = [(left, s) for left, _, s in spans if s.measured and s.state != "other"]
    taken: dict[float, list[float]] = {WIDE_LETTER: [], NARROW_LETTER: []}  # how far each row is filled
    labels = []
    for number, (state, group) in enumerate(groupby(decisive, key=lambda pair: pair[1].state)):
        left, standing = next(group)
        if number or state == "bad":
            text = standing.build.version
            flipped = not _fits(left, text) and left > 50
            rows = []
            for letter, ends in taken.items():
                width = letter * (len(text) + 1)
                begin = left - width if flipped else left
                rows.append(next((n for n, end in enumerate(ends) if end <= begin), len(ends)))
                ends[rows[-1] : rows[-1] + 1] = [begin + width]
            labels.append(Label(left, text, flipped, *rows))
    return labels


def _ticks(start: datetime, end: datetime) -> list[tuple[datetime, str]]:
    days = (end - start).days
    if days < 90:
        return [(day, f"{day:%Y-%m-%d}") for n in range(0, days, days // 3 + 1) if (day := start + timedelta(n))]
    step = next(months for months in (1, 3, 6, 12, 24, 1200) if days / 30 / months <= 5.2)
    firsts = (datetime(n // 12, n % 12 + 1, 1, tzinfo=UTC) for n in range(start.year * 12, end.year * 12 + 12, step))
    return [(day, f"{day:%Y}" if step >= 12 else f"{day:%Y-%m}") for day in firsts if start <= day < end]
