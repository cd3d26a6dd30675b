# SHIM: this whole package. Use harness.judge.
from harness.judge import Judge as Criterion
from harness.judge import baseline_among
from harness.judge import judge_for as asked
from harness.judge import known_judge as known

__all__ = ["Criterion", "asked", "baseline_among", "known"]
