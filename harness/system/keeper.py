"""Runs one command and sees to it that nothing the command started outlives it.

It runs in a process of its own, which keeper_server.py forks and gives two pipes, CONTROL and REPORT. It
reads the job from CONTROL, and writes `pid N`, then `errno N` or else its times and `status N`, to REPORT.
When the command ends, or CONTROL says `quit` or is closed (which even SIGKILL of the harness does), it kills
every descendant. It imports little, because its memory is copied for every run.

A command whose environment has REPRO_MATRIX_MARKS finds there this process's id and the signals of MARKS. It may send
them to tell how far it got. REPORT gets `mark N` for the last of them, at the end and whenever CONTROL says `mark`.

A job may ask to be traced. Then tracer.py adds its own lines to REPORT, and CONTROL takes its orders too.

A job may ask to be confined. Then confinement/ adds its notes to REPORT. If that cannot be done, REPORT gets
`unconfined WHY`, and the command does not start. When CONTROL says `anew`, the marks, the notes and the copies so far
are forgotten, and REPORT gets the same word.
"""

import marshal
import os
import resource
import select
import sys
import time

TYPE_CHECKING = False
if not TYPE_CHECKING:
    import _signal as signal  # the same, without its enums
else:
    import signal
    from collections.abc import Callable
    from typing import Any, NoReturn, TypeVar

    from harness.system.confinement.cage import Cage
    from harness.system.tracer import Tracer

    T = TypeVar("T")

PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER, PR_SET_PTRACER = 1, 36, 0x59616D61
MARKS = (signal.SIGURG, signal.SIGWINCH)  # harmless to any other process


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


def load(module: str) -> "Any":
    """One that lies beside this file. Going through the harness's package would import much more."""
    __import__(module)
    return sys.modules[module]


def give_up(report: int, why: object) -> "NoReturn":
    attempt(os.write, report, f"unconfined {why}\n".encode())
    os._exit(127)


def become(
    command: list[str], env: dict[str, str], cwd: str, harness: int, report: int, gate: int, cage: "Cage | None"
) -> None:
    os.setsid()
    prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    prctl(PR_SET_PTRACER, harness)  # under Yama, lets the harness's eu-stack attach
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    score = attempt(os.open, "/proc/self/oom_score_adj", os.O_WRONLY)
    if score is not None:
        attempt(os.write, score, b"1000")
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
        attempt(signal.signal, number, signal.SIG_DFL)  # ignored signals would survive the exec
    signal.pthread_sigmask(signal.SIG_UNBLOCK, MARKS)
    if "REPRO_MATRIX_MARKS" in env:
        env["REPRO_MATRIX_MARKS"] = " ".join(map(str, (os.getppid(), *MARKS)))
    os.read(gate, 1)  # until the keeper has attached, if it means to
    try:
        if cage:
            cage.close_around_command()
    except OSError as error:
        give_up(report, f"the kernel refused a seccomp filter or a Landlock rule ({error.strerror})")
    try:
        os.chdir(cwd)
        os.execvpe(command[0], command, env)
    except OSError as error:
        os.write(report, b"errno %d\n" % (error.errno or 0))
    os._exit(127)


def parent_of(pid: str) -> int:
    with open(f"/proc/{pid}/stat", "rb") as stat:
        return int(stat.read().rpartition(b")")[2].split()[1])


def kill_descendants(leader: int, tracer: "Tracer | None") -> None:
    attempt(os.killpg, leader, signal.SIGKILL)
    while (reaped := attempt(os.waitpid, -1, os.WNOHANG)) is not None:
        if tracer:
            tracer.drop(*reaped)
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


def last_mark() -> int:
    pending = signal.sigpending()
    return max((place for place, number in enumerate(MARKS, 1) if number in pending), default=0)


class Orders:
    """What the harness says on CONTROL. `over` is `quit`, or `gone` if it closed the pipe without a word."""

    def __init__(self, control: int) -> None:
        self.control, self.over, self._rest = control, "", b""

    def read(self) -> list[list[str]]:
        data = os.read(self.control, 4096)
        *lines, self._rest = (self._rest + data).split(b"\n")
        if b"quit" in lines or not data:
            self.over = "quit" if data else "gone"
        return [] if self.over else [line.decode().split() for line in lines]


