"""Which addresses a confined run may reach: its own servers, and the peers that it was granted."""

import _socket as socket  # the same, without its enums
import errno
import os

from .overlay import failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

THIS_MACHINE = "localhost"
HARMLESS_FAMILIES = (socket.AF_UNSPEC, 16)  # the first undoes a connection, and AF_NETLINK asks the kernel


def family_of(address: bytes) -> int:
    return int.from_bytes(address[:2], "little")


def socket_path(address: bytes) -> str:
    """The file that an address names, if it names one."""
    return os.fsdecode(address[2:].partition(b"\0")[0]) if family_of(address) == socket.AF_UNIX else ""


def _host_and_port(address: bytes) -> tuple[str, int]:
    family = family_of(address)
    host = socket.inet_ntop(family, address[4:8] if family == socket.AF_INET else address[8:24])
    port = int.from_bytes(address[2:4], "big")
    try:
        trial = socket.socket(family, socket.SOCK_DGRAM)
        try:
            trial.bind((host, 0))  # which only an address of this machine allows
        finally:
            trial.close()
    except OSError:
        return host, port
    return THIS_MACHINE, port


class Network:
    """The run's sockets. A peer is named `HOST:PORT`, or `unix:NAME`. With `peers` as None, all are granted."""

    def __init__(self, peers: list[str] | None, note: "Callable[[str, str], None]") -> None:
        self._peers = peers
        self._note = note
        self._own_sockets: set[str] = set()
        self._own_names: set[bytes] = set()

    def bind(self, link: str, address: bytes) -> None:
        """`link` is the socket's entry in /proc."""
        self._own_sockets.add(os.readlink(link))
        family = family_of(address)
        if family == socket.AF_UNIX:
            self._own_names.add(address)
        elif family in (socket.AF_INET, socket.AF_INET6):
            if port := _host_and_port(address)[1]:
                self._note("ports", f"{THIS_MACHINE}:{port}")
        elif family not in HARMLESS_FAMILIES:
            self.admit(f"family {family}:0")

    def reach(self, link: str, address: bytes) -> None:
        """Raises OSError if the run may not connect or send there."""
        self._own_sockets.add(os.readlink(link))
        family = family_of(address)
        if family == socket.AF_UNIX:
            if address not in self._own_names:
                self.admit("unix:@" + os.fsdecode(address[2:].replace(b"\0", b"")))
        elif family in (socket.AF_INET, socket.AF_INET6):
            host, port = _host_and_port(address)
            if not (host == THIS_MACHINE and self._is_own_port(port)):
                self.admit(f"{host}:{port}")
        elif family not in HARMLESS_FAMILIES:
            self.admit(f"family {family}:0")

    def admit(self, peer: str) -> None:
        self._note("peers", peer)
        if self._peers is None or _without_host(peer) in map(_without_host, self._peers):
            return
        self._note("refused", peer)
        raise failure(errno.ECONNREFUSED)

    def _is_own_port(self, port: int) -> bool:
        for table in ("tcp", "tcp6", "udp", "udp6"):
            if not os.path.exists(f"/proc/net/{table}"):
                continue
            with open(f"/proc/net/{table}") as rows:
                for row in map(str.split, rows):
                    if row[1].endswith(f":{port:04X}") and f"socket:[{row[9]}]" in self._own_sockets:
                        return True
        return False


def _without_host(peer: str) -> str:
    """One name may lead to another address at each look-up, so for other machines only the port counts."""
    return peer if peer.startswith(("unix:", f"{THIS_MACHINE}:")) else peer.rpartition(":")[2]
