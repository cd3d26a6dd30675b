"""Sets up one confined run, in the keeper and then in the process that becomes the command."""

import os

from . import COPIES, landlock
from .calls import ARCHITECTURES, LOCAL_SOCKETS, MACHINE, install_filter
from .guard import Guard
from .overlay import Overlay

MOST_NOTES = 50_000
# In /dev, by the start of their names: what any program writes to, new terminals, and accelerators.
DEVICES = ("null", "zero", "full", "random", "urandom", "ptmx", "pts", "nvidia", "dri", "kfd", "accel", "dxg")


class Cage:
    """The confinement of one run. It may write in `scratch` and `outputs`; `system` folders hold no file of the user's.

    If `readable` is given, it may read nothing else but what it may write.
    The harness hears of its accesses on `report`, in lines of `note FIELD HEX`.
    """

    def __init__(
        self,
        report: int,
        guarded: bool,
        scratch: str,
        outputs: list[str],
        system: list[str],
        hidden: list[str],
        peers: list[str] | None,
        sees_reads: bool,
        readable: tuple[str, ...] | None,
    ) -> None:
        self._report, self._guarded, self._sees_reads = report, guarded, sees_reads
        self._scratch = scratch
        self._has_network = peers is None or bool(peers)
        self._noted: set[tuple[str, str]] = set()
        # The harness reads what is left in `outputs`, and a link there could lead it to any file.
        self._granted = dict.fromkeys(outputs, landlock.EVERYTHING & ~landlock.MAKE_LINK)
        self._granted[scratch] = landlock.EVERYTHING
        devices = (f"/dev/{name}" for name in os.listdir("/dev") if name.startswith(DEVICES))
        self._granted |= {device: landlock.WRITE for device in devices if os.path.exists(device)}
        self._readable = None if readable is None else (*filter(os.path.exists, readable), *self._granted)
        self._outputs, self._hidden = outputs, hidden
        self.guard = Guard(self._new_overlay(), peers, tuple(system), self._note)

    def begin_anew(self) -> None:
        """For the next run in the same cage. The harness has removed the last one's copies."""
        self._noted.clear()
        self.guard.begin(self._new_overlay())

    def _new_overlay(self) -> Overlay:
        return Overlay(f"{self._scratch}/{COPIES}", (self._scratch, *self._outputs), self._hidden)

    def close_around_keeper(self) -> None:
        """The keeper writes the copies, so it is confined too. The run can then signal it, and no other stranger."""
        if MACHINE not in ARCHITECTURES:
            raise OSError(f"confinement is not written for {MACHINE} processors")
        if not landlock.version():
            raise OSError("this kernel has no Landlock, which came with Linux 5.13, or it is switched off")
        if not self._guarded and landlock.version() < landlock.HAS_TRUNCATE:
            raise OSError("a run under a debugger can be confined only from Linux 6.2")
        own = {"/proc": landlock.WRITE, os.path.dirname(self._scratch): landlock.REMOVE_FOLDER}
        if self._readable is not None:  # or else a run could have its keeper copy a file that it may not read
            landlock.drop_capabilities()
        landlock.restrict(self._granted | own, readable=self._readable, own_signals_only=True)

    def close_around_command(self) -> None:
        landlock.restrict(self._granted | {"/proc/self": landlock.WRITE})
        local = LOCAL_SOCKETS if self._readable is None else ()
        families = None if self._has_network else local
        install_filter(guarded=self._guarded, sees_reads=self._sees_reads, families=families)

    def _note(self, field: str, subject: str) -> None:
        if len(self._noted) >= MOST_NOTES:
            field, subject = "overflowed", ""
        if field == "listed" or (field, subject) not in self._noted:
            self._noted.add((field, subject))
            os.write(self._report, f"note {field} x{os.fsencode(subject).hex()}\n".encode())