def confine(report: int, traced: bool, terms: "dict[str, object]") -> "Cage":
    if sys.platform != "linux":
        give_up(report, "only Linux can do it")
    try:
        cage: Cage = load("confinement.cage").Cage(report, traced, **terms)
        cage.close_around_keeper()
    except OSError as error:
        give_up(report, error)
    return cage


def attach(leader: int, report: int, cage: "Cage | None") -> "Tracer | None":
    tracer: Tracer = load("tracer").Tracer(leader, report, cage.guard if cage else None)
    if cage and not tracer.attached:
        os.kill(leader, signal.SIGKILL)
        give_up(report, "ptrace is denied here, or the harness is itself being traced")
    return tracer if tracer.attached else None


def begin_anew(cage: "Cage", report: int) -> None:
    while signal.sigtimedwait(MARKS, 0):
        pass
    cage.begin_anew()
    attempt(os.write, report, b"anew 1\n")


def wait(
    leader: int,
    orders: Orders,
    report: int,
    wakeup: int,
    tracer: "Tracer | None",
    cage: "Cage | None",
    facts: dict[str, int],
) -> int | None:
    started, wakeup = time.monotonic_ns(), tracer.notices if tracer else wakeup
    while not orders.over:
        if orders.control in select.select([orders.control, wakeup], [], [])[0]:
            for order in orders.read():
                if order == ["mark"]:
                    attempt(os.write, report, b"mark %d\n" % last_mark())
                elif order == ["anew"] and cage:
                    begin_anew(cage, report)
                elif tracer:
                    tracer.obey(*order)
            continue
        if tracer:
            tracer.read_notices()
        else:
            os.read(wakeup, 4096)
        while True:
            if not tracer or tracer.ending:  # the delay can be read only until the leader is reaped
                facts.update(wall=time.monotonic_ns() - started, delay=attempt(delay_of, leader) or 0)
            tid, status = attempt(os.waitpid, -1, os.WNOHANG) or (0, 0)
            if not tid:
                break
            if tracer and os.WIFSTOPPED(status):
                tracer.stopped(tid, status)
            elif tid == leader:
                return os.waitstatus_to_exitcode(status)
            elif tracer:
                tracer.ended(tid)
    return None


def main(control: int, report: int, harness: int) -> None:
    try:
        with open(control, "rb", closefd=False) as pipe:
            command, env, here, cwd, scratch, traced, terms = marshal.load(pipe)
    except EOFError:
        return
    attempt(os.chdir, here)
    for end in (control, report):
        os.set_inheritable(end, False)
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    wakeup, waker = os.pipe()
    os.set_blocking(waker, False)
    signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    # A stop signal sent to every process of a job reaches the harness too, which then closes the pipe.
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP, *MARKS):
        signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_BLOCK, MARKS)
    cage = confine(report, traced, terms) if terms else None
    gate, opener = os.pipe()
    leader = os.fork()
    if leader == 0:
        become(command, env, cwd, harness, report, gate, cage)
    tracer = attach(leader, report, cage) if traced else None
    attempt(os.write, report, b"pid %d\ntraced %d\n" % (leader, tracer is not None))
    os.write(opener, b".")
    orders, facts = Orders(control), {"wall": 0, "delay": 0}
    status = wait(leader, orders, report, wakeup, tracer, cage, facts)
    if status is None:
        attempt(os.kill, leader, signal.SIGKILL)
    kill_descendants(leader, tracer)
    if status is not None:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        peak = used.ru_maxrss if sys.platform == "darwin" else used.ru_maxrss * 1024
        facts.update(cpu=int((used.ru_utime + used.ru_stime) * 1e9), peak=peak, mark=last_mark(), status=status)
        attempt(os.write, report, "".join(f"{name} {value}\n" for name, value in facts.items()).encode())
    while not orders.over:
        orders.read()
    if orders.over == "gone" and scratch:  # the harness cannot tidy up
        import shutil

        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)
