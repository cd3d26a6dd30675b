# SHIM
from harness.analysis.groups import grouped
from harness.analysis.overview import Overview, Topic
from harness.analysis.overview import Workaround as Remedy

__all__ = ["Overview", "Remedy", "Topic", "grouped"]
