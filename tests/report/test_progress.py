import io
import re

from rich.console import Console

from harness.report.progress import Board
from harness.system.waits import waiting_for


def shown(*, terminal):
    board = Board(Console(file=(output := io.StringIO()), force_terminal=terminal))
    with board.under_way("bug on toy 1.0"), board.showing(2):
        pass
    assert "Now" not in board.line().plain
    return output.getvalue()


def test_a_terminal_names_what_is_running_and_a_log_does_not(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    assert "0/2 done. Now: bug on toy 1.0" in shown(terminal=True)
    assert shown(terminal=False) == ""


def test_a_wait_is_said_in_the_same_words_on_the_live_line_and_in_a_log():
    board = Board(Console(file=(log := io.StringIO()), soft_wrap=True))
    with board.under_way("bug on toy 1.0"), waiting_for("another install of \x1b[2Jbig") as wait:
        board.log_waits()
        assert "big" not in board.line().plain + log.getvalue()
        wait.since -= 7
        board.log_waits()
        board.log_waits()
        (line,) = [line for line in board.line().plain.splitlines() if "big" in line]
    assert re.fullmatch(r"Waiting for another install of [^\x1b]*big \(\d+ s\): bug on toy 1.0", line)
    assert log.getvalue().count("big (") == 1 and "\x1b" not in log.getvalue()


def test_a_terminal_is_told_of_a_long_wait_when_it_has_no_live_line(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    board = Board(Console(file=(output := io.StringIO()), force_terminal=True))
    with waiting_for("the cache") as wait:
        wait.since -= 7
        board.log_waits()
    assert "Waiting for the cache (" in output.getvalue()
