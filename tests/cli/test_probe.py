"""`probe`, and the machines that it must cope with."""

import ctypes
import os
import platform
import shutil
import struct
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.support.project import COMMAND, PYTHON, ROOT, Project, outcomes
from tests.support.wheels import ABORT, CLEAN, DEADLOCK, SEGFAULT, make_history

DEBIANS_PYTHON = "/usr/bin/python3"


def probe(project, code, *words, **options):
    project.write("case.py", code)
    return project.json("probe", "case.py", "--python", sys.executable, *words, **options)


@pytest.mark.parametrize(
    ("code", "words", "status"),
    [(CLEAN, [], 0), ("1/0", [], 1), ("1/0", ["--match", "Zero"], 1), ("1/0", ["--match", "Key"], 125)],
)
def test_exit_statuses_suit_git_bisect(project, code, words, status):
    record = probe(project, code, *words, status=status)
    promised = "repro python package version outcome phase signature reason stack seconds cached"
    assert set(promised.split()) <= record.keys()
    assert (record["python"], record["package"], record["cached"]) == (platform.python_version(), None, False)


def test_no_interpreter_is_no_verdict(project):
    assert probe(project, CLEAN, "--python", "3.99", status=125)["outcome"] == "unavailable"


def test_a_source_build_is_reached_only_through_env(project):
    project.write("build/bindings.py", "")
    project.env["PYTHONPATH"] = "build"
    assert "ModuleNotFoundError" in probe(project, "import bindings", status=1)["signature"]
    assert probe(project, "import bindings", "--env", "PYTHONPATH")["outcome"] == "clean"


def only_tools(project, *tools):
    (project.folder / "tools").mkdir()
    for tool in tools:
        (project.folder / "tools" / tool).symlink_to(shutil.which(tool) or pytest.skip(f"needs {tool}"))
    project.env["PATH"] = str(project.folder / "tools")


@pytest.mark.parametrize("tool", ["eu-stack", "gdb"])
def test_a_hang_gets_its_stack_from_either_tool(project, tool):
    only_tools(project, tool)
    record = probe(project, DEADLOCK, status=1)
    assert "PyThread_acquire_lock" in record["stack"]
    assert record["stack_source"] == f"the hung run, by {tool}"


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_a_crash_gets_its_stack_from_a_second_run_that_never_changes_the_verdict(project):
    record = probe(project, SEGFAULT, status=1)
    assert "ffi_call" in record["stack"] and record["stack_source"].startswith("a second run")
    once = f"open({str(project.folder / 'ran')!r}, 'x'); {SEGFAULT}"
    record = probe(project, once, status=1)
    assert (record["outcome"], record["stack"]) == ("segfault", None)


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_the_names_in_a_stack_are_demangled(project):
    stack = probe(project, "import ctypes; ctypes.CDLL('libstdc++.so.6')._ZSt9terminatev()", status=1)["stack"]
    assert " std::terminate() (libstdc++" in stack


@pytest.mark.parametrize(("code", "outcome"), [(DEADLOCK, "hang"), (ABORT, "fatal")])
def test_without_stack_tools_the_verdict_stands_and_says_what_to_install(project, code, outcome):
    only_tools(project)
    record = probe(project, code, status=1)
    assert (record["outcome"], record["stack"]) == (outcome, None)
    assert "install" in record["stack_source"] and "gdb" in record["stack_source"]


