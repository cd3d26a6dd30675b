"""A bug's findings as bands on one date axis. Pure."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import accumulate, groupby

from harness.report.conclusions import Finding
from harness.report.standings import Standing

WORDS = {"bad": "has the bug", "clean": "clean", "other": "fails in another way", "unknown": "unknown"}
NARROWEST = 0.5  # percent of the axis
LAST_TICK = 90  # beyond this, a label would be cut off


@dataclass(frozen=True)
class Band:
    """From one build's release to the next one's. `left` and `width` are percentages."""

    left: float
    width: float
    state: str
    inferred: bool
    title: str


@dataclass(frozen=True)
class Lane:
    family: str
    bands: list[Band]
    edges: list[tuple[float, str]]


@dataclass(frozen=True)
class Timeline:
    lanes: list[Lane]
    ticks: list[tuple[float, str]]


def _date(standing: Standing) -> datetime | None:
    try:
        return datetime.fromisoformat((standing.build.released or "")[:10]).replace(tzinfo=UTC)
    except ValueError:
        return None


def timeline(findings: Iterable[Finding]) -> Timeline | None:
    dated = {f.family: [(when, s) for s in f.standings if (when := _date(s))] for f in findings}
    measured = [when for builds in dated.values() for when, standing in builds if standing.measured]
    if not measured:
        return None
    start = min(measured)
    end = max(measured) + max(timedelta(days=1), (max(measured) - start) / 25)

    def at(when: datetime) -> float:
        return round(100 * min(1.0, max(0.0, (when - start) / (end - start))), 2)

    lanes = []
    for family, builds in dated.items():
        # Upload order is not always version order, and bands must not overlap.
        lefts = list(accumulate((at(when) for when, _ in reversed(builds)), min))[::-1]
        spans = zip(lefts, [*lefts[1:], 100.0], (standing for _, standing in builds), strict=True) if builds else ()
        shown = [span for span in spans if span[2].measured or span[1] > span[0]]
        if shown:
            lanes.append(Lane(family, _bands(shown), _edges(shown)))
    return Timeline(lanes, [(at(when), label) for when, label in _ticks(start, end) if at(when) < LAST_TICK])


def _bands(spans: list[tuple[float, float, Standing]]) -> list[Band]:
    bands = []
    for _, group in groupby(spans, key=lambda span: span[2].build if span[2].measured else span[2].state):
        run = list(group)
        first, last = run[0][2], run[-1][2]
        builds = str(first.build) if first is last else f"{first.build} to {last.build.version}"
        outcomes = ", ".join(sorted({record.outcome for record in first.records if record.failed}))
        known = f"not measured, inferred: {WORDS[first.state]}" if first.inferred else outcomes or WORDS[first.state]
        width = round(max(NARROWEST if first.measured else 0, run[-1][1] - run[0][0]), 2)
        title = f"{builds} ({(first.build.released or '')[:10]}): {known}"
        bands.append(Band(run[0][0], width, first.state, first.inferred, title))
    return bands


def _edges(spans: list[tuple[float, float, Standing]]) -> list[tuple[float, str]]:
    """Labels for the builds where the bug comes or goes, as far as they fit."""
    decisive = [(left, s) for left, _, s in spans if s.measured and s.state != "other"]
    edges: list[tuple[float, str]] = []
    for number, (state, group) in enumerate(groupby(decisive, key=lambda pair: pair[1].state)):
        left, standing = next(group)
        if (number or state == "bad") and (not edges or left - edges[-1][0] > 1.1 * len(edges[-1][1])):
            edges.append((left, standing.build.version))
    return edges


def _ticks(start: datetime, end: datetime) -> list[tuple[datetime, str]]:
    days = (end - start).days
    if days < 90:
        return [(day, f"{day:%Y-%m-%d}") for n in range(0, days, days // 4 + 1) if (day := start + timedelta(n))]
    step = next(months for months in (1, 3, 6, 12, 24, 1200) if days / 30 / months <= 5.5)
    firsts = (datetime(n // 12, n % 12 + 1, 1, tzinfo=UTC) for n in range(start.year * 12, end.year * 12 + 12, step))
    return [(day, f"{day:%Y}" if step >= 12 else f"{day:%Y-%m}") for day in firsts if start <= day < end]
