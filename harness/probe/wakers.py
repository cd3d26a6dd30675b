"""Whether anything outside a process tree could end one of its waits."""

from __future__ import annotations

import os
import socket
import struct
from collections.abc import Set
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from harness.probe.sampling import read

NETLINK_SOCK_DIAG, SOCK_DIAG_BY_FAMILY, NAME_AND_PEER, UNIX_DIAG_NAME, UNIX_DIAG_PEER = 4, 20, 5, 0, 2
ANY = 0xFFFFFFFF


@dataclass(frozen=True)
class ProcessTree:
    """The processes of one run, and what belongs to them alone."""

    pids: Set[int]

    def owns_descriptor(self, pid: int, descriptor: int) -> bool:
        """Whether only this tree can make it ready."""
        target = os.readlink(f"/proc/{pid}/fd/{descriptor}")
        if target.startswith("socket:"):
            return self._owns_socket(int(target[8:-1]))
        return target.startswith("pipe:") or target == "anon_inode:[eventfd]"

    def owns_epoll(self, pid: int, descriptor: int) -> bool:
        entries = Path(f"/proc/{pid}/fdinfo/{descriptor}").read_text().splitlines()
        return all(self.owns_descriptor(pid, int(line.split()[1])) for line in entries if line.startswith("tfd:"))

    def owns_memory(self, pid: int, address: int) -> bool:
        """Shared memory is open to others while it has a name, and to any process that already maps it."""
        for line in _maps(pid):
            span, rights, _, device, inode, *name = line.split(maxsplit=5)
            start, end = (int(part, 16) for part in span.split("-"))
            if start <= address < end:
                return rights[3] == "p" or not (_has_name("".join(name), int(inode)) or self._shared(device, inode))
        return False

    def _shared(self, device: str, inode: str) -> bool:
        for other in {int(name) for name in os.listdir("/proc") if name.isdigit()} - self.pids:
            with suppress(OSError):
                if any(line.split()[3:5] == [device, inode] for line in _maps(other)):
                    return True
        return False

    def _owns_socket(self, inode: int) -> bool:
        """One of a pair with both ends here, or the one on which multiprocessing's fork server listens."""
        facts = _unix_socket(inode)
        if UNIX_DIAG_PEER not in facts:
            return b"/pymp-" in facts.get(UNIX_DIAG_NAME, b"")
        (peer,) = struct.unpack("I", facts[UNIX_DIAG_PEER])
        held = (os.readlink(entry) for pid in self.pids for entry in os.scandir(f"/proc/{pid}/fd"))
        return UNIX_DIAG_NAME not in facts and f"socket:[{peer}]" in held


def caught_signals(pid: int) -> set[int]:
    mask = int(read(f"/proc/{pid}/status").partition("SigCgt:")[2].split()[0], 16)
    return {number for number in range(1, 65) if mask >> (number - 1) & 1}


def _maps(pid: int) -> list[str]:
    return Path(f"/proc/{pid}/maps").read_text(errors="surrogateescape").splitlines()


def _has_name(path: str, inode: int) -> bool:
    """A new semaphore is mapped under a temporary name, which then reads as deleted though it has another."""
    if not path.endswith(" (deleted)") or path.startswith("/SYSV"):
        return True
    folder = os.path.dirname(path)
    return folder not in ("/", "/dev") and any(entry.inode() == inode for entry in os.scandir(folder))


def _unix_socket(inode: int) -> dict[int, bytes]:
    """Its attributes, by the kernel's sock_diag. Empty for any other kind of socket."""
    request = struct.pack("BBHIIIII", socket.AF_UNIX, 0, 0, ANY, inode, NAME_AND_PEER, ANY, ANY)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_SOCK_DIAG) as kernel:
        kernel.send(struct.pack("IHHII", 16 + len(request), SOCK_DIAG_BY_FAMILY, 1, 0, 0) + request)
        reply = kernel.recv(4096)
    facts, offset = {}, 32  # past the message's header and the socket's own
    while struct.unpack_from("H", reply, 4)[0] == SOCK_DIAG_BY_FAMILY and offset < len(reply):
        size, kind = struct.unpack_from("HH", reply, offset)
        facts[kind] = reply[offset + 4 : offset + size]
        offset += (size + 3) & ~3
    return facts
