"""The steps of `matrix`, `check` and `bisect` for a suite of tests."""
