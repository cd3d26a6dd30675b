"""A real Dask scheduler and workers on loopback, each worker with a cache of its own."""

import shutil
import socket
import subprocess
import sys

import pytest
from distributed import Client

from tests.support.project import ROOT, eventually, outcomes, with_tmpfs
from tests.support.wheels import ABORT, CLEAN, RAISE, make_history, make_wheel

DASK = [sys.executable, "-m", "dask"]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture
def cluster(project):
    address, processes = free_address(), []
    local = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    processes.append(subprocess.Popen([*DASK, "scheduler", "--host", address, *local], **QUIET))

    def start_workers(*names, **env):
        for name in names:
            (project.folder / name).mkdir()
            own = project.env | env | {"REPRO_MATRIX_CACHE_DIR": str(project.folder / name / "cache")}
            words = ["worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", *local]
            processes.append(subprocess.Popen([*DASK, *words], cwd=project.folder / name, env=own, **QUIET))
        with Client(address, timeout=90) as client:
            client.wait_for_workers(len(names), timeout=90)
        return address, processes[1:]

    yield start_workers
    for process in processes:
        process.kill()
        process.wait()


def test_a_cluster_gives_the_local_table_even_if_a_worker_is_killed(project, index, cluster):
    stuck, counter = project.folder / "stuck", project.folder / "runs"
    stick_once = f"""
import os, sys, time
if '/one/' in sys.prefix or '/two/' in sys.prefix:
    if not os.path.exists({str(stuck)!r}):
        os.symlink(sys.prefix, {str(stuck)!r}); time.sleep(600)
"""
    make_history(project.wheels, [CLEAN, ABORT, RAISE, stick_once, ABORT, f"open({str(counter)!r}, 'a').write('x')"])
    address, workers = cluster("one", "two")
    run = project.start(*project.matrix_words("--scheduler", address, "--results", "far", "--reports", "far-reports"))
    eventually(stuck.is_symlink)
    workers["/two/" in str(stuck.readlink())].kill()
    _, stderr = run.communicate(timeout=200)
    assert run.returncode == 0, stderr
    assert "".join(path.read_text() for path in project.folder.glob("far/*")).count('"kind":"record"') == 6
    assert not [process for process in project.processes() if "bug.py" in process.info["cmdline"]]
    assert all(list(project.folder.glob(f"{name}/cache/envs/*")) for name in ("one", "two"))
    assert not (project.folder / "cache/envs").exists()

    assert outcomes(project.matrix()) == ["clean", "fatal", "error", "clean", "fatal", "clean"]
    tables = [(project.folder / name / "compatibility.md").read_text() for name in ("reports", "far-reports")]
    assert tables[0] == tables[1]

    counter.write_text("")
    for _ in range(2):
        project.matrix("--scheduler", address, "--repeat", "3", "--fresh", build="toy==6.0")
    assert counter.read_text() == "x" * 6


def test_a_worker_with_other_code_is_refused(project, cluster):
    make_wheel(project.wheels, "1.0")
    shutil.copytree(ROOT / "harness", project.folder / "other/harness")
    with (project.folder / "other/harness/probe/verdict.py").open("a") as file:
        file.write("REVISION += 1\n")
    address, _ = cluster("one", PYTHONPATH=str(project.folder / "other"))
    assert "a worker runs repro-matrix" in project.run(*project.matrix_words("--scheduler", address), status=2).stderr


def test_a_path_that_only_the_client_has_is_refused(project, cluster):
    address, _ = cluster("one")
    hidden = project.folder / "hidden"
    make_wheel(project.wheels, "1.0")
    command = with_tmpfs(hidden, "1m", before=f'cp -r "{project.wheels}" "$0"')
    project.sources = ["--no-index", "--find-links", hidden / "wheels"]
    shown = project.run(*project.matrix_words("--scheduler", address), command=command, status=2)
    assert f"a worker has no {hidden}" in shown.stderr


def test_an_unreachable_scheduler_is_a_clear_error(project):
    make_wheel(project.wheels, "1.0")
    shown = project.run(*project.matrix_words("--scheduler", free_address()), status=1)
    assert "no Dask scheduler answered" in shown.stderr


def test_timed_cells_run_on_the_client(project, cluster):
    log = project.folder / "prefixes"
    make_history(project.wheels, [f"import sys; print(sys.prefix, file=open({str(log)!r}, 'a'))"] * 2)
    address, _ = cluster("one")
    cells = project.matrix("--scheduler", address, "--slower-than=20")
    assert [cell["taken_as"] for cell in cells] == ["good", "good"]
    assert {line.partition("/envs/")[0] for line in log.read_text().splitlines()} == {str(project.folder / "cache")}
