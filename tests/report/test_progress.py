import io

from rich.console import Console

from harness.report import progress
from tests.support.project import eventually


def test_a_log_names_what_is_running(monkeypatch):
    monkeypatch.setattr(progress, "LOG_SECONDS", 0.01)
    board = progress.Board(Console(file=(log := io.StringIO())))
    with board.showing(2), board.under_way("bug on toy 1.0"):
        eventually(lambda: "0/2 done. Now: bug on toy 1.0" in log.getvalue())
    assert "Now" not in board.line().plain
