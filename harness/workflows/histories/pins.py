# SHIM
from harness.history.pins import Pinned as Pinned
from harness.history.pins import Pins as Pins
from harness.history.pins import of_fork as of_fork
from harness.history.pins import range_of as range_of
from harness.history.pins import subject_of as subject_of
from harness.history.pins import unsettled as unsettled
from harness.history.pins import why as why
