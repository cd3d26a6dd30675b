import ctypes
import platform
import shutil
import struct
import sys

import pytest

from harness.config.repro import load_repro
from harness.model.errors import Unavailable
from harness.model.records import Verdict
from harness.model.repros import Repro
from harness.probe.launch import RunSpec
from harness.probe.supervisor import supervise
from harness.probe.verdict import verdict_of


def probe(project, code, *words, **options):
    project.write("case.py", code)
    return project.json("probe", "case.py", "--python", sys.executable, *words, **options)


def only_tools(project, *tools):
    (project.folder / "tools").mkdir()
    for tool in tools:
        (project.folder / "tools" / tool).symlink_to(shutil.which(tool) or pytest.skip(f"needs {tool}"))
    project.env["PATH"] = str(project.folder / "tools")


def deny_ptrace():
    deny({"x86_64": 101, "aarch64": 117}[platform.machine()])


def deny_landlock():
    deny(444)


def deny(call):
    """A seccomp filter, as in a container that forbids the call."""
    rules = [(0x20, 0, 0, 0), (0x15, 0, 1, call), (0x06, 0, 0, 0x50001), (0x06, 0, 0, 0x7FFF0000)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
    program = ctypes.create_string_buffer(struct.pack("HP", len(rules), ctypes.addressof(code)))
    prctl, zero = ctypes.CDLL(None).prctl, ctypes.c_ulong(0)
    assert prctl(38, ctypes.c_ulong(1), zero, zero, zero) == 0 and prctl(22, ctypes.c_ulong(2), program) == 0


PRELUDE = "import atexit, ctypes, os, signal, subprocess, sys, threading, time\n"


def run(code, seconds=30, memory=10**9, confinement=None, **options):
    repro = Repro("case", "case.py", PRELUDE + code, "")
    spec = RunSpec(repro, sys.executable, seconds, memory, confinement=confinement)
    evidence = supervise(spec, **{"want_stack": False, **options})
    return verdict_of(evidence), evidence


def child(code):
    return f"subprocess.run([sys.executable, '-c', {code!r}]"


def run_file(path, text, **options):
    """The verdict on a repro of any kind, in the tests' own environment."""
    path.write_bytes(text.encode())
    repro = load_repro(path, **options)
    spec = RunSpec(repro, sys.executable, 30, 10**9, patterns=repro.patterns)
    try:
        return verdict_of(supervise(spec, want_stack=False), repro.rules)
    except Unavailable as cause:
        return Verdict("unavailable", reason=str(cause))
