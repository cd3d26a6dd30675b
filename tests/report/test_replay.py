import os
import subprocess
import sys
import tomllib

import pytest

from harness.config.repro import load_repro
from harness.model.repros import Repro
from harness.report.replay import listing, packed, script_block, standalone_command
from tests.support.records import record

HEADER = "# /// script\n# [tool.repro-matrix]\n# bug = 'x'\n# ///\n"
LAUNCHER = "uv run --quiet --no-project --isolated --python 3.11 --with=toy==2.0 env FOR_CORPUS=1 MINE=2"
QUOTES = 'it\'s "$HOME" `x` ```\\n 100%!'


def paste(command, folder, env):
    folder.mkdir(exist_ok=True)
    env = env | {"PATH": f"{os.path.dirname(sys.executable)}:{os.defpath}"}
    return subprocess.run(command, shell=True, cwd=folder, env=env, capture_output=True, text=True)


def script(source):
    return Repro("bug", "bug.py", source, "")


@pytest.mark.parametrize("top", ["", HEADER, "#!/usr/bin/python\n", "\ufeff" + HEADER.replace("\n", "\r\n")])
def test_a_tracebacks_line_is_the_same_code_in_the_listing(top):
    repro = script(f"{top}import toy\ntoy.run()\n")
    shown = listing(repro, script_block(repro, record("2.0", "error", installed={"toy": "2.0"})))
    line = shown.renumbered(f'File "<work>/bug.py", line {len(repro.source.splitlines())}').split()[-1]
    assert shown.text.splitlines()[int(line) - 1] == "toy.run()"
    assert "repro-matrix" not in shown.text and shown.text.count("# /// script") == 1
    assert shown.text.startswith("#!") == top.startswith("#!")
    assert shown.renumbered('File "debug.py", line 9') == 'File "debug.py", line 9'


def test_many_pins_make_a_short_valid_block_with_the_build_first():
    installed = {f"some-package-{n}": "1.0+cpu" for n in range(30)} | {"toy": "2.0"}
    block = script_block(script(""), record("2.0", "error", python="3.13.0t", installed=installed))
    read = tomllib.loads("\n".join(line[2:] for line in block[1:-1]))
    assert read["requires-python"] == "==3.13.*" and len(block) < 16
    assert read["dependencies"][0] == "toy==2.0" and len(read["dependencies"]) == 31


def test_the_short_command_keeps_only_what_the_script_and_its_block_need():
    failure = record("2.0", "hang", budget=30, env=("MINE=2",))
    replay = standalone_command(script(HEADER + "pass\n"), failure, LAUNCHER, {}, None)
    assert replay.short == "env MINE=2 uv run --python 3.11 bug.py"
    assert "FOR_CORPUS=1" in replay.whole and "timeout" in replay.whole and "repro-matrix" not in replay.whole


@pytest.mark.parametrize("comment", [QUOTES, "tab\tand\x1b escape"])
def test_the_whole_command_writes_the_script_byte_for_byte(tmp_path, comment):
    repro = Repro("bug", "it's a bug.py", f"raise ValueError('planted')  # {comment}\n", "")
    pasted = paste(standalone_command(repro, record("2.0", "error"), "env", {}, None).whole, tmp_path, {})
    assert (pasted.returncode, pasted.stdout) == (1, "exit status 1\n")
    assert "ValueError: planted" in pasted.stderr
    assert (tmp_path / "it's a bug.py").read_bytes() == repro.content


@pytest.mark.parametrize("size", [10, 100_000])
def test_the_whole_command_brings_every_file_and_step(project, tmp_path, size):
    project.write("data/in.bin", b"\0" * size)
    repro = load_repro(project.write("steps.mlir", "// RUN: cat %S/data/in.bin | wc -c\n// RUN: toy-opt | cat\n"))
    project.write("bin/toy-opt", "#!/bin/sh\necho planted; exit 3\n").chmod(0o755)
    content, archive = packed(repro), "bug.tar.gz" if size > 10 else None
    assert bool(content) == bool(archive)
    if archive:
        (tmp_path / "empty").mkdir()
        (tmp_path / "empty" / archive).write_bytes(content)
    launcher = f"env PATH={project.folder}/bin:{os.defpath}"
    command = standalone_command(repro, record("2.0", "error"), launcher, {}, archive).whole
    pasted = paste(command, tmp_path / "empty", {})
    assert (pasted.returncode, pasted.stdout) == (3, f"{size}\nplanted\nexit status 3\n")
