# SHIM
from harness.axes.locks import is_asked


class Locks:
    answers = staticmethod(is_asked)
