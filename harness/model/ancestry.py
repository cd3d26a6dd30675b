# SHIM
from harness.history.ancestry import Ancestry as Ancestry
