"""Waits that a process outside the run can end. Here that is the test."""

import ctypes
import os
import signal
import socket
import threading
import time

from tests.support.probing import run
from tests.support.project import eventually


def woken(code, wake, folder):
    ready = folder / "ready"

    def later():
        eventually(lambda: ready.exists() and ready.read_text())
        time.sleep(1.8)
        wake(int(ready.read_text()))

    threading.Thread(target=later, daemon=True).start()
    return run(code.replace("READY", f"print(os.getpid(), file=open({str(ready)!r}, 'w'), flush=True)"))[0].outcome


def test_a_named_semaphore_is_no_proof(tmp_path):
    name, libc = f"/repro-matrix-test-{os.getpid()}".encode(), ctypes.CDLL(None)
    libc.sem_open.restype = ctypes.c_void_p
    code = f"""
libc = ctypes.CDLL(None); libc.sem_open.restype = ctypes.c_void_p
semaphore = ctypes.c_void_p(libc.sem_open({name!r}, os.O_CREAT, 0o600, 0))
READY; libc.sem_wait(semaphore)"""
    try:
        assert woken(code, lambda _: libc.sem_post(ctypes.c_void_p(libc.sem_open(name, 0))), tmp_path) == "clean"
    finally:
        libc.sem_unlink(name)


def test_an_event_loop_with_a_connection_is_no_proof(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"""
import asyncio
async def main():
    reader, writer = await asyncio.open_connection(*{server.getsockname()})
    READY; await reader.read()
asyncio.run(main())"""
        assert woken(code, lambda _: server.accept()[0].close(), tmp_path) == "clean"


def test_a_wait_for_a_signal_is_no_proof(tmp_path):
    code = "signal.signal(signal.SIGUSR1, lambda *_: None); READY; signal.pause()"
    assert woken(code, lambda pid: os.kill(pid, signal.SIGUSR1), tmp_path) == "clean"
