"""Deletes lines, for a text whose structure is not known."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from harness.reduce.choosing import Pass, PassRunner, named
from harness.reduce.subject import Subject

Spans = Callable[[list[str]], Iterator[range]]
_CLOSERS = ("}", ")", "]", "fi", "done", "esac")


def deleting(name: str, spans: Spans, needed: float = 3.0) -> Pass:
    """A pass that deletes the runs of lines that `spans` finds."""

    def sites(text: str) -> dict[str, range]:
        lines = text.splitlines(keepends=True)
        return named((lines[span.start], span) for span in reversed(list(spans(lines))))

    def edit(text: str, chosen: list[str]) -> str:
        found = sites(text)
        gone = {number for site in chosen for number in found[site]}
        return "".join(line for number, line in enumerate(text.splitlines(keepends=True)) if number not in gone)

    return Pass(name, sites, edit, needed)


def _blocks(lines: list[str]) -> Iterator[range]:
    """A line with those indented below it, and the one that closes them. Neither half can go alone."""
    for start, line in enumerate(lines):
        if not line.strip():
            continue
        end = start + 1
        while end < len(lines) and (not lines[end].strip() or _indent(lines[end]) > _indent(line)):
            end += 1
        if not any(inner.strip() for inner in lines[start + 1 : end]):
            continue
        if end < len(lines) and lines[end].lstrip().startswith(_CLOSERS):
            end += 1
        yield range(start, end)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _single(lines: list[str]) -> Iterator[range]:
    return (range(number, number + 1) for number in range(len(lines)))


def reduce_lines(subject: Subject, runner: PassRunner, keep: Callable[[str], bool] = lambda _: False) -> None:
    """Lines that `keep` picks are known to be needed."""

    def deletable(spans: Spans, lines: list[str]) -> Iterator[range]:
        for span in spans(lines):
            if not any(keep(lines[number]) for number in span):
                yield span

    runner.run(subject, deleting("blocks", partial(deletable, _blocks)))
    runner.run(subject, deleting("lines", partial(deletable, _single)))
