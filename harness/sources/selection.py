# SHIM
from harness.builds.selection import is_prerelease as is_prerelease
from harness.builds.selection import locate as locate
