import os
import shutil
import subprocess
import sys
from contextlib import chdir

import pytest

from harness.analysis.overview import Overview
from harness.builds.folders import FolderSource, names_folder
from harness.builds.registry import Sources
from harness.config.matrix import bundled, load_config
from harness.environments.cache import Cache
from harness.model.errors import BadInput
from harness.model.repros import Repro
from harness.model.settings import Choices, Locations, Options
from harness.report.terminal import Terminal
from harness.store.results import Results
from harness.workflows.plan import cells_on_folder
from harness.workflows.session import Session
from tests.support.histories import snapshot
from tests.support.project import PYTHON, outcomes
from tests.support.wheels import ABORT, SCRIPT, make_wheel

CONFIG = load_config(bundled("matrix.yaml"))
COMPILER, RUNTIME = "compiler/bindings/python/iree/compiler", "runtime/bindings/python/iree/runtime"
CRASH = "kill -SEGV $$"
LIT = Repro("x", "x.mlir", "", "", needs=("iree-opt",), tools=("iree-opt",))


def tool(project, path, body="true"):
    project.write(path, f"#!/bin/sh\n{body}\n").chmod(0o755)


def make_sources(project):
    cache = Cache(Options(project.folder / "cache"), Locations(no_index=True))
    return Sources(cache, say=print, warn=print, families=CONFIG.families)


def held(project, folder="./tree"):
    with chdir(project.folder):
        return {family.name: build for family, build in make_sources(project).named(folder, "--build")}


def measure(project, *words, **options):
    return project.json("matrix", *words, "--stacks=never", *project.sources, **options)["cells"]


@pytest.mark.parametrize(
    ("path", "family"),
    [
        ("tools/iree-opt", "iree"),
        ("bin/iree-compile", "iree"),
        (f"{COMPILER}/ir.py", "iree"),
        ("python_packages/iree_compiler/iree/compiler/ir.py", "iree"),
        ("tools/iree-run-module", "iree-rt"),
        ("python_packages/iree_runtime/iree/runtime/__init__.py", "iree-rt"),
        ("bin/torch-mlir-opt", "torch-mlir"),
        ("tools/torch-mlir/python_packages/torch_mlir/torch_mlir/ir.py", "torch-mlir"),
        ("python_packages/torch_mlir/torch_mlir/ir.py", "torch-mlir"),
        ("bin/mlir-opt", "llvm-release"),
        ("tools/mlir/python_packages/mlir_core/mlir/ir.py", "llvm-release"),
        ("python_packages/mlir_core/mlir/ir.py", "llvm-release"),
        ("python_packages/pycde/pycde/__init__.py", "pycde"),
    ],
)
def test_the_family_comes_from_what_the_tree_holds(project, path, family):
    tool(project, f"tree/{path}")
    assert list(held(project)) == [family]


@pytest.mark.parametrize(
    ("folder", "message"),
    [("./tree", "holds no tool and no Python package"), ("./gone", "no such folder"), ("./wheels", "--find-links")],
)
def test_a_folder_that_holds_nothing_known_is_refused(project, folder, message):
    project.write("tree/bin/iree-opt", "not executable")
    make_wheel(project.wheels, "1.0")
    with pytest.raises(BadInput, match=message):
        held(project, folder)


def test_a_bare_name_is_a_folder_only_if_that_is_a_tree_and_no_family(project):
    for name in ("iree", "nightly"):
        tool(project, f"{name}/bin/iree-opt")
    project.write("toy/__init__.py", "")
    names = ("iree", "toy", "nightly", "dist/toy-1.0-py3-none-any.whl")
    assert [bool(held(project, name)) for name in names] == [False, False, True, False]


def test_an_environment_or_a_version_is_no_end_of_a_bisection_of_trees(project):
    for name in ("tree/bin/x", "venv/pyvenv.cfg", "1.0/bin/x", "2025-01-01/bin/x"):
        project.write(name, "")
    with chdir(project.folder):
        given = ["tree", "./1.0", "venv", "1.0", "2025-01-01", "bug.py", None]
        assert list(filter(names_folder, given)) == ["tree", "./1.0"]


