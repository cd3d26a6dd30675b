"""What the tools have printed in one search for a pass, so that none is run twice, even after an interruption."""

from __future__ import annotations

import shutil
import threading
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from harness.system.files import write_atomic

LARGEST = 1_000_000  # bytes of one, compressed; the cache's budget does not count these files

Ending = TypeVar("Ending")
Listener = Callable[[bytes], None]


class Printouts:
    """A folder with a file for each run: a line that says how it ended, and then all that it printed.

    Safe to share between threads.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._locking = threading.Lock()

    def once(
        self, key: str, kind: type[Ending], run: Callable[[Listener], Ending], listener: Listener = lambda _: None
    ) -> Ending:
        """How the run ended. The `listener` hears what it printed, whether it is made now or was made before."""
        path, adapter = self.folder / key, TypeAdapter(kind)
        with self._holding(key):
            if kept := _read(path, adapter):
                listener(kept[1])
                return kept[0]
            copy = _Copy(listener)
            ending = run(copy.feed)
            if packed := copy.finish():
                with suppress(OSError):  # it is then only run again
                    write_atomic(path, adapter.dump_json(ending) + b"\n" + packed)
            return ending

    def forget(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    @contextmanager
    def _holding(self, key: str) -> Iterator[None]:
        with self._locking:
            lock = self._locks[key]
        with lock:
            yield


def _read(path: Path, adapter: TypeAdapter[Ending]) -> tuple[Ending, bytes] | None:
    with suppress(OSError, ValueError, zlib.error):
        ending, _, packed = path.read_bytes().partition(b"\n")
        return adapter.validate_json(ending), zlib.decompress(packed)
    return None


class _Copy:
    """Passes a stream on, and compresses a copy of it for as long as that is small enough to keep."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._packer = zlib.compressobj(level=1)
        self._packed = bytearray()

    def feed(self, data: bytes) -> None:
        self._listener(data)
        if len(self._packed) <= LARGEST:
            self._packed += self._packer.compress(data)

    def finish(self) -> bytes | None:
        self._packed += self._packer.flush()
        return bytes(self._packed) if len(self._packed) <= LARGEST else None
