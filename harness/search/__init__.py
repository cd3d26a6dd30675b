"""Finds where a bug begins and ends on a line of positions. Pure: it asks for runs, and is told their records.

Read bisection.py first. It is the whole search, in the order of its steps, and each step has a file:

    ends.py      checks the two ends, or hunts for a bad one and for a baseline
    narrow.py    closes in on each edge, and confirms it
      walk.py, halving.py    which position to run next, from the tallies alone
      drift.py               whether a failure that differs is still the bug
      ordering.py            backports, and positions whose order is not known
      refusals.py, spins.py  which runs can be spared, and which cut short

line.py and positions.py have the values that they share, and trail.py keeps all that has been measured.
"""
