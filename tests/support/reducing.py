"""Reductions in this process, with functions in place of the builds."""

import io
import os
import runpy
import sys
import tempfile
from contextlib import redirect_stdout, suppress
from types import SimpleNamespace
from unittest.mock import patch

from harness.reduce.candidate import Candidate
from harness.reduce.plan import Tools, reduce_all
from harness.reduce.problem import Problem
from harness.reduce.python import values
from harness.reduce.subject import File


class Oracle:
    """Notes each text that it is asked about."""

    def __init__(self, shows, passes=lambda _: True):
        self._shows, self._passes = shows, passes
        self.bad, self.good = [], []

    def shows_bug(self, candidate):
        self.bad.append(candidate.files[candidate.entry])
        return bool(self._shows(candidate.files[candidate.entry]))

    def passes(self, candidate):
        self.good.append(candidate.files[candidate.entry])
        return bool(self._passes(candidate.files[candidate.entry]))


def problem_of(text, oracle, **options):
    problem = Problem(Candidate("f", {"f": text}), oracle, **options)
    return problem, File(problem, "f")


def reduced(text, oracle, language="text", **tools):
    problem, _ = problem_of(text, oracle)
    reduce_all(problem, Tools(language, **tools))
    return problem.best.files["f"]


class Crash(BaseException):
    pass


def execute(text, is_fatal, **modules):
    """How a script ends, where `lib.call` crashes on the arguments that `is_fatal` picks."""

    def call(*arguments, **keywords):
        if is_fatal(*arguments, **keywords):
            raise Crash
        return 7

    with patch.dict(sys.modules, lib=SimpleNamespace(call=call), **modules), redirect_stdout(io.StringIO()):
        try:
            exec(compile(text, "f.py", "exec", dont_inherit=True), {"__name__": "__main__"})
        except Crash:
            return "crash"
        except (Exception, SystemExit):
            return "error"
    return "clean"


def reduced_script(text, is_fatal):
    """The result, and the oracle that was asked."""

    def watch(candidate):
        with tempfile.NamedTemporaryFile("r") as notes, patch.dict(os.environ, REPRO_MATRIX_TRACE=notes.name):
            tracer = runpy.run_path(values.__file__.replace("values", "tracer"))
            execute(candidate.files["f"], is_fatal, **{values.TRACER: SimpleNamespace(**tracer)})
            with suppress(OSError):
                os.close(tracer["_notes"])
            return notes.read()

    oracle = Oracle(
        lambda code: execute(code, is_fatal) == "crash", lambda code: execute(code, lambda *_, **__: False) == "clean"
    )
    return reduced(text, oracle, "python", watch=watch), oracle
