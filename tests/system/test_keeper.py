import psutil
import pytest

from harness.system import child
from tests.support.probing import run
from tests.support.wheels import DEADLOCK


@pytest.mark.parametrize("ending", ["pass", DEADLOCK])
def test_no_process_outlives_its_run(ending):
    spawn = "for _ in range(100):\n pid = os.fork()\n if not pid: os.setsid(); os.fork(); time.sleep(600)\n"
    _, evidence = run(spawn + f"print(os.getcwd().split('/')[-2][::-1], flush=True)\n{ending}", seconds=2)
    scratch = evidence.stdout.strip()[::-1]
    assert scratch.startswith("repro-matrix-")
    assert not [p for p in psutil.process_iter(["cwd"]) if scratch in (p.info["cwd"] or "")]


def test_a_large_environment_arrives_whole():
    env = dict.fromkeys("ABC", "x" * 100000)
    assert child.run(["/bin/sh", "-c", "echo ${#A} ${#C}"], env, 60).stdout == "100000 100000\n"