@pytest.mark.parametrize(
    ("modules", "pythons"),
    [
        (["a.cpython-310-x86_64-linux-gnu.so"], ["3.10"]),
        (["a.cpython-313t-x86_64-linux-gnu.so"], ["3.13t"]),
        (["a.cpython-39-x.so", "a.cpython-310-x.so"], ["3.9", "3.10"]),
        (["a.cpython-39-x.so", "a.cpython-310-x.so", "b.cpython-310-x.so"], ["3.10"]),
        (["a.abi3.so", "b.cpython-310-x.so"], ["3.10"]),
        (["a.abi3.so", "libCompiler.so"], [PYTHON]),
    ],
)
def test_the_python_comes_from_the_extension_modules(project, modules, pythons):
    for name in modules:
        project.write(f"tree/{COMPILER}/_mlir_libs/{name}", "")
    assert make_sources(project)[FolderSource].pythons(held(project)["iree"], [PYTHON]) == pythons


def test_a_python_that_cannot_load_the_modules_gives_no_verdict(project):
    project.write("bug.py", "import iree.compiler")
    project.write(f"tied/{COMPILER}/a.cpython-37-x.so", "")
    (cell,) = measure(project, "bug.py", "--build=./tied", f"--python={PYTHON}", status=1)
    assert (cell["outcome"], cell["obstacle"]) == ("unavailable", "wrong Python")
    if not shutil.which("cc"):
        pytest.skip("no C compiler")
    source = project.write(f"stable/{COMPILER}/a.c", "extern int PyFuture_New(); int f() { return PyFuture_New(); }")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", source.with_suffix(".abi3.so")], check=True)
    (cell,) = measure(project, "bug.py", "--build=./stable", f"--python={PYTHON}", status=1)
    assert cell["obstacle"] == "wrong Python" and "PyFuture_New" in cell["reason"]


@pytest.mark.parametrize(
    ("path", "is_rebuilt"),
    [
        ("tree/tools/iree-opt", True),
        ("tree/lib/libIREECompiler.so", True),
        ("tree/llvm-project/lib/libMLIR.so.22.0git", True),
        ("source/api.py", True),
        ("tree/.ninja_log", False),
        ("tree/tools/test/Output/log", False),
        (f"tree/{COMPILER}/__pycache__/api.pyc", False),
    ],
)
def test_a_rebuilt_tree_is_a_new_build(project, path, is_rebuilt):
    tool(project, "tree/tools/iree-opt")
    project.write(f"tree/{COMPILER}/ir.py", "").with_name("api.py").symlink_to(project.write("source/api.py", ""))
    (project.folder / f"tree/{COMPILER}/loop").symlink_to("..")
    tool(project, path, "old")
    before = held(project)["iree"]
    os.utime(project.folder / path, (1, 1))
    assert (held(project)["iree"] != before) == is_rebuilt


def test_the_history_of_two_trees_is_the_folders_beside_them(project):
    for name in ("all/b-10", "all/b-9", "all/b-11", "all/b-8", "apart/x"):
        tool(project, f"{name}/bin/iree-opt")
    tool(project, "all/b-9.5/bin/torch-mlir-opt")
    project.write("all/logs/text", "")
    (project.folder / "all/a-latest").symlink_to("b-11")
    between = make_sources(project)[FolderSource].between
    with chdir(project.folder):
        found = between(LIT, "all/b-9", "all/b-11/")
        assert [build.tree.shown for build in found.builds] == ["all/b-8", "all/b-9", "all/b-10", "all/b-11"]
        assert (found.family.name, found.good, found.bad) == ("iree", found.builds[1], found.builds[3])
        assert between(LIT, None, "all/a-latest").builds[-1].tree.shown == "all/a-latest"
        assert [build.tree.shown for build in between(LIT, "apart/x", "all/b-8").builds] == ["apart/x", "all/b-8"]
        for ends, message in {
            ("all/b-11", "all/a-latest"): "same folder",
            ("all/b-8", "all/b-9.5"): "families",
        }.items():
            with pytest.raises(BadInput, match=message):
                between(LIT, *ends)


