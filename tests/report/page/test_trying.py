import subprocess
from dataclasses import replace

from harness.analysis.overview import Overview
from harness.model.families import Family
from harness.model.repros import Repro, Rules
from harness.report.page.trying import reproducer_of
from tests.support.records import record, stored

LIT = Repro("bug", "bug.mlir", "// a\n", "", command=("mlir-opt", "%s"), tools=("mlir-opt",), comment="//")
FAMILIES = {"toy": Family("toy", ("toy",), stand_ins={"mlir-opt": "toy-opt"})}


def shown(folder, repro, **fields):
    overview = Overview(stored(folder, [record("2", "segfault", installed={"toy": "2"}, **fields)], [repro]))
    return reproducer_of(overview, overview.by_bug[0], FAMILIES)


def test_the_command_pins_what_was_run_and_uses_the_builds_own_tool(tmp_path):
    commands = shown(tmp_path / "results", LIT).commands
    assert commands.short == "uv run --no-project --isolated --python 3.11 --with=toy==2 toy-opt bug.mlir"
    whole = subprocess.run(
        ["bash", "-c", f'uv() {{ cat "${{@: -1}}"; }}; {commands.whole}'], cwd=tmp_path, capture_output=True
    )
    assert whole.stdout == b"// a\n"


def test_no_command_is_offered_for_a_build_that_uv_cannot_install(tmp_path):
    found = shown(tmp_path, LIT, channel="conda-forge")
    assert (found.files, found.commands) == ({"bug.mlir": "// a\n"}, None)


def test_a_lit_script_reads_plainly_and_gets_the_same_words(tmp_path):
    script = """printf '[%%s]' 'a b' ''"$0"'' '$HOME' "it's" ''"""
    repro = replace(LIT, form="lit", tools=(), rules=Rules(shell=True), command=("bash", "-c", script, "%s"))
    command = shown(tmp_path, repro).commands.short.partition("toy==2 ")[2]
    assert '"a b" "$0"' in command
    assert subprocess.check_output(command, shell=True) == b"[a b][bug.mlir][$HOME][it's][]"
