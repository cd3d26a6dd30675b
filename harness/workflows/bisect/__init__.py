"""Finds the edges of a bug along an axis. `run.bisect` is the way in."""
