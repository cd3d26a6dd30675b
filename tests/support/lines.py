"""Searches over lines that are only numbers."""

from harness.search import criteria
from harness.search.bisection import Search
from harness.search.narrow import Limits
from harness.search.trail import Point
from tests.support.records import record


def search_of(numbers, good=None, bad=None, criterion=None, **limits):
    points = [Point(str(number), f"number {number}") for number in numbers]
    return Search(points, criterion or criteria.asked(), good, bad, Limits(**limits))


def answer(search, current, result):
    """`result` gives a position's outcome, or its record."""
    for position, repeat in current.requests.items():
        results = [result(position) for _ in range(repeat.least)]
        search.trail.add(position, [record(str(position), r) if isinstance(r, str) else r for r in results])


def finish(search, result):
    for current in search.rounds():
        answer(search, current, result)
    return [(edge.good, edge.bad) for edge in search.edges]
