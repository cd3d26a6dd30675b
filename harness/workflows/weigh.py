# SHIM: this whole file. Use harness.workflows.comparisons.
from harness.workflows.comparisons import Measured, is_compared, settle, with_limits
from harness.workflows.comparisons import judges_of as criteria_of

__all__ = ["Measured", "criteria_of", "is_compared", "settle", "with_limits"]
