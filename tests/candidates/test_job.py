"""Whole reductions in this process, of scripts that write and delete. Every path lies in the test's own folder.

The two builds are this interpreter, with a folder on its path that holds a module `toy`.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import count
from math import inf
from types import SimpleNamespace

import pytest

from harness.candidates import tester
from harness.candidates.cells import candidate_of
from harness.candidates.earlier_runs import Made
from harness.candidates.job import Job
from harness.candidates.original import Original, study
from harness.candidates.output import Output
from harness.candidates.progress import Progress
from harness.candidates.reduction import Reduction
from harness.candidates.runs import Runs
from harness.config.repro import load_repro, read_repro
from harness.environments.existing import Existing
from harness.judge import judge_for
from harness.judge.sameness import SameBug
from harness.model.builds import Build
from harness.model.confinement import Confinement
from harness.model.errors import Inconclusive, Interrupted
from harness.model.families import NO_FAMILY, Family
from harness.model.records import Record, Verdict
from harness.model.repros import Cell
from harness.model.settings import Options, Staging
from harness.runner.capacity import Capacity
from harness.runner.measurer import Measurer
from tests.support.records import changed

CLEAR = "def use(folder):\n    for path in folder.glob('*.txt'):\n        path.unlink()\n"
REMOVE = "import shutil\ndef use(folder):\n    shutil.rmtree(folder, ignore_errors=True)\n"
LOAD = "def use(path):\n    open(path).close()\n"


class Lab:
    def __init__(self, root):
        self.root, self.home = root, root / "home"
        (self.home / "out").mkdir(parents=True)
        (self.home / "thesis.txt").write_text("precious")

    def reduce(
        self,
        toy,
        text,
        name="bug.py",
        *,
        good=True,
        pin=None,
        runs_class=Runs,
        progress=None,
        seen=None,
        bug="os.abort()",
    ):
        """`toy` is the good build's module, and the bad one's aborts at the end of it. Returns the result."""
        for build, code in {"good": toy, "bad": f"import os\n{toy}    {bug}\n", "pin": pin or ""}.items():
            (self.root / build).mkdir(exist_ok=True)
            (self.root / build / "toy.py").write_text(code)
        (self.home / name).write_text(text)
        here = Existing(sys.executable, self.root / "cache", ())
        cell = here.cell(load_repro(self.home / name), NO_FAMILY, None)
        bad, passing, pinned = (
            replace(cell, env={"PYTHONPATH": str(self.root / build)}) for build in ("bad", "good", "pin")
        )
        measurer = Measurer.within(here, Options(stacks="never"), Capacity(2, 10**10))
        with runs_class(measurer, Confinement(peers=None, sees_reads=True), progress and progress.runs) as runs:
            original = Original(
                bad, passing if good else None, judge_for(), (self.home,), seen=seen, pin=pin and pinned
            )
            output = Output(self.home / f"small_{name}", "input")
            job = Job(study(runs, original), bad, output, {}, 2 if good else 1, inf, print)
            return job.run(progress, progress and progress.candidate(candidate_of(bad)))

    def by_hand(self, result, build):
        env = {"PYTHONPATH": str(self.root / build), "PATH": f"{os.path.dirname(sys.executable)}:{os.defpath}"}
        program = "bash" if result.file.suffix == ".sh" else sys.executable
        return subprocess.run([program, result.file], cwd=self.home, env=env | {"HOME": str(self.home)}).returncode


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


@pytest.mark.parametrize(
    ("toy", "base"),
    [
        (REMOVE, "Path('HOME')"),
        (CLEAR, "Path('HOME')"),
        (CLEAR, "Path(__file__).parent"),
        (CLEAR, "Path()"),
        (CLEAR, "Path.home()"),
    ],
    ids=["a tree", "a fixed folder", "the script's folder", "the current folder", "home"],
)
def test_neither_a_candidate_nor_the_result_deletes_one_folder_up(lab, toy, base):
    base = base.replace("HOME", str(lab.home))
    script = f"from pathlib import Path\nimport toy\nspare = 1\nbase = {base}\nout = base / 'out'\ntoy.use(out)\n"
    result = lab.reduce(toy, script)
    assert (lab.home / "out").exists() and "spare" not in result.file.read_text()
    assert lab.by_hand(result, "good") == 0 and (lab.home / "thesis.txt").read_text() == "precious"


def test_a_shell_script_keeps_the_cd_that_its_rm_depends_on(lab):
    (lab.root / "main.py").write_text("import toy\ntoy.use()\n")
    script = f"echo start\nmkdir -p build\ncd build\nrm -fv *.txt; {{ rm -f *.txt && python {lab.root}/main.py; }}\n"
    result = lab.reduce("def use():\n    pass\n", script, "bug.sh")
    assert "echo" not in result.file.read_text()
    assert lab.by_hand(result, "good") == 0 and (lab.home / "thesis.txt").exists()


@pytest.mark.parametrize("write", ["open(model, 'w')", "if not os.path.exists(model): open(model, 'w')"])
def test_the_result_writes_its_own_file_though_an_earlier_run_left_one(lab, write):
    (model := lab.home / "model").write_text("left over")
    result = lab.reduce(LOAD, f"import os, toy\nspare = 1\nmodel = {str(model)!r}\n{write}\ntoy.use(model)\n")
    assert model.read_text() == "left over" and "spare" not in result.file.read_text()
    model.unlink()
    assert lab.by_hand(result, "bad") == -signal.SIGABRT


def test_the_result_makes_its_own_folders_though_an_earlier_run_left_them(lab):
    (model := lab.home / "out/model").write_text("left over")
    script = f"import os, toy\nos.makedirs({str(model.parent)!r}, exist_ok=True)\nopen({str(model)!r}, 'w')\n"
    result = lab.reduce(LOAD, f"{script}toy.use({str(model)!r})\n")
    shutil.rmtree(model.parent)
    assert lab.by_hand(result, "bad") == -signal.SIGABRT


def test_the_result_still_clears_away_what_an_earlier_run_left(lab):
    out = str(lab.home / "out")
    script = f"import os, shutil, toy\nshutil.rmtree({out!r}, True)\nos.mkdir({out!r})\ntoy.use({out!r})\n"
    result = lab.reduce("import os\ndef use(path):\n    os.listdir(path)\n", script)
    assert [lab.by_hand(result, "bad") for _ in range(2)] == [-signal.SIGABRT] * 2


def test_a_file_that_the_user_provides_stays_in_sight(lab):
    result = lab.reduce(LOAD, f"import toy\nspare = 1\ntoy.use({str(lab.home / 'thesis.txt')!r})\n")
    assert result.lines == 2 and lab.by_hand(result, "bad") == -signal.SIGABRT


def test_candidates_that_listen_on_a_fixed_port_still_reduce(lab):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    toy = f"import socket, time\ndef use():\n    server = socket.create_server({address})\n    time.sleep(0.1)\n"
    assert lab.reduce(toy, "import toy\na = 1\nprint(a)\ntoy.use()\n").lines == 2


def test_a_bug_that_confinement_hides_is_said_to_be_one_and_is_not_reduced(lab):
    toy = "def use():\n    if 'TracerPid:\\t0' not in open('/proc/self/status').read(): return\n"
    with pytest.raises(Inconclusive, match="in a free run, and not in a confined one"):
        lab.reduce(toy, "import toy\ntoy.use()\n")


def test_a_flaky_bug_gets_several_tries_and_the_lack_of_a_good_build_is_said(lab):
    turns = count()

    class EverySecond(Runs):
        """A confined run cannot count its turns in a file, so it is told."""

        def _run(self, cell, **options):
            return super()._run(replace(cell, env=cell.env | {"TURN": str(next(turns))}), **options)

        def measure(self, cell, repeat):
            return [self.run(cell) for _ in range(repeat.least)]

    toy = "import os\ndef use():\n    if int(os.environ['TURN']) % 2: return\n"
    result = lab.reduce(toy, "import toy\nprint(1)\ntoy.use()\n", good=False, runs_class=EverySecond)
    assert result.lines == 2 and set(result.record.measures.counts) == {"fatal", "clean"}
    assert "flaky" in result.notes[0] and "no good build" in result.notes[1]


def test_the_result_keeps_what_only_the_build_to_pin_needs(lab):
    toy = "def use(opset=None):\n    pass\n"
    result = lab.reduce(toy, "import toy\nprint(1)\ntoy.use(opset=21)\n", pin=toy.replace("pass", "assert opset"))
    assert result.lines == 2 and lab.by_hand(result, "pin") == 0


@pytest.mark.parametrize(
    ("complaint", "is_kept", "note"),
    [("error: custom op 'toy.mid' is unknown", True, "not seen to pass"), ("broken", False, "fails the same way, but")],
)
def test_the_one_pass_form_is_kept_if_the_good_build_only_cannot_parse_it(tmp_path, complaint, is_kept, note):
    crash = Record("bug", "3.11.7", "toy", "2.0", Verdict("segfault", "body", "SIGSEGV"))
    crash = changed(crash, last_pass="fold", ir='"toy.mid"() : () -> ()\n', counts={"segfault": 1})
    refused = changed(crash, outcome="error", signature=complaint, refusal="unknown" in complaint, counts={"error": 1})

    def run(cell, **_):
        return crash if cell.build.version == "2.0" else refused

    runs = SimpleNamespace(run=run, measure=lambda cell, _: [run(cell)], count=0, seconds=0)
    runs.confinement = Confinement()
    runs.check_intact = runs.run_for_files = lambda *_: None
    repro = read_repro(tmp_path / "bug.mlir", "// RUN: toy-compile %s\n", Staging())
    family = Family("toy", ("toy",), offers=("toy-compile", "toy-opt"))
    good, bad = (Cell(repro, "3.11", Build("toy", version), family, 1) for version in ("1.0", "2.0"))
    bug = SameBug(judge_for().with_bad_end([crash]), (crash,), changed(crash, outcome="clean"))
    job = Job(tester.Tester(runs, bad, good, bug), bad, Output(tmp_path / "small.mlir", "input"), {}, 1, inf, print)
    result = job.with_one_pass(Reduction(tmp_path / "small.mlir", 9, 0, crash, bad, None, 9, finished=True))
    assert bool(result.one_pass) == is_kept and note in result.notes[0]


def test_a_shell_script_with_inline_python_is_reduced(lab):
    result = lab.reduce("def use():\n    pass\n", "echo start\npython -c 'import toy; toy.use()'\n", "bug.sh")
    assert result.lines == 1 and lab.by_hand(result, "bad") == 128 + signal.SIGABRT


class Scripted(Runs):
    """Starts no process. The bug needs `toy.use()`, and the command is interrupted once it has made `most` runs."""

    made, most, ending = [], inf, {"outcome": "fatal", "signature": "boom"}

    def _run(self, cell, **_):
        if len(self.made) >= self.most:
            raise Interrupted
        self.made.append(cell)
        record = Record("bug", "3.11.7", "toy", "2.0", Verdict("clean"))
        is_bad = "toy.use()" in cell.repro.source and cell.env["PYTHONPATH"].endswith("bad")
        return Made([changed(record, seconds=0.01, **(self.ending if is_bad else {}))])

    def measure(self, cell, repeat):
        return self._get(cell, ["measure"], lambda: self._run(cell)).records


SPARE_LINES = "import toy\nprint(1)\ntoy.use()\nprint(2)\n"


@pytest.mark.parametrize("most", [3, 5, 8])
def test_a_reduction_that_is_interrupted_anywhere_repeats_no_run(lab, monkeypatch, most):
    def reduce(name):
        result = lab.reduce("", SPARE_LINES, runs_class=Scripted, progress=Progress(lab.root / f"{name}.json"))
        return result.repro.source

    def asked():
        return Counter((cell.repro.source, cell.env["PYTHONPATH"]) for cell in Scripted.made)

    monkeypatch.setattr(Scripted, "made", [])
    whole, at_once = reduce("whole"), asked()
    Scripted.made.clear()
    monkeypatch.setattr(Scripted, "most", most)
    with suppress(Interrupted):
        reduce("cut")
    monkeypatch.setattr(Scripted, "most", inf)
    assert reduce("cut") == whole == "import toy\ntoy.use()\n"
    assert all(times <= at_once.get(run, 1) for run, times in asked().items())
    Scripted.made.clear()
    assert reduce("cut") == whole and not Scripted.made


def test_only_the_confirmation_of_a_spin_waits_out_the_whole_budget(lab, monkeypatch):
    stacks = (f"#0 0x1 frame{number}\n#1 0x2 main" for number in count())

    class Spinning(Scripted):
        ending = property(lambda _: {"outcome": "hang", "proof": "budget", "stack": next(stacks)})

    monkeypatch.setattr(Scripted, "made", [])
    seen = changed(Record("bug", "3.11.7", "toy", "2.0", Verdict("hang")), proof="budget")
    result = lab.reduce("", SPARE_LINES, runs_class=Spinning, seen=seen)
    budgets = [cell.budget for cell in Spinning.made if cell.env["PYTHONPATH"].endswith("bad")]
    assert (set(budgets[:-1]), budgets[-1]) == ({2}, 30)
    assert result.lines == 2 and not result.notes


def test_where_forks_and_fresh_processes_disagree_the_result_is_what_fails_in_a_fresh_one(lab, monkeypatch, capsys):
    monkeypatch.setattr("harness.candidates.original.WORTH_FORKING", 0)
    toy = "import os\nPID = os.getpid()\nready = False\ndef use():\n    if PID == os.getpid() and not ready: return\n"
    result = lab.reduce(toy, "import toy\nprint(1)\ntoy.ready = True\ntoy.use()\n")
    assert result.repro.source == "import toy\ntoy.ready = True\ntoy.use()\n"
    assert "all runs are fresh from here on" in capsys.readouterr().out
