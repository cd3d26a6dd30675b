# SHIM
from harness.history.clues import clues_of as clues_of
