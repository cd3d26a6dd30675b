"""Calls py-rattler, on conda-forge or the user's mirror of it. It is installed into the cache if it is missing."""

from __future__ import annotations

import os
import shutil
import sys
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from harness.environments.conda.mirror import channel_address
from harness.environments.uv_tool import LONGEST_CALL, Uv, complaint
from harness.model.digests import digest
from harness.model.errors import Inconclusive, Unavailable
from harness.model.settings import without_credentials
from harness.system.child import run, scratch_folder
from harness.system.files import lock, read_json, write_json
from harness.system.text import Scrubber, clip, one_line, without_urls
from harness.system.waits import waiting_for

RATTLER = "py-rattler>=0.30,<0.31"
WORKER = Path(__file__).with_name("worker.py")
LISTING_SECONDS = 3600
Package = dict[str, Any]  # as a channel's repodata describes it


def python_version(package: Package) -> str:
    return f"{package['version']}t" if package["build"].endswith("t") else str(package["version"])


class Conda:
    """The client of conda-forge. `announce` is told before conda-forge is first contacted."""

    def __init__(self, cache: Path, uv: Uv, announce: Callable[[str], None]) -> None:
        self._cache, self._uv, self._announce = cache, uv, announce
        self._listings: dict[str, list[Package] | Inconclusive] = {}
        self._announced = False
        self._guard = threading.Lock()

    @property
    def mirror(self) -> str:
        """A name for the channel's address."""
        return digest(without_credentials(channel_address()))

    def packages(self, name: str) -> list[Package]:
        """Every build of a package. A stored list serves for an hour, offline, and when the channel fails."""
        with self._guard:
            if name not in self._listings:
                self._listings[name] = self._list(name)
        if isinstance(found := self._listings[name], Inconclusive):
            raise found
        return found

    def releases(self, name: str) -> dict[str, str | None]:
        """Each version of a package, with the time of its first upload. Of Pythons, only CPython's count."""
        uploads: dict[str, list[str]] = {}
        for package in self.packages(name):
            if name != "python":
                version = package["version"]
            elif package["build"].rpartition("_")[2].startswith("cp"):
                version = python_version(package)
            else:
                continue
            times = uploads.setdefault(version, [])
            if "timestamp" in package:
                times.append(datetime.fromtimestamp(package["timestamp"] / 1000, UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))
        return {version: min(times, default=None) for version, times in uploads.items()}

    def _list(self, name: str) -> list[Package] | Inconclusive:
        path = self._cache / "listings" / f"conda-{digest(self.mirror, name)}.json"
        stored = read_json(path)
        if not (stored and (self._uv.locations.offline or 0 <= time.time() - stored["at"] < LISTING_SECONDS)):
            try:
                stored = {"at": time.time(), "packages": self._ask(f"the builds of {name}", list=name)}
                write_json(path, stored)
            except Inconclusive as cause:
                return stored["packages"] if stored else cause
        return list(stored["packages"])

    def solve(self, specs: list[str]) -> list[Package]:
        return list(self._ask(", ".join(specs), solve=specs))

    def install(self, packages: list[Package], prefix: Path) -> None:
        """Nothing is kept beside the prefix, so that removing it frees all that it took."""
        if self._uv.locations.offline and not channel_address().startswith("file:"):
            raise Inconclusive("offline, and this environment of conda-forge's is not in the cache")
        unpacked = prefix.with_name("packages")
        try:
            self._ask("packages", install=packages, prefix=str(prefix), packages=str(unpacked))
        finally:
            shutil.rmtree(unpacked, ignore_errors=True)

    def _ask(self, what: str, **question: object) -> Any:
        address, offline = channel_address(), self._uv.locations.offline
        env = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")} | self._rattler()
        if not (offline or self._announced):
            self._announced = True
            self._announce(f"Plan: contacting conda-forge, first for {what}.")
        with scratch_folder() as folder:
            request = {"channel": address, "offline": offline, "repodata": str(self._cache / "conda" / "repodata")}
            write_json(folder / "request", {**request, **question, "scratch": str(folder)})
            words = [sys.executable, "-P", str(WORKER), str(folder / "request"), str(folder / "reply")]
            with waiting_for(f"{what} from conda-forge"):
                done = run(words, env, LONGEST_CALL, str(folder), str(folder))
            reply = read_json(folder / "reply") or {"error": done.stderr.strip().rpartition("\n")[2], "conflict": False}
        if "error" not in reply:
            return reply["answer"]
        cause = Scrubber({}, [address])(one_line(clip(without_urls(reply["error"]), 300, 200)))
        if reply["conflict"] and not offline:
            raise Unavailable(f"dependencies cannot be resolved on conda-forge: {cause}", "unresolvable")
        raise Inconclusive(f"{'offline, and ' if offline else ''}cannot get {what} from conda-forge: {cause}")

    def _rattler(self) -> dict[str, str]:
        """The variables with which the worker finds it."""
        if find_spec("rattler"):
            return {}
        folder = self._cache / "conda" / f"rattler-{digest(RATTLER, sys.version)}"
        with lock(self._cache / "in-use" / "rattler", "another install of py-rattler"):
            if not folder.exists():
                partial = folder.with_name("partial")
                shutil.rmtree(partial, ignore_errors=True)
                flags = ["--python", sys.executable, "--only-binary=:all:", "--no-cache"]
                done = self._uv.with_links("pip", "install", "--target", partial, *flags, RATTLER)
                if done.status != 0:
                    raise Inconclusive(f"conda-forge takes {RATTLER}, which uv could not install: {complaint(done)}")
                partial.rename(folder)
        return {"PYTHONPATH": str(folder)}
