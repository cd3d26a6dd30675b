# SHIM
from harness.analysis.known.terms import api_names

__all__ = ["api_names"]
