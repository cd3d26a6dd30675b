# SHIM
from harness.analysis.advice import _other_pins as other_pins

__all__ = ["other_pins"]
