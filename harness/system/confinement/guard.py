"""Answers each call at which a confined run stops: notes it, and turns it to the run's private copy or refuses it."""

import errno
import os
import stat
import struct

from . import KERNEL_FILES, is_within
from .calls import AT_FOLLOW, AT_NOFOLLOW, AT_REMOVEDIR, BY_NUMBER, O_WRITING, Call
from .network import Network, family_of, socket_path
from .overlay import Overlay, failure, mode_of
from .stopped import StoppedCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

CURRENT_FOLDER = -100  # AT_FDCWD
LONGEST_ADDRESS, MOST_MESSAGES, MESSAGE_BYTES = 110, 1024, 64


class Named:
    """A file that a call names: its resolved `path`, and the `position` of the argument that spells it, if one does."""

    def __init__(self, path: str, position: int | None, spelling: str) -> None:
        self.path = path
        self.position = position
        self.spelling = spelling


class Guard:
    """The keeper's answer to the calls of one run.

    `note` takes a field of the run's accesses, and a path or an address. Reading in `system` folders is not noted.
    """

    def __init__(
        self, overlay: Overlay, peers: list[str] | None, system: tuple[str, ...], note: "Callable[[str, str], None]"
    ) -> None:
        self._peers = peers
        self._system = system
        self._system_prefixes = tuple(folder + "/" for folder in system)
        self._note = note
        self._altered: dict[int, StoppedCall] = {}
        self.begin(overlay)

    def begin(self, overlay: Overlay) -> None:
        """Of a run that has changed nothing yet, and has no server of its own."""
        self._overlay = overlay
        self._network = Network(self._peers, self._note)
        self._has_changed_the_system = False

    def before(self, tid: int) -> bool:
        """Returns whether `after` must be called when the call ends."""
        try:
            stopped = StoppedCall(tid)
        except OSError:  # it has been killed
            return False
        try:
            self._answer(stopped, BY_NUMBER[stopped.number])
        except (OSError, ValueError, OverflowError, struct.error) as error:
            try:
                stopped.answer(-(getattr(error, "errno", None) or errno.EINVAL))
            except OSError:
                return False
        if stopped.is_altered:
            self._altered[tid] = stopped
        return stopped.is_altered

    def after(self, tid: int) -> None:
        try:
            self._altered.pop(tid).restore()
        except (KeyError, OSError):  # it has been killed, or has started another program
            return

    def _answer(self, stopped: StoppedCall, call: Call) -> None:
        if call.action == "trace":
            self._note("debugger", "")
            return
        if not call.places:
            self._use_address(stopped, call.action)
            return
        flags = 0 if call.flags is None else stopped.arguments[call.flags]
        is_reading = call.action in ("look", "enter") or (call.action == "open" and not flags & O_WRITING)
        spelling = "" if call.places[0][1] is None else stopped.path(call.places[0][1])
        if is_reading and self._is_plainly_the_systems(spelling):  # as nearly all are
            return
        file = self._named(stopped, call.places[0], follow=_follows(call, flags))
        if is_reading:
            self._read(stopped, file, call.action, flags)
        elif call.action == "open":
            self._open_for_writing(stopped, file, flags)
        elif call.action == "change":
            self._open_for_writing(stopped, file, os.O_WRONLY)
        elif call.action == "set":
            self._set_attributes(stopped, file)
        elif call.action == "make":
            self._make(stopped, file)
        elif call.action == "link":
            self._link(stopped, file, self._named(stopped, call.places[1], follow=False))
        elif call.action == "rename":
            self._rename(stopped, file, self._named(stopped, call.places[1], follow=False))
        else:
            self._remove(stopped, file, folder=call.action == "remove folder" or bool(flags & AT_REMOVEDIR))

    def _is_plainly_the_systems(self, spelling: str) -> bool:
        return spelling.startswith(self._system_prefixes) and "/.." not in spelling and not self._has_changed_the_system

    def _named(self, stopped: StoppedCall, place: tuple[int | None, int | None], *, follow: bool) -> Named:
        descriptor_at, path_at = place
        descriptor = CURRENT_FOLDER if descriptor_at is None else stopped.descriptor(descriptor_at)
        spelling = "" if path_at is None else stopped.path(path_at)
        if descriptor == CURRENT_FOLDER and not spelling:
            raise failure(errno.ENOENT)
        path = self._resolve(stopped.tid, descriptor, spelling, follow=follow or not spelling)
        return Named(path, path_at if spelling else None, spelling)

    def _resolve(self, tid: int, descriptor: int, spelling: str, *, follow: bool) -> str:
        if not spelling.startswith("/"):
            start = "cwd" if descriptor == CURRENT_FOLDER else f"fd/{descriptor}"
            spelling = f"/proc/{tid}/{start}/{spelling}".removesuffix("/")
        return self._overlay.resolve(spelling, tid, follow=follow)

    def _turn(self, stopped: StoppedCall, file: Named, target: str) -> None:
        """Has the kernel make the call on `target`."""
        if file.position is None or target == file.spelling or is_within(target, KERNEL_FILES):
            return
        if self._overlay.is_in_use:  # until then the kernel finds what we find
            slash = "/" if file.spelling.endswith("/") else ""
            stopped.replace(file.position, os.fsencode(target + slash) + b"\0")

    def _read(self, stopped: StoppedCall, file: Named, action: str, flags: int) -> None:
        path, overlay = file.path, self._overlay
        if not is_within(path, self._system):
            self._note("read", path)
            if action == "open" and flags & os.O_DIRECTORY:
                self._note("listed", path)
        target = overlay.locate(path)
        if target != path and stat.S_ISDIR(mode_of(target)):
            if action == "open":
                overlay.fill(path)
            elif action == "enter" and overlay.is_real(path):  # so that getcwd gives the usual answer
                target = path
        self._turn(stopped, file, target)

    def _note_change(self, kind: str, path: str) -> None:
        self._note(kind, path)
        if not self._overlay.is_own(path):
            self._note("copied", "")
            self._has_changed_the_system = self._has_changed_the_system or is_within(path, self._system)

    def _open_for_writing(self, stopped: StoppedCall, file: Named, flags: int) -> None:
        path, overlay = file.path, self._overlay
        mode = mode_of(overlay.locate(path))
        is_device = mode and not stat.S_ISREG(mode) and not stat.S_ISDIR(mode) and overlay.locate(path) == path
        if is_device or is_within(path, KERNEL_FILES):  # it has no copy, so Landlock decides
            return
        if self._is_bytecode(path):
            self._note("uncompiled", path)
            raise failure(errno.EACCES)
        if flags & os.O_TMPFILE == os.O_TMPFILE:  # a file with no name, in the folder that is named
            self._turn(stopped, file, overlay.for_writing(path))
            return
        self._note_change("appended" if flags & os.O_APPEND else "written", path)
        if not mode and flags & os.O_CREAT:
            self._note("created", path)
        if mode and flags & os.O_CREAT and flags & os.O_EXCL:
            raise failure(errno.EEXIST)
        if not mode and not flags & os.O_CREAT and BY_NUMBER[stopped.number].action == "open":
            raise failure(errno.ENOENT)
        if mode and not os.access(overlay.locate(path), os.W_OK):
            raise failure(errno.EACCES)
        self._turn(stopped, file, overlay.for_writing(path, keep_content=not flags & os.O_TRUNC))

    def _is_bytecode(self, path: str) -> bool:
        """Python's cache of a module from outside. A copy of it would be of no use to the next run."""
        return "/__pycache__" in path and not self._overlay.is_own(path)

    def _set_attributes(self, stopped: StoppedCall, file: Named) -> None:
        path, overlay = file.path, self._overlay
        if is_within(path, KERNEL_FILES):  # a pipe, a file that has no name, or the kernel's own
            stopped.answer(0)
            return
        self._note_change("written", path)
        if file.position is not None:
            self._turn(stopped, file, overlay.for_writing(path))
        elif not overlay.is_own(os.readlink(f"/proc/{stopped.tid}/fd/{stopped.descriptor(0)}")):
            stopped.answer(0)  # the descriptor is the real file's, and cannot be turned to a copy

    def _make(self, stopped: StoppedCall, file: Named) -> None:
        if self._is_bytecode(file.path):  # so that Python goes on, and tells which file it would save there
            stopped.answer(0)
            return
        self._turn(stopped, file, self._new(file.path))

    def _new(self, path: str) -> str:
        self._note_change("written", path)
        if mode_of(self._overlay.locate(path)):
            raise failure(errno.EEXIST)
        self._note("created", path)
        return self._overlay.for_writing(path)

    def _link(self, stopped: StoppedCall, source: Named, link: Named) -> None:
        if not is_within(source.path, KERNEL_FILES):
            self._note("read", source.path)
            self._turn(stopped, source, self._overlay.for_writing(source.path))
        self._make(stopped, link)

    def _rename(self, stopped: StoppedCall, source: Named, destination: Named) -> None:
        overlay = self._overlay
        self._note_change("deleted", source.path)
        self._note_change("written", destination.path)
        os.lstat(overlay.locate(source.path))
        if not mode_of(overlay.locate(destination.path)):
            self._note("created", destination.path)
        targets = overlay.for_moving(source.path), overlay.for_moving(destination.path)
        self._turn(stopped, source, targets[0])
        self._turn(stopped, destination, targets[1])

    def _remove(self, stopped: StoppedCall, file: Named, *, folder: bool) -> None:
        self._note_change("deleted", file.path)
        if file.spelling.rstrip("/").rpartition("/")[2] in (".", ".."):
            raise failure(errno.EINVAL)
        if self._overlay.is_own(file.path):
            self._turn(stopped, file, file.path)
        else:
            self._overlay.remove(file.path, folder=folder)
            stopped.answer(0)

    def _use_address(self, stopped: StoppedCall, action: str) -> None:
        link = f"/proc/{stopped.tid}/fd/{stopped.descriptor(0)}"
        position = 4 if action == "send to" else 1
        for pointer, size in _addresses(stopped, action, position):
            address = stopped.read(pointer, min(size, LONGEST_ADDRESS))
            if spelling := socket_path(address):
                target = self._socket_file(stopped.tid, spelling, is_new=action == "bind")
                if self._overlay.is_in_use and target.startswith(self._overlay.copies) and "message" not in action:
                    turned = struct.pack("H", family_of(address)) + os.fsencode(self._overlay.short(target)) + b"\0"
                    stopped.replace(position, turned)
                    stopped.replace(position + 1, len(turned))
            elif action == "bind":
                self._network.bind(link, address)
            else:
                self._network.reach(link, address)

    def _socket_file(self, tid: int, spelling: str, *, is_new: bool) -> str:
        path = self._resolve(tid, CURRENT_FOLDER, spelling, follow=not is_new)
        if is_new:
            try:
                return self._new(path)
            except FileExistsError:
                raise failure(errno.EADDRINUSE) from None
        target = self._overlay.locate(path)
        if not self._overlay.is_own(target) and mode_of(target):
            self._network.admit(f"unix:{path}")
        return target


def _follows(call: Call, flags: int) -> bool:
    if call.action == "open":
        is_exclusive = flags & os.O_CREAT and flags & os.O_EXCL
        return not (flags & os.O_NOFOLLOW or is_exclusive)
    if call.action == "link":
        return bool(flags & AT_FOLLOW)
    return call.follows and not flags & AT_NOFOLLOW


def _addresses(stopped: StoppedCall, action: str, position: int) -> list[tuple[int, int]]:
    """Where each address of a call lies in the thread's memory, and its size."""
    if action in ("send message", "send messages"):
        number = 1 if action == "send message" else min(stopped.descriptor(2), MOST_MESSAGES)
        headers = (stopped.read(stopped.arguments[1] + n * MESSAGE_BYTES, 12) for n in range(number))
        found = [struct.unpack("=QI", header) for header in headers]
    else:
        found = [(stopped.arguments[position], stopped.descriptor(position + 1))]
    return [(pointer, size) for pointer, size in found if pointer and size > 0]
