"""Signals, rival runs and full disks."""

import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time

import pytest

from harness.cli.main import COMMANDS, main
from tests.support.project import COMMAND, ROOT, eventually, outcomes, with_tmpfs
from tests.support.wheels import ABORT, CLEAN, RAISE, SEGFAULT, make_history, make_wheel

BODIES, EXPECTED = [CLEAN, ABORT, RAISE, SEGFAULT], ["clean", "fatal", "error", "segfault"]
SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]


@pytest.fixture(scope="module")
def nox():
    command = [sys.executable, "-m", "nox", "-f", str(ROOT / "noxfile.py"), "-s"]
    subprocess.run([*command, "cache", "--", "--help"], check=True, capture_output=True)  # installs the harness
    return command


def stop(project, process, number):
    process.send_signal(number)
    _, stderr = process.communicate(timeout=60)
    assert "Traceback" not in stderr
    eventually(lambda: not project.processes())
    return stderr


@pytest.mark.parametrize("number", SIGNALS)
@pytest.mark.parametrize("moment", ["install", "run"])
@pytest.mark.parametrize("through", ["harness", pytest.param("nox", marks=pytest.mark.index)])
def test_a_signal_leaves_no_process_and_the_next_run_finishes(request, project, index, number, moment, through):
    started, gate = project.folder / "started", project.folder / "gate"
    linger = f"""
import os, time
if not os.path.exists({str(gate)!r}):
    os.fork() and open({str(started)!r}, "w")
    os.fork() or os.setsid()
    time.sleep(600)
"""
    make_history(project.wheels, [ABORT, linger])
    project.matrix(build="toy==1.0")
    index.faults["file"] = "stall" if moment == "install" else None
    words = project.matrix_words()
    if through == "nox":
        process = project.start(words[0], "--", *words[1:], command=request.getfixturevalue("nox"))
    else:
        process = project.start(*words)
    eventually(index.stalling.is_set if moment == "install" else started.exists)
    stderr = stop(project, process, number)
    assert process.returncode == (-number if number == signal.SIGKILL else 128 + number)
    assert ("run the command again" in stderr) == (number != signal.SIGKILL)
    assert not list(project.folder.glob("tmp/repro-matrix-*"))
    gate.touch()
    index.faults.clear()
    assert [(cell["outcome"], cell["cached"]) for cell in project.matrix()] == [("fatal", True), ("clean", False)]


@pytest.mark.index
def test_nox_keeps_the_exit_status_and_the_users_folder(project, nox):
    project.write("case.py", ABORT)
    assert project.run("probe", "--", "case.py", "--match", "other", "--stacks", "never", command=nox, status=125)


@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_during_a_write_loses_nothing(project, number):
    """The harness signals itself when half of its third record is on disk, and writes no more."""
    make_history(project.wheels, BODIES)
    half_write = f"""
import os, time
from harness.cli.main import run
from harness.model.records import Record
from harness.store import results

append = results.Results._append
def interrupted(self, entry):
    if isinstance(entry, Record) and len(self.records) == 2:
        with open(self.folder / (self.run + ".jsonl"), "a") as file:
            file.write(results.encode(entry)[:300])
        os.kill(os.getpid(), {int(number)})
        time.sleep(600)
    append(self, entry)
results.Results._append = interrupted
run()
"""
    assert project.run(*project.matrix_words(), command=[sys.executable, "-c", half_write], status=None).returncode
    eventually(lambda: not project.processes())
    resumed = project.run(*project.matrix_words())
    assert "passed over a damaged or cut-off line" in resumed.stderr
    assert "2 to run, 2 cached" in resumed.stderr
    assert outcomes(project.matrix()) == EXPECTED


KILLS, HALVES = 16, 2


@pytest.mark.parametrize("seed", range(HALVES))
def test_kills_at_random_moments_always_end_in_the_undisturbed_table(project, seed):
    """Each run starts from nothing. Its time is cut into equal slices, and each slice gets one kill at random in it.

    Kills drawn from the whole run would bunch, and it would take three times as many to leave no slice out.
    """
    make_history(project.wheels, BODIES)
    table = project.folder / "reports/compatibility.md"
    started = time.monotonic()
    assert outcomes(project.matrix(command=COMMAND)) == EXPECTED  # a process, like those that will be killed
    duration, undisturbed = time.monotonic() - started, table.read_text()
    rng = random.Random(seed)
    slices = list(range(seed, KILLS, HALVES))
    while slices:
        for name in ("cache", "results", "reports"):
            shutil.rmtree(project.folder / name)
        process = project.start(*project.matrix_words())
        share = (slices[0] + rng.random()) / KILLS
        time.sleep((0.15 + 0.85 * share) * duration)  # before that, it is still importing
        if process.poll() is None:
            slices.pop(0)
        else:
            duration *= 0.8
        stop(project, process, rng.choice([*SIGNALS[1:], signal.SIGKILL]))
        project.matrix()
        assert table.read_text() == undisturbed


