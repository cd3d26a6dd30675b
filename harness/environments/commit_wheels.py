# SHIM
from harness.builds.commits import CommitWheels as CommitWheels
