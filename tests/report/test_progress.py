import io

from rich.console import Console

from harness.report.progress import Board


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
