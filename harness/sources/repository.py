# SHIM
from harness.history.repository import Repository as Repository
