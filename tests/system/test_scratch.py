import os
import subprocess
import sys

from harness.system.scratch import sweep
from tests.support.project import ROOT

HOLD = """
import os, sys
from harness.system.child import scratch_folder
with scratch_folder() as folder:
    (folder / "closed/deep").mkdir(parents=True)
    (folder / "link").symlink_to(sys.argv[1])
    (folder / "closed").chmod(0)
    print(folder, flush=True)
    sys.stdin.read()
"""


def test_a_later_run_removes_what_sigkill_left_and_nothing_else(tmp_path):
    users = tmp_path / "repro-matrix-checkout"
    users.mkdir()
    (users / "notes").touch()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    options = {"cwd": ROOT, "env": os.environ | {"TMPDIR": str(tmp_path)}, **pipes}
    with subprocess.Popen([sys.executable, "-c", HOLD, users], **options) as killed:
        left = killed.stdout.readline().strip()
        sweep(tmp_path)
        assert os.path.exists(left)
        killed.kill()
    with subprocess.Popen([sys.executable, "-c", HOLD, users], **options) as later:
        later.communicate("")
    assert list(tmp_path.rglob("*")) == [users, users / "notes"]
