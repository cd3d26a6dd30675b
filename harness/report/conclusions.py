# SHIM
from harness.analysis.findings import Finding

__all__ = ["Finding"]
