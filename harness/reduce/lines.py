"""Deletes lines, for a text whose structure is not known."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from harness.reduce.choosing import Pass, Round, named
from harness.reduce.subject import Subject

Spans = Callable[[list[str]], Iterator[range]]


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
    depths = [len(line) - len(line.lstrip()) if line.strip() else None for line in lines]
    for start, depth in enumerate(depths):
        if depth is None:
            continue
        end = start + 1
        while end < len(lines) and ((inner := depths[end]) is None or inner > depth):
            end += 1
        if any(depths[start + 1 : end]):
            closes = end < len(lines) and lines[end].lstrip().startswith(("}", ")", "]", "fi", "done", "esac"))
            yield range(start, end + closes)


def _single(lines: list[str]) -> Iterator[range]:
    return (range(number, number + 1) for number in range(len(lines)))


def reduce_lines(subject: Subject, turn: Round, keep: Callable[[str], object] = lambda _: False) -> None:
    """Lines that `keep` picks are known to be needed."""

    def unkept(spans: Spans) -> Spans:
        return lambda lines: (span for span in spans(lines) if not any(keep(lines[number]) for number in span))

    turn.run(subject, deleting("blocks", unkept(_blocks)))
    turn.run(subject, deleting("lines", unkept(_single)))
