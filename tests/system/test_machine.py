import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from harness.system.machine import cgroup_limits
from tests.support.project import COMMAND, PYTHON, ROOT, Project, outcomes
from tests.support.wheels import ABORT, CLEAN, DEADLOCK, SEGFAULT, make_history

# The largest of those that a matrix does without.
UNUSED_PACKAGES = [
    "playwright",
    "mypy*",
    "pandas*",
    "numpy*",
    "dask",
    "distributed",
    "rattler",
    "hypothesis",
    "tornado",
]
UNUSED_PACKAGES += ["virtualenv", "tzdata", "_pytest", "grimp", "importlinter", "fsspec", "*-stubs", "*mypyc*.so"]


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
        unused = shutil.ignore_patterns("tests", "*.pth", *UNUSED_PACKAGES)
        shutil.copytree(sysconfig.get_path("purelib"), packages, ignore=unused, dirs_exist_ok=True)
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


@pytest.mark.parametrize(
    ("line", "folder", "name", "unlimited"),
    [("0::", "", "memory.max", "max"), ("7:cpu,memory:", "memory/", "memory.limit_in_bytes", str(2**63 - 4096))],
    ids=["v2", "v1"],
)
def test_the_memory_limit_of_a_cgroup_above_ours_counts(tmp_path, line, folder, name, unlimited):
    (tmp_path / "proc/self").mkdir(parents=True)
    (tmp_path / "proc/self/cgroup").write_text(f"3:pids:/other\n{line}/slurm/job_7/step_0\n")
    for group, limit in {"slurm/job_7/step_0": unlimited, "slurm/job_7": "4000", "slurm": "9000", "other": "1"}.items():
        (tmp_path / f"sys/fs/cgroup/{folder}{group}").mkdir(parents=True, exist_ok=True)
        (tmp_path / f"sys/fs/cgroup/{folder}{group}/{name}").write_text(limit + "\n")
    assert min(cgroup_limits(tmp_path)) == 4000
