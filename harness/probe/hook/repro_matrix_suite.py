"""A pytest plugin that runs chosen tests of a suite, and keeps a journal of them. Runs on the Python under test.

It reads a `Selection` from `selection.json` beside this file, and writes `journal` there: a JSON list a line, each
before the step that could end the process. probe/journal.py reads it. repro_matrix_pytest.py takes both off the path.
"""

import json
import os
import re
import sys

import pytest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HERE, START, PID = os.path.dirname(__file__), os.getcwd(), os.getpid()
KEPT_CHARACTERS = 20_000
# pytest fails these for having passed.
UNEXPECTED_PASSES = ("[XPASS(strict)]", "Unexpected success", "Failed: Unexpected success")

with open(os.path.join(HERE, "selection.json"), encoding="utf-8") as _file:
    SELECTION = json.load(_file)
FILES = {item.partition("::")[0] for item in SELECTION["items"] or ()}

_journal = os.open(os.path.join(HERE, "journal"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
_write, _dumps, _getpid = os.write, json.dumps, os.getpid  # a test may patch the modules
_ids: "dict[int, str]" = {}
_reports: "list[Any]" = []
_users: "dict[str, list[str]]" = {}  # of each fixture, since it was last set up


def _note(*entry: object) -> None:
    if _getpid() == PID:  # a child that a test has forked may go on into pytest
        _write(_journal, (_dumps(entry) + "\n").encode())


def _holds(outer: str, inner: str) -> bool:
    return outer in (inner, ".") or inner.startswith(outer + "/")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: "Any") -> None:
    """Whatever the suite's settings say, every test runs, and in this process."""
    config.option.maxfail = 0
    config.option.continue_on_collection_errors = True
    config.option.dist, config.option.tx = "no", []  # of pytest-xdist


def pytest_ignore_collect(collection_path: "Any") -> "bool | None":
    path = os.path.relpath(collection_path, START)
    if path in SELECTION["left_out"]:
        return True
    if SELECTION["items"] is None or path in FILES or collection_path.name == "__init__.py":
        return None
    return None if any(_holds(path, file) or _holds(file, path) for file in FILES) else True


def pytest_collectstart(collector: "Any") -> None:
    if "::" not in collector.nodeid:
        _note("collecting", collector.nodeid, isinstance(collector, pytest.File))


def pytest_collectreport(report: "Any") -> None:
    if not report.passed:
        _note("uncollected", report.nodeid, _ending([report]))


def pytest_itemcollected(item: "Any") -> None:
    """A parameter may spell out a folder of this run, or an address, and the id must be the same in the next."""
    name = item.nodeid.replace(START + os.sep, "").replace(sys.prefix, "<env>")
    _ids[id(item)] = re.sub(r" at 0x[0-9a-f]+", "", name)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_collection_modifyitems(items: "list[Any]") -> "Any":
    """Tests of one id are numbered before any other plugin shuffles them, and chosen after."""
    seen: dict[str, int] = {}
    for item in items:
        name = _ids[id(item)]
        seen[name] = seen.get(name, 0) + 1
        if seen[name] > 1:
            _ids[id(item)] = f"{name}#{seen[name]}"
    yield
    by_id = {_ids.setdefault(id(item), item.nodeid): item for item in items}
    if SELECTION["items"] is not None:
        items[:] = [by_id[name] for name in SELECTION["items"] if name in by_id]
    _note("collected", [_ids[id(item)] for item in items])


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_protocol(item: "Any") -> "Any":
    _reports.clear()
    _note("started", _ids[id(item)])
    outcome = yield
    if not outcome.excinfo:  # else it has ended the session, as with pytest.exit()
        _note("ended", _ending(_reports))


@pytest.hookimpl(tryfirst=True)
def pytest_fixture_setup(fixturedef: "Any") -> None:
    _users[fixturedef.argname] = []


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: "Any", call: "Any") -> "Any":
    """A fixture that tests share is torn down behind the last test of its scope, which may not even have used it."""
    report = (yield).get_result()
    if call.when != "teardown":
        return
    for name in getattr(item, "fixturenames", ()):
        _users.setdefault(name, []).append(_ids[id(item)])
    frames = (entry.frame.f_locals.get("self") for entry in call.excinfo.traceback) if call.excinfo else ()
    fixtures = [each for each in frames if type(each).__name__ == "FixtureDef"]
    if report.failed and fixtures and fixtures[-1].scope != "function":
        report.repro_matrix_users = _users.get(fixtures[-1].argname)


def pytest_runtest_logreport(report: "Any") -> None:
    if users := getattr(report, "repro_matrix_users", None):
        _note("torn down", users, _ending([report]))
    else:
        _reports.append(report)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown() -> None:
    _note("teardown")


def _ending(reports: "list[Any]") -> "dict[str, object]":
    """A test's first failure, or else why it was skipped. To fail as `xfail` expects is still to fail."""
    seconds = round(sum(getattr(report, "duration", 0) for report in reports), 4)
    for report in sorted(reports, key=lambda report: not report.failed):
        if report.passed or report.outcome == "rerun" or (report.skipped and hasattr(report, "context")):
            continue  # the last is a subtest
        text, is_xfail = report.longreprtext, hasattr(report, "wasxfail")
        if text.startswith(UNEXPECTED_PASSES):
            continue
        if why := sys.modules["repro_matrix_pytest"].why_uncalled(report):  # which pytest loads after this plugin
            return {"skipped": why}
        if report.skipped and not is_xfail:
            why = report.longrepr[2] if isinstance(report.longrepr, tuple) else text
            return {"skipped": re.sub("^Skipped", "skipped", why)}
        has_no_failure = is_xfail and (text in report.wasxfail or re.search(r"(?m)^[\w.]*XFailed\b", text))
        if has_no_failure:  # it was not run, or called pytest.xfail()
            return {"skipped": f"xfail: {report.wasxfail}"}
        return {
            "failure": text if len(text) < 2 * KEPT_CHARACTERS else _cut(text),
            "stdout": report.capstdout[-KEPT_CHARACTERS:],
            "stderr": report.capstderr[-KEPT_CHARACTERS:],
            "xfail": is_xfail,
            "teardown": report.when == "teardown",
            "seconds": seconds,
        }
    return {"seconds": seconds} if reports else {"skipped": "a plugin did not run it"}


def _cut(text: str) -> str:
    """Around its last frame, which the exception follows."""
    last = max(0, text.rfind('\n  File "'))
    return text[max(0, last - KEPT_CHARACTERS) : last + KEPT_CHARACTERS]


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session: "Any") -> None:
    """Failed tests are in the journal, so a failing status is left to mean that the process itself failed."""
    is_the_point = SELECTION["alone"] and "failure" in _ending(_reports)
    if session.exitstatus in (pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED) and not is_the_point:
        session.exitstatus = pytest.ExitCode.OK
