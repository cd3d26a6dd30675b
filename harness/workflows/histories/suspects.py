# SHIM
from harness.history.suspects import Lineup as Lineup
from harness.history.suspects import line_up as line_up
