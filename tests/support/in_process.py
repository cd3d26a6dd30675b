"""The command, run in the test's own process, for tests in which starting it would be most of the time."""

import io
import os
import subprocess
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from unittest.mock import patch

from harness.cli.main import main
from tests.support.project import Project


def run_in_process(project, *words, status=0):
    """As `Project.run`. A bisection confirms its pair with the fewest runs, and does not go on for a second more."""
    with (
        chdir(project.folder),
        patch.dict(os.environ, project.env, clear=True),
        patch.object(tempfile, "tempdir", project.env.get("TMPDIR")),
        patch("gc.freeze"),
        patch("harness.search.narrow.SAMPLE_SECONDS", 0),
        redirect_stdout(io.StringIO()) as stdout,
        redirect_stderr(io.StringIO()) as stderr,
    ):
        found = main([str(word) for word in words])
    shown = stdout.getvalue() + stderr.getvalue()
    assert status is None or found == status, f"{words}\n{shown}"
    assert "harness/cli" not in stderr.getvalue() and "fault in the harness" not in shown, shown
    return subprocess.CompletedProcess(words, found, stdout.getvalue(), stderr.getvalue())


class InProcessProject(Project):
    """One whose `run` is in this process. uv and the repros are still real processes, and so is what `start` gives."""

    def run(self, *words, status=0):
        return run_in_process(self, *words, status=status)
