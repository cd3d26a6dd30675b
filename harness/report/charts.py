"""Time or memory by build, as bars for the terminal and the page."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from harness.analysis.groups import grouped
from harness.analysis.overview import Overview, Topic
from harness.model.bisections import Bisection

NAMES = {"s": "Time", "MB": "Peak memory"}


@dataclass(frozen=True)
class Bar:
    """One build's figure. `percent` is its share of the width."""

    label: str
    text: str
    percent: float
    taken_as: str


@dataclass(frozen=True)
class Chart:
    """A bar for each build. `limit` is a percentage of the width, as the bars are."""

    title: str
    bars: list[Bar]
    limit: float | None


def amount(figure: float, unit: str) -> str:
    return f"{figure:.3g} {unit}" if figure < 1000 else f"{figure:,.0f} {unit}"


def _chart(points: Sequence[tuple[str, float, str]], unit: str, limit: float | None, about: str = "") -> Chart:
    widest = max(limit or 0, *(figure for _, figure, _ in points)) or 1

    def percent(figure: float) -> float:
        return round(100 * figure / widest, 1)

    bars = [Bar(label, amount(figure, unit), percent(figure), taken_as) for label, figure, taken_as in points]
    title = f"{NAMES.get(unit, unit)} by build{about}"
    if not limit:
        return Chart(title, bars, None)
    return Chart(f"{title}; bad over {amount(limit, unit)}", bars, percent(limit))


def chart_of(bisection: Bisection) -> Chart | None:
    steps = sorted((step for step in bisection.trail if not step.held), key=lambda step: step.position)
    points = [(step.version, step.figure, step.taken_as) for step in steps if step.figure is not None]
    return _chart(points, bisection.unit, bisection.limit) if points else None


def charts_of(overview: Overview, topic: Topic) -> list[Chart]:
    """Those with the most builds first."""
    symptoms = overview.symptoms
    current = [record for record in topic.records if not (record.variant.workaround or symptoms.is_stale(record))]
    with_figures = [record for record in current if symptoms.judge(record).criterion.scale.unit]
    charts = []
    for key, own in grouped(with_figures, lambda r: (r.repro, overview.setting(r), r.python)).items():
        points = []
        for record in sorted(own, key=lambda record: record.order):
            ruling = symptoms.ruling(record)
            if ruling.figure is not None:
                points.append((record.version or "", ruling.figure, ruling.meaning))
        if not points:
            continue
        repro, setting, python = key
        scale = symptoms.judge(own[0]).criterion.scale
        charts.append(_chart(points, scale.unit, scale.limit, f": {repro}, {setting}, Python {python}"))
    return sorted(charts, key=lambda chart: -len(chart.bars))
