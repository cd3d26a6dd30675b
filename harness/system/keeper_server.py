"""Forks a keeper for each child, which takes a fifth of the time that starting a Python for it would.

This file is a program of its own, which keepers.py starts with a socket as its stdin. A request is one byte, with four
descriptors: the command's stdout and stderr, and keeper.py's CONTROL and REPORT. The answer is a line with the keeper's
process id, or minus the number of an error. It ends when the socket is closed and its last keeper is gone.

It never reads a job, so no keeper's memory holds anything of another's.
"""

import os
import sys

TYPE_CHECKING = False
if not TYPE_CHECKING:
    import _signal as signal  # the same, without their enums
    import _socket as socket

    import keeper
else:
    import signal
    import socket

    from harness.system import keeper

DESCRIPTOR_BYTES = 4 * 4


def reap(flags: int) -> None:
    while (keeper.attempt(os.waitpid, -1, flags) or (0, 0))[0]:
        pass


def serve(requests: "socket.socket") -> list[int]:
    """Returns only in a new keeper, with its descriptors."""
    signal.signal(signal.SIGCHLD, lambda *_: reap(os.WNOHANG))
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):  # as for a keeper, the harness decides when to stop
        signal.signal(number, lambda *_: None)
    while (request := keeper.attempt(requests.recvmsg, 1, socket.CMSG_SPACE(DESCRIPTOR_BYTES))) and request[0]:
        descriptors = list(memoryview(request[1][0][2]).cast("i"))
        try:
            answer = os.fork()
        except OSError as error:
            answer = -(error.errno or 1)
        if answer == 0:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            return descriptors
        for descriptor in descriptors:
            os.close(descriptor)
        keeper.attempt(requests.send, b"%d\n" % answer)
    reap(0)
    os._exit(0)


def main() -> None:
    harness = os.getppid()
    if sys.platform == "linux":
        keeper.load("tracer")
        keeper.load("confinement.cage")
    requests = socket.socket(fileno=0)
    stdout, stderr, control, report = serve(requests)

    requests.detach()
    os.setsid()
    for number, descriptor in enumerate([os.open(os.devnull, os.O_RDWR), stdout, stderr]):
        os.dup2(descriptor, number)
        os.close(descriptor)
    keeper.main(control, report, harness)