def deny_ptrace():
    """A seccomp filter, as in a container that forbids the call."""
    ptrace = {"x86_64": 101, "aarch64": 117}[platform.machine()]
    rules = [(0x20, 0, 0, 0), (0x15, 0, 1, ptrace), (0x06, 0, 0, 0x50001), (0x06, 0, 0, 0x7FFF0000)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
    program = ctypes.create_string_buffer(struct.pack("HP", len(rules), ctypes.addressof(code)))
    prctl, zero = ctypes.CDLL(None).prctl, ctypes.c_ulong(0)
    assert prctl(38, ctypes.c_ulong(1), zero, zero, zero) == 0 and prctl(22, ctypes.c_ulong(2), program) == 0


@pytest.mark.parametrize(("code", "outcome"), [(DEADLOCK, "hang"), (SEGFAULT, "segfault")])
def test_with_ptrace_denied_the_verdict_stands(project, code, outcome):
    record = probe(project, code, status=1, preexec_fn=deny_ptrace)
    assert (record["outcome"], record["stack"]) == (outcome, None)
    assert "ptrace" in record["stack_source"]


@pytest.mark.skipif(not os.path.exists(DEBIANS_PYTHON), reason="needs the system's Python")
def test_the_systems_python_keeps_its_own_sitecustomize(project):
    code = "import atexit, os, sitecustomize as own; print(own.__file__, flush=True); atexit.register(os.abort)"
    record = probe(project, code, "--python", DEBIANS_PYTHON, "--stacks", "never", status=1)
    assert (record["outcome"], record["phase"]) == ("fatal", "exit")
    if list(Path("/usr/lib").glob("python3*/sitecustomize.py")):
        assert record["stdout"].startswith("/usr/lib/python3")


def test_paths_with_spaces_and_accents(tmp_path):
    project = Project(tmp_path / "Zoë's café 100% #1")
    make_history(project.wheels, [CLEAN, SEGFAULT], requires=["dep"], tools=["toy-opt"])
    make_history(project.wheels, [CLEAN], name="dep")
    project.write("é é.mlir", "// RUN: toy-opt %s\n")
    cells = project.matrix("--repro", "bug.py", "--repro", "é é.mlir", "--archive", "the archive")
    assert outcomes(cells) == ["clean", "clean", "segfault", "segfault"]
    assert outcomes(project.matrix()) == ["clean", "segfault"]


@pytest.fixture
def as_ordinary_user():
    """A project and the options that run the command in it without root's rights."""
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder, "project"))
        if os.geteuid() != 0:
            yield project, {}
            return
        # Our interpreter and packages may lie where only root can read, so use the system's and a copy.
        if not os.path.exists(f"/usr/bin/python{PYTHON}"):
            pytest.skip(f"needs the system's Python {PYTHON}")
        prefix = Path(folder, "prefix")
        subprocess.run([f"/usr/bin/python{PYTHON}", "-m", "venv", "--without-pip", prefix], check=True)
        packages = prefix / f"lib/python{PYTHON}/site-packages"
        heavy = shutil.ignore_patterns("playwright", "mypy*", "tests", "*.pth")
        shutil.copytree(sysconfig.get_path("purelib"), packages, ignore=heavy, dirs_exist_ok=True)
        shutil.copytree(ROOT / "harness", packages / "harness", dirs_exist_ok=True)
        shutil.copy(find_uv_bin(), prefix / "bin")
        project.write("matrix.yaml", "")
        for path in (folder, project.folder, project.folder / "tmp"):
            os.chown(path, 65534, 65534)
        project.env |= {"HOME": str(project.folder), "PATH": os.defpath}
        yield (
            project,
            {"user": 65534, "group": 65534, "extra_groups": [], "command": [prefix / "bin/python", *COMMAND[1:]]},
        )


def test_a_user_who_is_not_root(as_ordinary_user):
    project, options = as_ordinary_user
    unreadable = f"import ctypes; ctypes.CDLL(None).prctl(4, 0, 0, 0, 0); {DEADLOCK}"  # /proc/PID/syscall is denied
    make_history(project.wheels, ["import os; assert os.geteuid()", DEADLOCK, ABORT, unreadable])
    cells = project.matrix("--timeout", "4", "--stacks", "once", **options)
    assert outcomes(cells) == ["clean", "hang", "fatal", "hang"]
    assert [cell["proof"] for cell in cells] == [None, "deadlock", None, "budget"]
    assert "cannot be proved" in cells[3]["reason"]
