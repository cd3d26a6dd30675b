"""A run's private view of the file system: the real one, under the copies of what the run has changed.

A path outside the run's own folders has its copy at the same path below one folder, `copies`. The run sees the copy if
there is one, nothing if it has removed the real file or that is hidden from it, and else the real file.

A real folder that has a copy is listed through that copy. So the copy is first given an empty stub for each real entry.
"""

import errno
import os
import stat

from . import KERNEL_FILES, is_within

MOST_LINKS = 40
MOST_COPIED_BYTES = 2 * 10**9


def mode_of(path: str) -> int:
    """0 if nothing is there."""
    try:
        return os.lstat(path).st_mode
    except OSError:
        return 0


def failure(number: int) -> OSError:
    return OSError(number, os.strerror(number))


class Overlay:
    """Every path that its methods take is absolute, and has been through `resolve`."""

    def __init__(self, copies: str, own_folders: tuple[str, ...], hidden: list[str]) -> None:
        self.copies = copies
        self._own_folders = own_folders
        self._removed = set(hidden)
        self._stubs: set[str] = set()
        self._copied_bytes = self._links = 0
        self.is_in_use = bool(hidden)
        for folder in map(os.path.dirname, hidden):
            if not self._is_removed(folder):
                self._copy_folder(folder)

    def is_own(self, path: str) -> bool:
        return is_within(path, self._own_folders)

    def resolve(self, path: str, tid: int, *, follow: bool) -> str:
        """The path without symbolic links, as the thread `tid` would find it."""
        pending, resolved, links = path.split("/")[::-1], "", 0
        while pending:
            name = pending.pop()
            if name in ("", "."):
                continue
            if name == "..":
                resolved = resolved.rpartition("/")[0]
                continue
            step = f"{resolved}/{name}"
            if step == self.copies:  # a run learns of it from getcwd
                resolved = ""
            elif step in ("/proc/self", "/proc/thread-self"):
                resolved = f"/proc/{tid}"
            elif (pending or follow) and (target := self._target_of(step)):
                links += 1
                if links > MOST_LINKS:
                    raise failure(errno.ELOOP)
                pending += target.split("/")[::-1]
                resolved = "" if target.startswith("/") else resolved
            else:
                resolved = step
        return resolved or "/"

    def _target_of(self, path: str) -> str | None:
        try:
            target = os.readlink(self.locate(path))
        except OSError:
            return None
        is_nameless = not os.path.isabs(target) or target.endswith(" (deleted)")
        return None if path.startswith("/proc/") and is_nameless else target  # as the pipe behind /dev/stdout is

    def locate(self, path: str) -> str:
        """Where the file that the run sees at `path` is, or would be."""
        if not self.is_in_use or path in self._stubs or self.is_own(path):
            return path
        if os.path.lexists(self.copies + path) or self._is_removed(path):
            return self.copies + path
        return path

    def short(self, copy: str) -> str:
        """Another name for a copy, through a link to its folder. A socket's address has room for few characters."""
        self._links += 1
        link = f"{os.path.dirname(self.copies)}/.{self._links}"
        os.symlink(os.path.dirname(copy), link)
        return f"{link}/{os.path.basename(copy)}"

    def is_real(self, path: str) -> bool:
        """Whether the run can still see what really lies at `path`."""
        return not self._is_removed(path) and os.path.lexists(path)

    def _is_removed(self, path: str) -> bool:
        while path and path not in self._removed:
            path = path.rpartition("/")[0]
        return bool(path)

    def fill(self, folder: str) -> None:
        """Readies a folder's copy for being listed."""
        if self._is_removed(folder) or not os.path.isdir(folder):
            return
        for name in os.listdir(folder):
            path = os.path.join(folder, name)
            if path not in self._removed and not os.path.lexists(self.copies + path):
                self._stub(path)

    def _stub(self, path: str) -> None:
        mode = mode_of(path)
        if stat.S_ISDIR(mode):
            self._copy_folder(path)
        elif stat.S_ISLNK(mode):
            os.symlink(os.readlink(path), self.copies + path)
        elif mode:
            os.close(os.open(self.copies + path, os.O_CREAT))
            self._stubs.add(path)

    def _copy_folder(self, folder: str) -> None:
        os.makedirs(self.copies + folder, exist_ok=True)

    def _enter_parent(self, path: str, *, changes_entries: bool) -> None:
        """Raises what the kernel would if the folder were missing, or closed to this user."""
        folder = os.path.dirname(path)
        if not stat.S_ISDIR(os.lstat(self.locate(folder)).st_mode):
            raise failure(errno.ENOTDIR)
        if changes_entries and self.is_real(folder) and not os.access(folder, os.W_OK):
            raise failure(errno.EACCES)
        self.is_in_use = True
        self._copy_folder(folder)

    def for_writing(self, path: str, *, keep_content: bool = True) -> str:
        """The copy that takes a change to `path`. It is made now, if there is a real file to make it from."""
        if self.is_own(path):
            return path
        exists = os.path.lexists(self.locate(path))
        self._enter_parent(path, changes_entries=not exists)
        if exists and self.locate(path) == path:
            self._copy(path, keep_content)
        return self.copies + path

    def _copy(self, path: str, keep_content: bool) -> None:
        if is_within(path, KERNEL_FILES):  # the keeper may read more of them than the run may
            raise failure(errno.EACCES)
        real, copy = os.lstat(path), self.copies + path
        if not stat.S_ISREG(real.st_mode):
            if path not in self._stubs:
                self._stub(path)
            return
        self._copied_bytes += real.st_size if keep_content else 0
        if self._copied_bytes > MOST_COPIED_BYTES:
            raise failure(errno.ENOSPC)
        import shutil  # few runs get here

        shutil.copyfile(path if keep_content else os.devnull, copy)
        os.chmod(copy, stat.S_IMODE(real.st_mode) & 0o777)
        os.utime(copy, ns=(real.st_atime_ns, real.st_mtime_ns))
        self._stubs.discard(path)

    def for_moving(self, path: str) -> str:
        """A whole copy, behind which the real file or tree is no longer seen."""
        if self.is_own(path):
            return path
        self._enter_parent(path, changes_entries=True)
        self._copy_tree(path)
        self._removed.add(path)
        return self.copies + path

    def _copy_tree(self, path: str) -> None:
        copy = self.for_writing(path)
        if stat.S_ISDIR(mode_of(copy)) and not self.is_own(path):
            self.fill(path)
            for name in os.listdir(copy):
                self._copy_tree(f"{path}/{name}")

    def remove(self, path: str, *, folder: bool) -> None:
        """As unlink or rmdir would, and with their errors."""
        os.lstat(self.locate(path))
        self._enter_parent(path, changes_entries=True)
        copy = self.copies + path
        if not os.path.lexists(copy):
            self._stub(path)
        if folder:
            if stat.S_ISDIR(mode_of(copy)):
                self.fill(path)
            os.rmdir(copy)
        else:
            os.unlink(copy)
        self._stubs.discard(path)
        self._removed.add(path)
