"""Time or memory by build, as bars for the terminal and the page. Pure."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from harness.model.bisections import Bisection
from harness.report.overview import Overview, Topic, grouped

NAMES = {"s": "Time", "MB": "Peak memory"}


@dataclass(frozen=True)
class Bar:
    label: str
    text: str
    percent: float
    taken_as: str


@dataclass(frozen=True)
class Chart:
    """`limit` is a percentage of the width, as the bars are."""

    title: str
    bars: list[Bar]
    limit: float | None


def _chart(points: Sequence[tuple[str, float, str]], unit: str, limit: float | None, about: str = "") -> Chart:
    def text(figure: float) -> str:
        return f"{figure:.3g} {unit}" if figure < 1000 else f"{figure:,.0f} {unit}"

    widest = max(limit or 0, *(figure for _, figure, _ in points)) or 1
    bars = [Bar(label, text(figure), round(100 * figure / widest, 1), taken_as) for label, figure, taken_as in points]
    title = f"{NAMES.get(unit, unit)} by build{about}"
    return Chart(f"{title}; bad over {text(limit)}" if limit else title, bars, limit and round(100 * limit / widest, 1))


def chart_of(bisection: Bisection) -> Chart | None:
    steps = sorted((step for step in bisection.trail if not step.held), key=lambda step: step.position)
    points = [(step.version, step.figure, step.taken_as) for step in steps if step.figure is not None]
    return _chart(points, bisection.unit, bisection.limit) if points else None


def charts_of(overview: Overview, topic: Topic) -> list[Chart]:
    """Those with the most builds first."""
    timed = [r for r in topic.records if not (r.workaround or overview.is_stale(r)) and overview.criterion(r).unit]
    charts = []
    for (repro, setting, python), own in grouped(timed, lambda r: (r.repro, overview.setting(r), r.python)).items():
        criterion = overview.criterion(own[0])
        points = [
            (record.version or "", figure, criterion.judge(record).meaning)
            for record in sorted(own, key=lambda record: record.order)
            if (figure := criterion.figure(record)) is not None
        ]
        if points:
            charts.append(_chart(points, criterion.unit, criterion.limit, f": {repro}, {setting}, Python {python}"))
    return sorted(charts, key=lambda chart: -len(chart.bars))
