# SHIM
from harness.axes.pythons import is_asked


class Pythons:
    answers = staticmethod(is_asked)
