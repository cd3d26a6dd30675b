"""The command, run in the test's own process, for tests in which starting it would be most of the time."""

import io
import os
import subprocess
from contextlib import chdir, redirect_stderr, redirect_stdout
from unittest.mock import patch

from harness.cli.main import main


def run_in_process(project, *words, status=0):
    """As `Project.run`. A bisection confirms its pair with the fewest runs, and does not go on for a second more."""
    with (
        chdir(project.folder),
        patch.dict(os.environ, project.env, clear=True),
        patch("harness.search.narrow.SAMPLE_SECONDS", 0),
        redirect_stdout(io.StringIO()) as stdout,
        redirect_stderr(io.StringIO()) as stderr,
    ):
        found = main([str(word) for word in words])
    shown = stdout.getvalue() + stderr.getvalue()
    assert found == status, f"{words}\n{shown}"
    assert "harness/cli" not in stderr.getvalue() and "fault in the harness" not in shown, shown
    return subprocess.CompletedProcess(words, found, stdout.getvalue(), stderr.getvalue())
