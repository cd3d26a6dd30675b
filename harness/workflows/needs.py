# SHIM
from harness.builds.needs import stand_in_notes as stand_in_notes
