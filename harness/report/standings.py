# SHIM
from harness.analysis.standings import Standing, windows_of

__all__ = ["Standing", "windows_of"]
