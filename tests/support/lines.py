"""Searches over lines that are only numbers."""

from collections import Counter

from harness.judge import judge_for
from harness.judge.hangs import as_stopped_early
from harness.search.bisection import Search
from harness.search.line import Limits, Line, Point
from tests.support.records import record

# One character for each position: a dot is clean, a question mark gives no answer, and a letter is a failure.
ENDINGS = {
    "A": ("fatal", {"detail": "LLVM ERROR: one thing"}),
    "B": ("fatal", {"detail": "LLVM ERROR: another"}),
    "1": ("fatal", {"detail": "LLVM ERROR: code 1"}),
    "2": ("fatal", {"detail": "LLVM ERROR: code 2"}),
    "S": ("segfault", {}),
    "f": ("segfault", {"detail": "SIGSEGV", "signature": "SIGSEGV in f", "stack": "f"}),
    "g": ("segfault", {"detail": "SIGSEGV", "signature": "SIGSEGV in g", "stack": "g"}),
    "D": ("hang", {"proof": "deadlock", "detail": "deadlock"}),
    "T": ("hang", {"proof": "budget"}),
    "x": ("error", {"exception": "AssertionError", "detail": "AssertionError at assert x"}),
    "y": ("error", {"exception": "AssertionError", "detail": "AssertionError at assert y"}),
    "V": ("error", {"exception": "ValueError", "signature": "ValueError: planted"}),
    "R": ("error", {"refusal": True}),
    "Q": ("error", {"refusal": True, "signature": "another refusal"}),
    "P": ("error", {"diagnostic": True}),
    ".": ("clean", {}),
    "?": ("unavailable", {}),
}


def ending(letter, version="1", **fields):
    outcome, usual = ENDINGS[letter]
    return record(version, outcome, **usual | fields)


def search_of(numbers, good=None, bad=None, judge=None, suspects=None, **limits):
    """`numbers` may be points already."""
    points = [each if isinstance(each, Point) else Point(str(each), f"number {each}") for each in numbers]
    return Search(Line(points, good, bad, suspects), judge or judge_for(), Limits(**limits))


def repeated(repeat, run):
    """The records of one request, as a runner would make them if each run took a tenth of a second."""
    records = []
    while repeat.remaining(len(records), any(each.outcome != "clean" for each in records), len(records) / 10):
        records.append(run())
    return records


def answer(search, current, result):
    """`result` gives a position's outcome, or its record."""

    def run(position):
        found = result(position)
        found = record(str(position), found) if isinstance(found, str) else found
        wait = current.short_budgets.get(position)
        if wait and (found.measures.seconds or 0) > wait:
            return as_stopped_early(record(str(position), "inconclusive", cut_short="slow", timings=(wait,)), wait)
        return found

    for position, repeat in current.requests.items():
        search.trail.add(position, repeated(repeat, lambda position=position: run(position)))


def finish(search, result):
    for current in search.rounds():
        answer(search, current, result)
    return [(edge.good, edge.bad) for edge in search.result.edges]


def play(row, good=None, bad=None, judge=None, **limits):
    """The result of searching a row of ENDINGS."""
    search = search_of(range(len(row)), good, bad, judge, **limits)
    finish(search, lambda position: ending(row[position], str(position)))
    return search.result


def positions_run(search):
    return [position for position in range(len(search.trail.points)) if search.trail.has_run(position)]


def failing_every(*periods):
    """A result by which each position fails on every so many runs, and never if that is 0."""
    runs = Counter()

    def result(position):
        runs[position] += 1
        return "fatal" if periods[position] and runs[position] % periods[position] == 0 else "clean"

    return result
