"""Finds the builds at the edges of a bug. `run.bisect` is the way in."""