def test_two_runs_at_once_share_a_cache_and_results(project):
    make_history(project.wheels, BODIES * 2)
    runs = [project.start(*project.matrix_words()) for _ in range(2)]
    shown = [run.communicate(timeout=200)[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0]
    assert shown[0] == shown[1]
    cells = project.matrix()
    assert outcomes(cells) == EXPECTED * 2 and all(cell["cached"] for cell in cells)
    assert len(list(project.folder.glob("cache/envs/*"))) == 8


def on_small_disk(folder, size, keep):
    return with_tmpfs(folder, size, after=f'cp -a "$0" "{keep}"')


def keep_what_was_written(folder, keep):
    folder.rmdir()
    keep.rename(folder)


def test_a_full_results_disk_keeps_what_was_measured(project):
    make_history(project.wheels, BODIES * 2)
    results, keep = project.folder / "results", project.folder / "keep"
    shown = project.run(*project.matrix_words(), command=on_small_disk(results, "8k", keep), status=1)
    assert "No space left on device. What was measured before is kept" in shown.stderr
    assert not project.processes()
    keep_what_was_written(results, keep)
    cells = project.matrix()
    assert outcomes(cells) == EXPECTED * 2
    assert {cell["cached"] for cell in cells} == {True, False}


@pytest.mark.parametrize("size", ["4m", "27m"], ids=["foreseen", "while installing"])
def test_a_full_cache_disk_is_inconclusive(project, index, size):
    wheel = make_wheel(project.wheels, "1.0", ABORT, files={"toy/big": bytes(40_000_000)})
    assert wheel.stat().st_size < 1_000_000
    cache, keep = project.folder / "cache", project.folder / "keep"
    (cell,) = project.matrix(command=on_small_disk(cache, size, keep), status=1)
    assert cell["outcome"] == "inconclusive"
    assert "disk is full" in cell["reason"] or "No space left" in cell["reason"]
    keep_what_was_written(cache, keep)
    assert outcomes(project.matrix()) == ["fatal"]


@pytest.mark.parametrize("words", [["cache"], ["cache", "--json"], ["--help"]])
def test_a_closed_stdout_ends_it_quietly(project, words):
    reader, writer = os.pipe()
    os.close(reader)
    process = project.start(*words, stdout=writer)
    os.close(writer)
    assert "Error" not in process.communicate(timeout=60)[1]
    assert process.returncode == 141


@pytest.mark.parametrize("command", COMMANDS)
def test_help_ends_with_examples(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert capsys.readouterr().out.partition("examples:")[2].startswith(f"\n  repro-matrix {command}")


def test_help_leads_with_the_four_main_commands_and_groups_the_rest(capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    groups = re.findall(r"^\w.*:\n((?:  \w.*\n)+)", capsys.readouterr().out, re.MULTILINE)
    names = [[line.split()[0] for line in group.splitlines()] for group in groups]
    assert names[0] == ["triage", "matrix", "bisect", "report"] and len(names) > 2
    assert [name for group in names for name in group] == list(COMMANDS)


def test_nox_lists_the_commands_as_help_does():
    listing = [sys.executable, "-m", "nox", "-f", ROOT / "noxfile.py", "--list"]
    shown = subprocess.run(listing, check=True, capture_output=True, text=True).stdout
    listed = re.findall(r"^- (\w+) -> (.*)\.$", shown.lower(), re.MULTILINE)[: len(COMMANDS)]
    assert listed == [(name, summary.lower()) for name, summary in COMMANDS.items()]


@pytest.mark.parametrize(
    ("words", "message"),
    [([], "required: COMMAND"), (["bisetc"], "Nearest: bisect"), (["--json", "cache"], "the command comes first")],
)
def test_a_missing_or_misplaced_command_is_bad_input(words, message, capsys):
    assert main(words) == 2
    assert message in capsys.readouterr().err


def test_a_matrix_and_a_bisection_start_without_the_slow_imports():
    code = "import sys, harness.cli.matrix, harness.cli.bisect; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.split()
    assert "harness.runner.measurer" in loaded
    assert not {"numpy", "pandas", "ruamel.yaml", "requests", "jinja2", "harness.reduce"}.intersection(loaded)
