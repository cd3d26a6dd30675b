"""A folder in which the real command is run, as a user would run it."""

import io
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from unittest.mock import patch

import psutil
import pytest

from harness.cli.main import main
from harness.environments.interpreters import Interpreters
from harness.environments.uv_tool import Uv
from harness.model.settings import Locations

ROOT = Path(__file__).parents[2]
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
COMMAND = [sys.executable, "-m", "harness"]
INSTALLING = ("matrix", "bisect", "triage", "reduce", "check")


class Project:
    """Isolated from the machine's uv and pip settings, and from any index but those a test sets up."""

    def __init__(self, folder):
        self.folder, self.wheels = folder, folder / "wheels"
        self.wheels.mkdir(parents=True)
        (folder / "tmp").mkdir()
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("UV_", "PIP_", "PYTHON", "FORCE_COLOR"))}
        self.env = kept | {
            "REPRO_MATRIX_CACHE_DIR": str(folder / "cache"),
            "TMPDIR": str(folder / "tmp"),
            "PIP_CONFIG_FILE": os.devnull,
            "UV_NO_CONFIG": "1",
            "UV_PYTHON_DOWNLOADS": "never",
            "UV_HTTP_RETRIES": "1",
            "UV_HTTP_TIMEOUT": "10",
            "CONDA_CHANNEL_ALIAS": (folder / "channels").as_uri(),
        }
        self.sources = ["--no-index", "--find-links", str(self.wheels)]
        self.write("bug.py", "import toy\ntoy.run()\n")

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def use(self, index):
        self.sources = []
        self.env["UV_DEFAULT_INDEX"] = f"{index.url}/simple"

    def start(self, *words, command=COMMAND, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([*command, *map(str, words)], cwd=self.folder, env=self.env, **pipes | options)

    def run(self, *words, status=0, **options):
        """In this process, since starting the harness is half of a small command's time.

        It gets a process of its own if there are `options` for that. uv and the repros always have theirs.
        """
        done = self._run_apart(words, options) if options else self._run_here(words)
        shown = done.stdout + done.stderr
        assert status is None or done.returncode == status, f"{words}\n{shown}"
        assert "harness/cli" not in done.stderr and "fault in the harness" not in shown, shown
        return done

    def _run_here(self, words):
        """A bisection confirms its pair with the fewest runs, and does not go on for a second more."""
        self._tell_of_python(words)
        with (
            chdir(self.folder),
            patch.dict(os.environ, self.env, clear=True),
            patch.object(tempfile, "tempdir", self.env.get("TMPDIR")),
            patch("gc.freeze"),
            patch("harness.search.narrow.SAMPLE_SECONDS", 0),
            redirect_stdout(io.StringIO()) as stdout,
            redirect_stderr(io.StringIO()) as stderr,
        ):
            try:
                status = main(list(map(str, words)))
            except SystemExit as early:  # after --help
                status = early.code
        return subprocess.CompletedProcess(words, status, stdout.getvalue(), stderr.getvalue())

    def _tell_of_python(self, words):
        """A new cache would ask the same Python the same questions in every test. A command run apart still does."""
        folder = self.folder / "cache"
        if words and words[0] in INSTALLING and not folder.exists():
            for name, content in _answers_of_python().items():
                self.write(folder / name, content)

    def _run_apart(self, words, options):
        with self.start(*words, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=400)
            finally:
                process.kill()
        return subprocess.CompletedProcess(words, process.returncode, stdout, stderr)

    def json(self, *words, **options):
        return json.loads(self.run(*words, "--json", **options).stdout)

    def matrix_words(self, *words, build="toy"):
        usual = {"--repro": "bug.py", "--python": PYTHON, "--build": build, "--stacks": "never"}
        return ["matrix", *_unless_given(usual, words), *self.sources, *words]

    def matrix(self, *words, build="toy", **options):
        return self.json(*self.matrix_words(*words, build=build), **options)["cells"]

    def bisect_words(self, *words):
        usual = {"--repro": "bug.py", "--python": PYTHON, "--package": "toy", "--stacks": "never"}
        return ["bisect", *_unless_given(usual, words), *self.sources, *words]

    def bisect(self, *words, **options):
        return self.json(*self.bisect_words(*words), **options)

    def stored_text(self):
        files = [*self.folder.glob("results/*"), *self.folder.glob("reports/*")]
        return "\n".join(path.read_text() for path in files)

    def processes(self):
        """Those that run in this folder or name it."""
        found = []
        for process in psutil.process_iter(["cmdline", "cwd", "status"]):
            places = [process.info["cwd"] or "", *(process.info["cmdline"] or [])]
            if process.info["status"] != "zombie" and any(f"{self.folder}/" in f"{place}/" for place in places):
                found.append(process)
        return found


@cache
def _answers_of_python():
    """The files in which a cache keeps what the harness and uv have learnt of the tests' Python."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        python = Interpreters.at_hand(folder).find(PYTHON).base
        assert Uv(folder, Locations())("python", "find", "--no-project", python).status == 0
        files = [*folder.glob("interpreters/*"), *folder.glob("uv/interpreter-*/**/*.msgpack")]
        return {path.relative_to(folder): path.read_bytes() for path in files}


def _unless_given(usual, words):
    return [word for option, value in usual.items() if option not in words for word in (option, value)]


def with_tmpfs(folder, size, before="true", after="true"):
    """The command, in a mount namespace of its own in which `folder` is a small new filesystem."""
    folder.mkdir()
    shell = ["unshare", "--mount", *["--map-root-user"] * (os.geteuid() != 0), "sh", "-c"]
    mount = f'mount -t tmpfs -o size={size} none "$0"'
    if subprocess.run([*shell, mount, folder], capture_output=True).returncode:
        pytest.skip("cannot mount a small filesystem here")
    return [*shell, f'{mount} && {before} && "$@"; status=$?; {after}; exit $status', folder, *COMMAND]


def outcomes(cells):
    return [cell["outcome"] for cell in cells]


def pairs(answer):
    return [(change["good"], change["bad"]) for change in answer["changes"]]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
