import pytest

from tests.support.probing import child, run
from tests.support.wheels import DEADLOCK

HOLD_GIL = """
threading.Thread(target=lambda: [0 for _ in iter(int, 1) if False], daemon=True).start()
libc, mutex = ctypes.PyDLL(None), ctypes.create_string_buffer(128)
for _ in range(2):
    libc.pthread_mutex_lock(mutex)
"""


PROCESSES = "import multiprocessing as mp\n"
FORK_SERVER = f"""
if __name__ == '__main__':
    worker = mp.get_context('forkserver').Process(target=exec, args=[{DEADLOCK!r}])
    worker.start(), worker.join()
"""
DEADLOCKS = {
    "lock": (DEADLOCK, "body"),
    "ignores signals": (f"signal.signal(signal.SIGTERM, signal.SIG_IGN); {DEADLOCK}", "body"),
    "holds the GIL": (HOLD_GIL, "body"),
    "waits for a child": (f"{child(DEADLOCK)})", "body"),
    "polls a child": (f"{child(DEADLOCK)}, capture_output=True)", "body"),
    "reads its own pipe": ("os.read(os.pipe()[0], 1)", "body"),
    "beside a zombie": (f"os.fork() or os._exit(0)\n{DEADLOCK}", "body"),
    "event loop": ("import asyncio; asyncio.run(asyncio.Event().wait())", "body"),
    "parked thread": (f"threading.Thread(target=ctypes.CDLL(None).pause).start(); {DEADLOCK}", "body"),
    "process lock": (f"{PROCESSES}lock = mp.get_context('fork').Lock(); lock.acquire(); lock.acquire()", "body"),
    "fork server": (PROCESSES + FORK_SERVER, "body"),
    "atexit": ("atexit.register(threading.Event().wait)", "exit"),
    "joins a thread": ("threading.Thread(target=threading.Event().wait).start()", "exit"),
}


@pytest.mark.parametrize("name", DEADLOCKS)
def test_a_deadlock_is_proved_and_not_waited_out(name):
    code, phase = DEADLOCKS[name]
    verdict, evidence = run(code)
    assert (verdict.outcome, verdict.phase, evidence.stopped) == ("hang", phase, "deadlock")


ORPHAN = """
reader, writer = os.pipe()
if not os.fork():
    os.setsid()
    if not os.fork():
        time.sleep(1.6)
        os.write(writer, b'x')
    os._exit(0)
os.wait()
os.read(reader, 1)
"""


SLOW = {
    "sleep": "time.sleep(1.6)",
    "timed wait": "threading.Event().wait(1.6)",
    "many short waits": "for _ in range(320): threading.Event().wait(0.005)",
    "alarm": "signal.signal(signal.SIGALRM, lambda *_: os._exit(0)); signal.alarm(2); threading.Event().wait()",
    "slow exit": "atexit.register(time.sleep, 1.6)",
    "slow child": f"{child('import time; time.sleep(1.6)')}, capture_output=True)",
    "woken by an orphan": ORPHAN,
    "threads share the GIL": "def spin():\n while time.process_time() < 1.6: pass\n"
    "for _ in range(3): threading.Thread(target=spin).start()",
}


@pytest.mark.parametrize("name", SLOW)
def test_a_slow_run_is_no_hang(name):
    assert run(SLOW[name])[0].outcome == "clean"