def test_tools_run_with_no_index_and_no_record_outlives_a_rebuild(project):
    project.write("x.mlir", "// RUN: mlir-opt %s\n")
    tool(project, "tree/tools/iree-opt")
    words = ["x.mlir", "--build", "./tree", "--only-new"]
    cells = measure(project, *words) + measure(project, *words)
    tool(project, "tree/tools/iree-opt", CRASH)
    cells += measure(project, *words)
    found = [(cell["outcome"], cell["cached"]) for cell in cells]
    assert found == [("clean", False), ("clean", True), ("segfault", False)]
    assert cells[0]["version"] != cells[2]["version"]


def test_bindings_get_their_runtime_and_requirements_and_leave_no_trace(project, tmp_path):
    tree, source = tmp_path / "tree", tmp_path / "source/api.py"
    project.write(source, "import os, numpy\ndef run(): raise ValueError(__file__ + ' ' + os.path.realpath(__file__))")
    project.write(tree / COMPILER / "__init__.py", "").with_name("api.py").symlink_to(source)
    project.write(tree / RUNTIME / "__init__.py", "")
    project.write("bug.py", "import iree.runtime, extra, mine\nfrom iree.compiler import api\napi.run()\n")
    project.write("elsewhere/mine.py", "")
    for name in ("numpy", "sympy", "iree-base-compiler"):
        make_wheel(project.wheels, "1.0", name=name)
    make_wheel(project.wheels, "1.0", name="extra", requires=["iree-base-compiler"])
    before = snapshot(tree), snapshot(source.parent)
    (cell,) = measure(
        project, "bug.py", "--build", tree, f"--python={PYTHON}", "--with=extra", "--env=PYTHONPATH=elsewhere"
    )
    assert (cell["outcome"], cell["exception"]) == ("error", "ValueError")
    assert f"<tree>/{COMPILER}/api.py <source>/api.py" in cell["stderr"]
    assert cell["installed"].keys() == {"numpy", "sympy", "extra", "iree-base-compiler", "iree-base-runtime"}
    assert cell["wheel"] is None
    assert (snapshot(tree), snapshot(source.parent)) == before
    assert str(tmp_path) not in project.stored_text()


def test_what_the_tree_lacks_gives_no_verdict_and_what_it_has_still_runs(project):
    project.write(f"tree/{COMPILER}/tools/ir_tool/__main__.py", ABORT)
    make_wheel(project.wheels, "1.0", name="sympy")
    project.write("runtime.py", "import iree.compiler, iree.runtime")
    project.write("tool.mlir", "// RUN: iree-compile %s\n")
    project.write("script.mlir", "// RUN: iree-ir-tool %s\n")
    cells = measure(project, "runtime.py", "tool.mlir", "script.mlir", "--build=./tree", f"--python={PYTHON}")
    found = [(cell["outcome"], cell["obstacle"]) for cell in cells]
    assert found == [("unavailable", "no companion"), ("unavailable", "no tool"), ("fatal", None)]
    assert "numpy could not be had" in cells[2]["lock_note"] and "sympy" in cells[2]["installed"]


def test_a_tree_that_changes_during_a_run_gives_no_verdict(project):
    tool(project, "tree/bin/iree-opt", 'echo "# more" >> "$0"')
    (cell,) = measure(project, "--run=iree-opt", "--build=./tree", status=1)
    assert cell["outcome"] == "inconclusive" and "changed while it was measured" in cell["reason"]


