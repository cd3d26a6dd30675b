"""The one answer to "does this record show the bug?". Pure.

    judge = judge_for(match, repro.judging)      # the bug as the user's options describe it
    judge = known_judge(repro)                   # the bug as the repro's header describes it
    judge.rule(record).meaning                   # "good", "bad" or "skipped"

judge.py has the judge, criteria/ the ways to tell a bug that exits 0, and failures.py the ways to compare two failures.
repeats.py runs a cell again until the judge is sure. sameness.py is the stricter test for an edited repro.
hangs.py says how long to wait for a run that may never end. comparisons.py gives a matrix's cells their baselines.
"""

from harness.judge.judge import Judge, baseline_among, judge_for, known_judge
from harness.judge.ruling import Meaning, Ruling

__all__ = ["Judge", "Meaning", "Ruling", "baseline_among", "judge_for", "known_judge"]
