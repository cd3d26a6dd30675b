# SHIM
from harness.history.origins import Origin as Origin
from harness.history.origins import symbols_between as symbols_between
