# SHIM
from harness.search.positions import coarse_to_fine

__all__ = ["coarse_to_fine"]
