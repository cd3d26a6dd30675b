"""Frozen values that the other packages exchange. Imports nothing else of ours."""
