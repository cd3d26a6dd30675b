"""The keeper's ptrace, which holds a failing process at its very end so that its stacks can be read.

A handler inside the process would be seen by the repro, and would be lost in a native child. An ancestor may trace even
under Yama. Every stop is resumed at once, but one: the exit of a thread that failed, when its fate is settled and
its memory is still there. Like the keeper, this imports little.

A confined run also stops at the system calls that its guard must see.
"""

import ctypes
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.system.confinement.guard import Guard

CONT, DETACH, GETEVENTMSG, GETSIGINFO, GETREGSET = 7, 17, 0x4201, 0x4202, 0x4204
SEIZE, INTERRUPT, LISTEN, UNTIL_CALL_ENDS = 0x4206, 0x4207, 0x4208, 24
OPTIONS = 0x2 | 0x4 | 0x8 | 0x40 | 0x100000  # follow forks, vforks and threads, stop at exits, and die with the keeper
GUARD_OPTIONS = 0x1 | 0x80  # tell the end of a call from a trap, and stop where seccomp says so
EVENT_EXIT, EVENT_CALL, EVENT_STOP = 6, 7, 128
CALL_ENDED = 0x85  # in place of a signal's number
SIGTRAP, SIGKILL, SIGCHLD = 5, 9, 17
SIG_BLOCK, CLD_TRAPPED = 0, 4
CRASHES = (4, 5, 6, 7, 8, 11)  # ILL, TRAP, ABRT, BUS, FPE and SEGV
NT_PRSTATUS = 1
EARLIER_SIGNALS = 2  # a crash handler raises its signal again, perhaps from a stack of its own

_libc = ctypes.CDLL(None)
_libc.ptrace.argtypes = [ctypes.c_long, ctypes.c_long, ctypes.c_void_p, ctypes.c_void_p]
_libc.ptrace.restype = ctypes.c_long


def ptrace(request: int, tid: int, address: int = 0, data: int = 0) -> bool:
    return bool(_libc.ptrace(request, tid, address, data) == 0)


def registers(tid: int) -> str:
    buffer = ctypes.create_string_buffer(512)
    vector = (ctypes.c_size_t * 2)(ctypes.addressof(buffer), len(buffer))
    return buffer.raw[: vector[1]].hex() if ptrace(GETREGSET, tid, NT_PRSTATUS, ctypes.addressof(vector)) else ""


def _child_signals() -> int:
    mask = (ctypes.c_ulong * 16)(1 << (SIGCHLD - 1))
    _libc.sigprocmask(SIG_BLOCK, mask, None)
    return int(_libc.signalfd(-1, mask, os.O_NONBLOCK | os.O_CLOEXEC))


def _message(tid: int) -> int:
    message = ctypes.c_ulong()
    ptrace(GETEVENTMSG, tid, 0, ctypes.addressof(message))
    return message.value


def _event(tid: int) -> int:
    info = (ctypes.c_int * 32)()
    ptrace(GETSIGINFO, tid, 0, ctypes.addressof(info))
    return int(info[2] >> 8)


def status_of(tid: int) -> dict[str, str]:
    try:
        with open(f"/proc/{tid}/status", errors="replace") as status:
            return {name: value.strip() for name, _, value in (line.partition(":") for line in status)}
    except OSError:
        return {}


def _crashes_in(status: dict[str, str], *masks: str) -> set[int]:
    return {number for number in CRASHES for mask in masks if int(status.get(mask, "0"), 16) >> (number - 1) & 1}


