# SHIM
from harness.builds.cells import TODAY as TODAY
from harness.builds.cells import Cells as Cells
