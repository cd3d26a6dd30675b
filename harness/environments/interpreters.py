"""Finds Pythons on PATH, in pyenv and in uv, and has uv fetch a missing one."""

from __future__ import annotations

import json
import os
import re
import threading
from collections.abc import Iterable, Iterator
from glob import glob
from pathlib import Path

from harness.environments.uv_tool import Uv
from harness.model.builds import Interpreter
from harness.model.digests import digest
from harness.model.errors import Unavailable
from harness.model.settings import Locations
from harness.model.versions import minor_of, version_of
from harness.system.child import run
from harness.system.files import read_json, write_json
from harness.system.waits import waiting_for

DESCRIBE = """
import json, os, platform, site, sys, sysconfig
threaded = "t" if sysconfig.get_config_var("Py_GIL_DISABLED") else ""
print(json.dumps({
    "executable": sys.executable,
    "base": os.path.realpath(getattr(sys, "_base_executable", "") or sys.executable),
    "version": platform.python_version().rstrip("+") + threaded,
    "implementation": sys.implementation.name,
    "abi": getattr(sys, "abiflags", ""),
    "identity": sys.version,
    "prefixes": [sys.prefix, sys.base_prefix],
    "built_in": sysconfig.get_config_var("abs_srcdir") or "",
    "user_base": site.getuserbase(),
}))
"""


def is_path(request: str) -> bool:
    return "/" in request


class Interpreters:
    """The Pythons that this machine has, or that uv can fetch."""

    def __init__(self, cache: Path, uv: Uv, *, fetch: bool = True) -> None:
        self._cache = cache / "interpreters"
        self._uv = uv
        self._fetch = fetch and not uv.locations.offline
        self._found: dict[str, Interpreter | None] = {}
        self._from_uv: dict[str, Interpreter | None] = {}
        self._lock = threading.Lock()

    @classmethod
    def at_hand(cls, cache: Path) -> Interpreters:
        """Only those that this machine already has."""
        return cls(cache, Uv(cache, Locations()), fetch=False)

    def find(self, request: str) -> Interpreter:
        if found := self.installed(request) or self.fetched(request):
            return found
        if is_path(request):
            raise Unavailable(f"{request} is not a working Python 3", "no interpreter")
        fetched = ", and uv could not fetch it" if self._fetch else ""
        raise Unavailable(
            f"no interpreter: Python {request} is not on PATH, in pyenv or in uv{fetched}", "no interpreter"
        )

    def installed(self, request: str) -> Interpreter | None:
        with self._lock:
            if request not in self._found:
                if is_path(request):
                    self._found[request] = self._describe(Path(request))
                else:
                    self._found[request] = self._first(request, self._candidates(request))
            return self._found[request]

    def fetched(self, request: str) -> Interpreter | None:
        """uv's own, which it is asked to fetch at most once."""
        with waiting_for(f"uv to fetch Python {request}"), self._lock:
            if request not in self._from_uv and not is_path(request):
                found = self._first(request, self._in_uv(request))
                if not found and self._fetch and self._uv("python", "install", "--no-bin", request).status == 0:
                    found = self._first(request, self._in_uv(request))
                self._from_uv[request] = found
            return self._from_uv.get(request)

    def on_machine(self, minors: Iterable[str]) -> dict[str, Interpreter]:
        """Every patch release of these that is on PATH or in pyenv, by version."""
        found = (self._describe(path) for minor in minors for path in self._outside_uv(minor))
        return {each.version: each for each in reversed(list(found)) if each and each.implementation == "cpython"}

    def in_uv(self) -> set[str]:
        """The releases that uv has, or knows where to fetch."""
        flags = [] if self._fetch else ["--only-installed"]
        listed = self._uv("python", "list", "--all-versions", "--managed-python", *flags).stdout
        found = re.findall(r"^cpython-(3\.\d+\.\d+)(\+freethreaded)?-", listed, re.MULTILINE)
        return {f"{version}t" if threaded else version for version, threaded in found}

    def _first(self, request: str, paths: Iterable[Path]) -> Interpreter | None:
        for path in paths:
            found = self._describe(path)
            if found and found.implementation == "cpython" and request in (found.version, found.minor):
                return found
        return None

    def _candidates(self, request: str) -> Iterator[Path]:
        yield from self._outside_uv(request)
        yield from self._in_uv(request)

    def _outside_uv(self, request: str) -> Iterator[Path]:
        name = f"python{minor_of(request)}"
        pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
        in_pyenv = [pyenv / path for path in glob(f"versions/*/bin/{name}", root_dir=pyenv)]
        in_pyenv.sort(key=lambda path: version_of(path.parts[-3]), reverse=True)
        for folder in map(Path, os.get_exec_path()):
            # A pyenv shim is slow, and fails unless its version happens to be selected.
            yield from in_pyenv if folder == pyenv / "shims" else [folder / name]
        yield from in_pyenv

    def _in_uv(self, request: str) -> list[Path]:
        wanted = request if request.endswith("t") else f"{request}+gil"  # or else a free-threaded one may answer
        found = self._uv("python", "find", "--managed-python", "--no-project", "--no-python-downloads", wanted)
        return [Path(found.stdout.strip())] if found.status == 0 else []

    def _describe(self, path: Path) -> Interpreter | None:
        path = path.absolute()
        try:
            stat = path.stat()
            with path.open("rb") as file:
                is_shim = file.read(2) == b"#!"  # may lead to another Python next time
        except OSError:
            return None
        entry = self._cache / f"{digest(str(path), str(path.resolve()), stat.st_size, stat.st_ctime_ns)}.json"
        facts = None if is_shim else read_json(entry)
        if not facts:
            if not os.access(path, os.X_OK):
                return None
            try:
                facts = json.loads(run([str(path), "-I", "-c", DESCRIBE], os.environ, 60).stdout.splitlines()[-1])
                base = os.stat(facts["base"])
            except (ValueError, IndexError, TypeError, KeyError, OSError):
                return None
            facts["identity"] = digest(facts["base"], facts["identity"], base.st_size, base.st_mtime_ns)
            write_json(entry, facts)
        return Interpreter(**{**facts, "prefixes": tuple(facts["prefixes"])})