class Tracer:
    """Tells the harness of threads as `thread PID TID SIGNAL REGISTERS`, and of a failure as `held TID STATUS`.

    A crash waits for us, and meanwhile another thread may end its process, which would then seem to have ended well.
    That is told as `overtaken PID SIGNAL`, where the signal is 0 if a handler might have survived it.
    `notices` can be read when a process has news, and `ending` is whether the leader has reached its exit.
    """

    def __init__(self, leader: int, report: int, guard: "Guard | None" = None) -> None:
        self.attached = ptrace(SEIZE, leader, 0, OPTIONS | GUARD_OPTIONS if guard else OPTIONS)
        self._guard = guard
        self.notices = _child_signals() if self.attached else -1
        self.ending = False
        self._leader, self._report = leader, report
        self._tids = {leader}
        self._signalled: dict[int, list[tuple[int, str]]] = {}
        self._noticed: dict[int, list[int]] = {}
        self._seen: dict[int, int] = {}
        self._doomed: dict[int, int] = {}
        self._held: set[int] = set()
        self._awaited: set[int] = set()
        self._frozen: dict[int, int] = {}

    def read_notices(self) -> None:
        """A stop is lost if its thread is killed before we look. Only the SIGCHLD that announced it still tells."""
        try:
            data = os.read(self.notices, 128)
        except BlockingIOError:
            return
        _, _, code, tid, *_, number = memoryview(data).cast("i")[:11]
        if code == CLD_TRAPPED and number in CRASHES and number != SIGTRAP:  # every event is announced as a trap
            self._noticed.setdefault(tid, []).append(number)

    def stopped(self, tid: int, status: int) -> None:
        number, event = os.WSTOPSIG(status), status >> 16
        self._tids.add(tid)
        if tid in self._held:  # as `_resume` found
            return
        request = CONT
        if self._guard and event == EVENT_CALL and self._guard.before(tid):
            request = UNTIL_CALL_ENDS
        elif self._guard and number == CALL_ENDED:
            self._guard.after(tid)
            number = 0
        if tid in self._awaited:
            self._frozen[tid] = 0 if event else number
            self._say(f"thread {status_of(tid).get('Tgid', tid)} {tid} 0 {registers(tid)}")
            self._arrived(tid)
        elif event == EVENT_EXIT:
            self._exiting(tid)
        elif event == EVENT_STOP and number != SIGTRAP:  # job control: it stays stopped until SIGCONT
            ptrace(LISTEN, tid)
        elif event or number not in CRASHES:
            self._resume(tid, 0 if event else number, request)
        else:
            self._signalled[tid] = [*self._signalled.get(tid, [])[-EARLIER_SIGNALS:], (number, registers(tid))]
            self._seen[tid] = self._seen.get(tid, 0) + 1
            if number not in _crashes_in(status_of(tid), "SigCgt", "SigIgn"):
                self._doomed[tid] = number
            self._resume(tid, number)

    def _resume(self, tid: int, number: int, request: int = CONT) -> None:
        """A thread that was killed since we heard of it has gone on to its exit, which resuming would pass over."""
        if _event(tid) == EVENT_EXIT:
            self._exiting(tid)
        else:
            ptrace(request, tid, 0, number)

    def ended(self, tid: int) -> None:
        self._tids.discard(tid)
        for known in (self._signalled, self._noticed, self._seen, self._doomed, self._frozen):
            known.pop(tid, None)
        self._arrived(tid)

    def _exiting(self, tid: int) -> None:
        facts, status = status_of(tid), os.waitstatus_to_exitcode(_message(tid) & 0xFFFF)
        pid = int(facts.get("Tgid", tid))
        self.ending = self.ending or tid == self._leader
        self.read_notices()
        undelivered = set(self._noticed.get(tid, [])[self._seen.get(tid, 0) :]) - _crashes_in(facts, "SigIgn")
        crash = self._doomed.get(tid) or min(undelivered - _crashes_in(facts, "SigCgt"), default=0)
        if (crash or undelivered) and status >= 0:
            self._say(f"overtaken {pid} {crash}")
        if crash:
            # One that was killed as we read it gave no registers. It has not run since, so it still has the same.
            states = [state or registers(tid) for number, state in self._signalled.get(tid, []) if number == crash]
            self._hold(pid, tid, -crash, states if tid in self._doomed else [*states, registers(tid)])
        elif status > 0 and tid == pid:
            self._hold(pid, tid, status, [registers(tid)])
        else:
            ptrace(CONT, tid)

    def _hold(self, pid: int, tid: int, status: int, states: list[str]) -> None:
        self._held.add(tid)
        for state in states:
            self._say(f"thread {pid} {tid} {max(0, -status)} {state}")
        self._say(f"held {tid} {status}")

    def obey(self, order: str, tid: str = "0") -> None:
        if order == "resume":
            self._held.discard(int(tid))
            ptrace(CONT, int(tid))
        elif order == "freeze":
            self._freeze()
        elif order == "release":
            self._release()

    def drop(self, tid: int, status: int) -> None:
        """Once the run is over. Even SIGKILL does not end a process that is stopped at its exit."""
        stopped = {tid} if os.WIFSTOPPED(status) else set()
        for each in (*self._held, *self._frozen, *stopped):
            try:  # noqa: SIM105 - importing contextlib would slow every start
                os.kill(each, SIGKILL)
            except OSError:
                pass
            ptrace(CONT, each)
        self._held, self._frozen = set(), {}

    def _freeze(self) -> None:
        """Stops every thread, tells of each, and then says `frozen`."""
        alive = (tid for tid in self._tids if not status_of(tid).get("State", "Z").startswith("Z"))
        self._awaited = {tid for tid in alive if ptrace(INTERRUPT, tid)} | {0}
        self._arrived(0)

    def _arrived(self, tid: int) -> None:
        if tid in self._awaited:
            self._awaited.remove(tid)
            if not self._awaited:
                self._say("frozen 1")

    def _release(self) -> None:
        """Lets go of what is frozen, so that a debugger can attach."""
        for tid, number in self._frozen.items():
            ptrace(DETACH, tid, 0, number)
        self._frozen = {}
        self._say("released 1")

    def _say(self, line: str) -> None:
        try:  # noqa: SIM105 - importing contextlib would slow every start
            os.write(self._report, f"{line}\n".encode())
        except OSError:
            pass
