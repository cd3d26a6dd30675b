"""The old name of a candidate."""

from harness.reduce.candidate import Candidate

Draft = Candidate  # SHIM
