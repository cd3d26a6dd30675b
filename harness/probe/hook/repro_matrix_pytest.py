"""A pytest plugin that notes what became of each test. Runs on the Python under test.

What pytest prints depends on the user's options, and its exit status is 0 even if every test was skipped. The notes go
in the file `tests` beside this one, a word a line. Once loaded, it takes itself off the path and out of the variables.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HERE = os.path.dirname(__file__)
# pytest's words for a test that it could not call, for want of a plugin or of a conftest.py.
CANNOT_CALL = ("fixture '", "async def function")


def _note(word: str) -> None:
    with open(os.path.join(HERE, "tests"), "a", encoding="utf-8") as notes:
        notes.write(word + "\n")


def pytest_configure(config: "Any") -> None:
    config.option.color = "no"  # tracebacks are read from its output


def pytest_collectreport(report: "Any") -> None:
    if not report.passed:
        _note(report.outcome)


def pytest_runtest_logreport(report: "Any") -> None:
    if why_uncalled(report):
        _note("uncalled")
    elif report.when == "call" or not report.passed:
        _note(report.outcome)


def why_uncalled(report: "Any") -> str:
    failure = report.longrepr if report.failed else ""
    complaint = str(getattr(failure, "errorstring", failure)).replace("Failed: ", "")
    return complaint.partition("\n")[0] if complaint.startswith(CANNOT_CALL) else ""


def _step_aside() -> None:
    sys.path[:] = [entry for entry in sys.path if entry != HERE]
    ours = (HERE, __name__, "repro_matrix_suite", "")
    for name, separator in (("PYTHONPATH", os.pathsep), ("PYTEST_PLUGINS", ",")):
        others = [entry for entry in os.environ.pop(name, "").split(separator) if entry not in ours]
        if others:
            os.environ[name] = separator.join(others)


_note("started")
_step_aside()
