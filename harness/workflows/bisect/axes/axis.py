# SHIM
from harness.axes.axis import Axis

__all__ = ["Axis"]
