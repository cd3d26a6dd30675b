import os
import resource
import subprocess
import sys

import psutil

from harness.system import child, keepers
from tests.support.project import eventually


def shell(script):
    return child.run(["/bin/sh", "-c", script], {}, 60).stdout


def server():
    return psutil.Process(int(shell("cut -d ' ' -f 4 /proc/$PPID/stat")))


def test_a_command_starts_in_the_present_folder_with_only_its_three_streams(tmp_path, monkeypatch):
    server()
    monkeypatch.chdir(tmp_path)
    assert shell("pwd; ls /proc/$$/fd; readlink /proc/$$/fd/0").split() == [str(tmp_path), "0", "1", "2", "/dev/null"]


def test_no_keeper_can_ask_the_server_for_another():
    assert "socket:" not in shell("readlink /proc/$PPID/fd/*")


def test_one_server_serves_every_child_and_keeps_nothing_of_them():
    first, descriptors = server(), psutil.Process().num_fds()
    assert first.ppid() == os.getpid() and server() == first
    eventually(lambda: not first.children() and first.num_fds() == 3)
    assert psutil.Process().num_fds() <= descriptors


def test_a_server_that_was_killed_is_replaced_and_its_keepers_go_on():
    first = server()
    with child.Child(["/bin/sh", "-c", "sleep 0.1; exit 7"], {}) as running:
        first.kill()
        eventually(lambda: first.status() == "zombie")
        assert running.wait(60) == 7
    assert server() != first


def test_the_childrens_time_is_counted_once_the_server_has_stopped():
    keepers.stop_server()
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    child.run([sys.executable, "-c", "import time\nwhile time.process_time() < 0.1: pass"], {}, 60)
    keepers.stop_server()
    assert sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before >= 0.1


def test_the_server_does_not_outlive_a_harness_that_is_killed():
    code = """
import os
from harness.system import child
print(child.run(["/bin/sh", "-c", "cut -d ' ' -f 4 /proc/$PPID/stat"], {}, 60).stdout, flush=True)
os.kill(os.getpid(), 9)
"""
    pid = int(subprocess.run([sys.executable, "-c", code], capture_output=True).stdout)
    eventually(lambda: not any(p.pid == pid and p.info["status"] != "zombie" for p in psutil.process_iter(["status"])))
