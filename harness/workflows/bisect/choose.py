# SHIM
from harness.axes.registry import choose_axis

__all__ = ["choose_axis"]
