"""Runs one command and sees to it that nothing the command started outlives it.

This file is a program of its own, run as `python -I -S keeper.py CONTROL REPORT` with two pipes. It
reads the job from CONTROL, and writes `pid N`, then `errno N` or else its times and `status N`, to REPORT.
When the command ends, or CONTROL is written to or closed (which even SIGKILL of the harness does), it kills
every descendant. It imports little, because it starts once per run.
"""

import marshal
import os
import resource
import select
import signal
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")

PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER, PR_SET_PTRACER = 1, 36, 0x59616D61


def prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(option, *(ctypes.c_ulong(n) for n in (value, 0, 0, 0)))


def attempt(action: "Callable[..., T]", *args: object) -> "T | None":
    """Processes and pipes vanish at any moment, and importing contextlib would slow every start."""
    try:
        return action(*args)
    except OSError:
        return None


def become(command: list[str], env: dict[str, str], cwd: str, harness: int, report: int) -> None:
    os.setsid()
    prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    prctl(PR_SET_PTRACER, harness)  # under Yama, lets the harness's eu-stack attach
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    score = attempt(os.open, "/proc/self/oom_score_adj", os.O_WRONLY)
    if score is not None:
        attempt(os.write, score, b"1000")
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
        attempt(signal.signal, number, signal.SIG_DFL)  # ignored signals would survive the exec
    try:
        os.chdir(cwd)
        os.execvpe(command[0], command, env)
    except OSError as error:
        os.write(report, b"errno %d\n" % (error.errno or 0))
    os._exit(127)


def parent_of(pid: str) -> int:
    with open(f"/proc/{pid}/stat", "rb") as stat:
        return int(stat.read().rpartition(b")")[2].split()[1])


def kill_descendants(leader: int) -> None:
    attempt(os.killpg, leader, signal.SIGKILL)
    while (reaped := attempt(os.waitpid, -1, os.WNOHANG)) is not None:
        if reaped[0]:
            continue
        # Orphans become our children, so killing children until none is left reaches every descendant.
        for name in attempt(os.listdir, "/proc") or ():
            if name.isdigit() and attempt(parent_of, name) == os.getpid():
                attempt(os.killpg, int(name), signal.SIGKILL)
                attempt(os.kill, int(name), signal.SIGKILL)
        select.select([], [], [], 0.002)


def delay_of(pid: int) -> int:
    """Nanoseconds for which it could have run, and had no core."""
    with open(f"/proc/{pid}/schedstat", "rb") as stat:
        return int(stat.read().split()[1])


def wait(leader: int, control: int, wakeup: int, started: int, facts: dict[str, int]) -> int | None:
    while control not in select.select([control, wakeup], [], [])[0]:
        os.read(wakeup, 4096)
        ended, delay = time.monotonic_ns(), attempt(delay_of, leader) or 0  # it can be read only until it is reaped
        while (reaped := attempt(os.waitpid, -1, os.WNOHANG)) and reaped[0]:
            if reaped[0] == leader:
                facts.update(wall=ended - started, delay=delay)
                return os.waitstatus_to_exitcode(reaped[1])
    return None


def main() -> None:
    control, report = int(sys.argv[1]), int(sys.argv[2])
    try:
        with open(control, "rb", closefd=False) as pipe:
            command, env, cwd, scratch = marshal.load(pipe)
    except EOFError:
        return
    for end in (control, report):
        os.set_inheritable(end, False)
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    wakeup, waker = os.pipe()
    os.set_blocking(waker, False)
    signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    # A stop signal sent to every process of a job reaches the harness too, which then closes the pipe.
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    harness = os.getppid()
    started = time.monotonic_ns()
    leader = os.fork()
    if leader == 0:
        become(command, env, cwd, harness, report)
    attempt(os.write, report, b"pid %d\n" % leader)
    facts: dict[str, int] = {}
    status = wait(leader, control, wakeup, started, facts)
    if status is None:
        attempt(os.kill, leader, signal.SIGKILL)
    kill_descendants(leader)
    if status is not None:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        peak = used.ru_maxrss if sys.platform == "darwin" else used.ru_maxrss * 1024
        facts.update(cpu=int((used.ru_utime + used.ru_stime) * 1e9), peak=peak, status=status)
        attempt(os.write, report, "".join(f"{name} {value}\n" for name, value in facts.items()).encode())
    if not os.read(control, 1) and scratch:  # closed without a word: the harness cannot tidy up
        import shutil

        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    main()
