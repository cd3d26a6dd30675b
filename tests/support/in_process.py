"""A project whose commands run in the test's own process, which saves starting the harness anew for each."""

import os
import subprocess
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from unittest.mock import patch

from harness.cli.main import main
from tests.support.project import Project


class InProcessProject(Project):
    """uv and the repros are still real processes. `start` still gives a process of the harness."""

    def run(self, *words, status=0):
        stdout, stderr = StringIO(), StringIO()
        with (
            chdir(self.folder),
            patch.dict(os.environ, self.env, clear=True),
            patch.object(tempfile, "tempdir", self.env["TMPDIR"]),
            patch("gc.freeze"),
            redirect_stdout(stdout),
            redirect_stderr(stderr),
        ):
            code = main(list(map(str, words)))
        done = subprocess.CompletedProcess(words, code, stdout.getvalue(), stderr.getvalue())
        assert status is None or code == status, done.stdout + done.stderr
        assert "fault in the harness" not in done.stdout + done.stderr, done.stderr
        return done
