"""The pass after which the IR is first wrong. The bad build stops somewhere, and the good one finishes its module."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from harness.axes.passes import End, Passes
from harness.judge.outputs import compare
from harness.locate.hand_overs import HandOvers, Span
from harness.locate.narrowing import narrowed
from harness.locate.one_pass import command_of
from harness.model.locations import Location
from harness.pipelines.alone import Alone, run_alone
from harness.pipelines.diffs import added_lines, short_diff
from harness.pipelines.pipeline import Pipeline, Stop
from harness.pipelines.tools import NotPrinted
from harness.system.text import count

IN_READING = "the module is wrong as soon as the bad build has read and printed it"
OUT_OF_TIME = "the time limit passed, though the same command goes on from here"
OTHER_VALUES = "Finished by the good build, the wrong module gives other wrong values than in the bad build."
AFTER_THE_PASSES = (
    "the good build finishes even the bad one's last module without the bug. "
    "So it lies in what comes after the passes: writing the output, or running it"
)


def find_wrong_ir(
    searches: HandOvers, pipelines: Sequence[Pipeline], good: End, bad: End, focus: Collection[str]
) -> Location:
    """Of a repro that compiles several times, each step is searched in turn. Diffs show the lines with `focus`."""
    unsure: list[tuple[Pipeline, Span]] = []
    for pipeline in pipelines:
        span = searches.search(Passes(pipeline, pipeline.stops(), good, bad), confirm=not pipeline.has_phases)
        if not span.is_open:
            return _in_span(searches, pipeline, span, bad, focus)
        if span.stops:
            unsure.append((pipeline, span))
    return _in_span(searches, *unsure[0], bad, focus) if unsure else Location(why_no_pass=AFTER_THE_PASSES)


def _in_span(searches: HandOvers, pipeline: Pipeline, span: Span, bad: End, focus: Collection[str]) -> Location:
    if not pipeline.has_phases:
        return _at(searches, pipeline, span, focus)
    location = _among_passes(searches, pipeline, span, focus)
    if compare(span.bad.record.evidence.stdout, bad.record.evidence.stdout) == "same":
        return location
    return replace(location, notes=(*location.notes, OTHER_VALUES))


def _among_passes(searches: HandOvers, pipeline: Pipeline, phases: Span, focus: Collection[str]) -> Location:
    """What the phases have shown stands, whatever becomes of this."""
    if not any(stop.phase for stop in phases.stops):
        return Location(why_no_pass=IN_READING)
    known = Location(phase=None if phases.is_open else _phases_of(phases.stops))
    if phases.was_cut:
        return replace(known, why_no_pass=OUT_OF_TIME)
    try:
        stops = pipeline.within(phases.start, phases.stops)
    except NotPrinted as why:
        return replace(known, why_no_pass=str(why))
    if not stops:
        return replace(known, why_no_pass="the bad build printed no module that a pass had changed")
    version = pipeline.bad.cell.build.version
    searches.session.terminal.say(f"Going on to the passes of {version}, which leave {count(len(stops), 'module')}.")
    span = searches.search(Passes(pipeline, stops, phases.good, phases.bad), confirm=True)
    if not span.stops:
        return replace(known, why_no_pass="the bug does not show in the modules that the passes print")
    span = replace(span, start=span.start or phases.start, is_open=span.is_open and phases.is_open)
    return _at(searches, pipeline, span, focus, phases.start)


def _at(
    searches: HandOvers, pipeline: Pipeline, span: Span, focus: Collection[str], right: Stop | None = None
) -> Location:
    """`right` is the end of a phase, up to which all is well."""
    if span.start is None and span.is_open:
        return Location(
            why_no_pass=OUT_OF_TIME if span.was_cut else "the good build got through none of the bad one's modules"
        )
    if not any(stop.last for stop in span.stops):
        return Location(why_no_pass=IN_READING)
    notes: list[str] = []
    suspects = list(zip([span.start, *span.stops], span.stops, strict=False))
    if len(suspects) > 1:
        suspects, notes = narrowed(searches, pipeline, span, right)
    if span.is_open:
        notes.append("No later module gave an answer, so the bug may also lie after the passes.")
    names = tuple(dict.fromkeys(stop.last.name for _, stop in suspects if stop.last))
    location = Location(names, phase=_phases_of([stop for _, stop in suspects]), notes=tuple(notes))
    before, after = suspects[0]
    if len(suspects) == 1 and before and after.last:
        with suppress(NotPrinted):
            alone = run_alone(
                pipeline.bad, pipeline.good, after.last, before.module(), after.module(), pipeline.own_flags
            )
            location = _with_ir(location, pipeline, before.module(), after.module(), alone, focus)
    return location


def _phases_of(stops: Sequence[Stop]) -> str | None:
    """As `flow`, or `flow to stream`."""
    phases = [stop.phase for stop in stops if stop.phase]
    return " to ".join(dict.fromkeys(phases[:1] + phases[-1:])) or None


def _with_ir(
    location: Location, pipeline: Pipeline, before: str, after: str, alone: Alone | None, focus: Collection[str]
) -> Location:
    against_good, note = None, None
    if not pipeline.bad.opt:
        note = "There is no one-pass command: this build has no opt tool."
    elif alone is None:
        note = "There is no one-pass command: run by itself, the pass does not do what it did in the pipeline."
    elif alone.is_same_in_both:
        note = f"Run by itself, the pass does the same in {pipeline.good.cell.build}, so the fault may be elsewhere."
    elif alone.right and alone.wrong:
        names = str(pipeline.good.cell.build), str(pipeline.bad.cell.build)
        against_good = short_diff(alone.right, alone.wrong, names)
        focus = [*focus, *added_lines(alone.right, alone.wrong)]
    diff = short_diff(before, after, ("before", "after"), focus)
    location = replace(location, diff=diff, against_good=against_good, notes=(*location.notes, *filter(None, [note])))
    if not (alone and pipeline.bad.opt):
        return location
    return replace(location, command=command_of(pipeline.bad.cell, pipeline.bad.opt, alone.flags), ir=before)
