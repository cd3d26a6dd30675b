# SHIM
from harness.history.refs import installed_commit as installed_commit
