# SHIM
from harness.axes.question import Question

__all__ = ["Question"]