def test_expectations_are_read_for_the_version_that_a_tree_states_or_else_for_the_newest(project):
    family = "{packages: toy, modules: toy, tree: {python: py, version-file: toy/version.py}}"
    project.write("matrix.yaml", f"families: {{toy: {family}}}\nprofiles: {{default: {{builds: [./old, ./new]}}}}")
    project.write("repros/planted.py", SCRIPT.format(builds="toy<=2.0"))
    project.write("old/py/toy/__init__.py", "from os import abort as run")
    project.write("old/py/toy/version.py", 'VERSION = "2.0rc1"')
    project.write("new/py/toy/__init__.py", "run = print")
    checked = project.json("check", f"--python={PYTHON}", "--no-index", "--stacks=never")
    assert (outcomes(checked["cells"]), checked["surprises"]) == (["fatal", "clean"], [])


def test_a_tree_is_compared_with_another(project):
    for name in ("one", "two"):
        tool(project, f"{name}/bin/iree-opt", f"echo {name}")
    cells = measure(project, "--run=iree-opt", "--same-output", "--good", project.folder / "one", "--build=./two")
    assert [cell["taken_as"] for cell in cells] == ["bad", "good"]
    assert str(project.folder) not in project.stored_text()


def test_the_corpus_is_matched_to_a_tree_and_its_launcher_needs_no_harness(project):
    tool(project, "my tree/bin/iree-opt", "echo found")
    bindings = Repro("bindings", "b.py", "", "", needs=("mlir-bindings",))
    other = Repro("other", "o.py", "", "", needs=("toy",))
    options = Options(project.folder / "cache", no_index=True)
    with chdir(project.folder):
        session = Session.open(CONFIG, options, Choices(), Results(project.folder / "results"), Terminal())
        (cell,), skipped = cells_on_folder(session, "my tree", [LIT, bindings, other], PYTHON)
        launcher = session.backends.launcher(cell, [])
    assert skipped == {"bindings": "my tree has no mlir-bindings", "other": "nothing in my tree offers toy"}
    assert str(project.folder) not in launcher
    env = project.env | {"PATH": f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", f"{launcher} iree-opt"], cwd=project.folder, env=env, capture_output=True)
    assert done.stdout == b"found\n"


def test_a_repro_runs_once_on_a_tree_of_several_families(project):
    for name in ("iree-opt", "iree-run-module", "mlir-opt"):
        tool(project, f"tree/bin/{name}")
    tools = {"a": "iree-run-module", "b": "mlir-opt", "c": "torch-mlir-opt", "d": "true"}
    files = [project.write(f"{name}.mlir", f"// RUN: {program} %s\n").name for name, program in tools.items()]
    found = [(cell["repro"], cell["family"]) for cell in measure(project, *files, "--build=./tree")]
    assert sorted(found) == [("a", "iree-rt"), ("b", "llvm-release"), ("c", "iree"), ("d", "iree")]


def test_a_confined_run_gets_its_bytecode_saved_beside_neither_the_tree_nor_the_users_module(project):
    project.write(f"tree/{COMPILER}/__init__.py", "")
    project.write("elsewhere/mine.py", "")
    project.write("bug.py", "import iree.compiler\n__import__('mine')")
    words = ["bug.py", "--build=./tree", f"--python={PYTHON}", "--env=PYTHONPATH=elsewhere", "--confine"]
    assert outcomes(measure(project, *words)) == ["clean"]
    saved = [path for name in ("compiler/__init__", "mine") for path in project.folder.rglob(f"{name}.*.pyc")]
    assert len(saved) == 1 and saved[0].is_relative_to(project.folder / "cache")


def test_two_trees_of_one_name_are_two_builds(project):
    tool(project, "one/build/bin/iree-opt")
    tool(project, "two/build/bin/iree-opt", CRASH)
    measure(project, "--run=iree-opt", "--build=one/build", "--build=two/build")
    (topic,) = Overview(Results(project.folder / "results")).by_bug
    found = [(each.build.tree_name, each.state) for each in topic.findings["iree with build tree"].standings]
    assert found == [("build", "clean"), ("two/build", "bad")]
    with chdir(project.wheels):
        between = make_sources(project)[FolderSource].between(LIT, "../one/build", "../two/build")
    assert [build.tree.shown for build in between.builds] == ["build", "two/build"]
