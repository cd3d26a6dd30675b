"""Resolves what goes into an environment, once, and keeps the answer."""

from __future__ import annotations

import os
import re
import threading
import tomllib
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from packaging.pylock import Package, PackageArchive, PackageWheel, Pylock, PylockValidationError
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from harness.environments.uv.tags import best_wheel, wheel_for
from harness.environments.uv_tool import Uv, complaint
from harness.model.builds import Interpreter, Lock, Wheel
from harness.model.digests import digest
from harness.model.errors import Inconclusive, Unavailable
from harness.model.repros import Cell, name_of
from harness.model.settings import without_credentials
from harness.system.files import local_path, read_json, sha256_of, write_json
from harness.system.text import now
from harness.system.waits import waiting_for

RUNNERS = ("pytest",)
# uv words these like a conflict, but they say nothing about the packages.
_NOT_A_CONFLICT = re.compile(r"network was disabled|cache when offline|401 Unauthorized|403 Forbidden")


class Resolver:
    """uv's resolver, whose answers are kept. With `fresh`, each is asked for again, once."""

    def __init__(self, cache: Path, uv: Uv, *, fresh: bool) -> None:
        self._folder = cache / "locks"
        self._uv = uv
        self._fresh = fresh
        self._resolved: dict[str, Lock] = {}
        self._stamps: dict[str, str | None] = {}
        self._guards: dict[str, threading.Lock] = {}

    def stored(self, cell: Cell, interpreter: Interpreter) -> Lock | None:
        key = self._key(cell, interpreter)
        if key not in self._resolved and not self._fresh and (lock := self._read(key, interpreter)):
            self._resolved[key] = lock
        return self._resolved.get(key)

    def likely(self, cell: Cell, interpreter: Interpreter) -> Lock | None:
        """What resolving again will almost surely give: the earlier answer, if that was for a date."""
        key = self._key(cell, interpreter)
        lock = self._read(key, interpreter) if self._fresh and key not in self._resolved else None
        return lock if lock and lock.as_of else None

    def _read(self, key: str, interpreter: Interpreter) -> Lock | None:
        entry = read_json(self._folder / f"{key}.json")
        if not entry or (entry.get("doubted") and not self._uv.locations.offline):
            return None
        lock = Lock(interpreter, tuple(Wheel(**wheel) for wheel in entry["wheels"]), entry["as_of"], entry["note"])
        return lock if all(map(self._unchanged, lock.wheels)) else None

    def _unchanged(self, wheel: Wheel) -> bool:
        path = local_path(wheel.url)
        if path is None:
            with suppress(Inconclusive):  # a server that is down has rebuilt nothing
                return self._stamped(wheel) == wheel
            return True
        return path.is_file() and (path.with_name(path.name + ".json").exists() or sha256_of(path) == wheel.sha256)

    def _stamped(self, wheel: Wheel) -> Wheel:
        if wheel.sha256 or local_path(wheel.url) or self._uv.locations.offline:
            return wheel
        if wheel.url not in self._stamps:
            from harness.sources.http import stamp_of

            self._stamps[wheel.url] = stamp_of(self._uv.locations.authorize(wheel.url), wheel.filename)
        return replace(wheel, stamp=self._stamps[wheel.url] or wheel.stamp)

    def get(self, cell: Cell, interpreter: Interpreter) -> Lock:
        key = self._key(cell, interpreter)
        with waiting_for("dependencies to be resolved"), self._guards.setdefault(key, threading.Lock()):
            if not (lock := self.stored(cell, interpreter)):
                lock = self._renew(key, cell, interpreter) or self._resolve(cell, interpreter)
                lock = self._resolved[key] = replace(lock, wheels=tuple(map(self._stamped, lock.wheels)))
                entry = {"wheels": list(map(asdict, lock.wheels)), "as_of": lock.as_of, "note": lock.note}
                write_json(self._folder / f"{key}.json", entry)
            return lock

    def doubt(self, cell: Cell, interpreter: Interpreter) -> None:
        path = self._folder / f"{self._key(cell, interpreter)}.json"
        if entry := read_json(path):
            with suppress(OSError):
                write_json(path, {**entry, "doubted": True})

    def _renew(self, key: str, cell: Cell, interpreter: Interpreter) -> Lock | None:
        """A doubted lock's versions, looked up again. None if they are no longer to be had."""
        entry = read_json(self._folder / f"{key}.json")
        if self._fresh or not (entry and entry.get("doubted")):
            return None
        chosen = _chosen(cell, interpreter)
        pins = [f"{wheel['package']}=={wheel['version']}" for wheel in entry["wheels"][len(chosen) :]]
        with suppress(Unavailable):
            wheels = self._compile(replace(cell, requirements=(*cell.requirements, *pins)), interpreter, chosen, None)
            return Lock(interpreter, wheels, entry["as_of"], entry["note"])
        return None

    def _key(self, cell: Cell, interpreter: Interpreter) -> str:
        chosen = [(wheel.filename, wheel.sha256 or wheel.url) for wheel in _chosen(cell, interpreter)]
        where = self._uv.locations
        sources = [list(map(without_credentials, where.urls)), where.no_index, os.environ.get("UV_TORCH_BACKEND")]
        wanted = sorted([*cell.requirements, *cell.features])
        how = [cell.held is None, cell.exact, None if cell.dated else now()[:10]]
        return digest(interpreter.identity, chosen, wanted, how, sources, *_runners(cell))

    def _resolve(self, cell: Cell, interpreter: Interpreter) -> Lock:
        """The family's overrides are a last resort, since a build need not work with what it did not ask for."""
        try:
            return self._resolve_dated(replace(cell, family=replace(cell.family, overrides=())), interpreter)
        except (Unavailable, Inconclusive) as conflict:
            is_conflict = isinstance(conflict, Unavailable) or self._uv.locations.offline
            if not (cell.family.overrides and is_conflict):
                raise
        lock = self._resolve_dated(cell, interpreter)
        overrides = ", ".join(cell.family.overrides)
        note = f"the build's own requirements did not resolve, so they were overridden with {overrides}"
        return replace(lock, note="; ".join(filter(None, [note, lock.note])))

    def _resolve_dated(self, cell: Cell, interpreter: Interpreter) -> Lock:
        chosen = _chosen(cell, interpreter)
        if cell.held is not None:
            note = "every other package was held as in another environment"
            return Lock(interpreter, self._compile(cell, interpreter, chosen, None), None, note)
        cutoff = _cutoff(cell, interpreter)
        note = "the build has no upload time, so dependencies are the newest"
        if not (cell.dated and cell.builds):
            note = f"dependencies are those of {now()[:10]}"
        if cutoff:
            try:
                return Lock(interpreter, self._as_of(cell, interpreter, chosen, cutoff), cutoff)
            except Unavailable:
                note = f"dependencies did not resolve as of {cutoff[:10]}, so the date was dropped"
        try:
            return Lock(interpreter, self._compile(cell, interpreter, chosen, None), None, note)
        except Unavailable as conflict:
            if conflict.obstacle == "unresolvable" and self._uv.locations.offline:
                raise Inconclusive(f"offline, and the cache and archive lack a package: {conflict}") from None
            raise

    def _as_of(self, cell: Cell, interpreter: Interpreter, chosen: list[Wheel], cutoff: str) -> tuple[Wheel, ...]:
        """A runner that the harness brings is today's, as one of the build's day may not start on this Python."""
        runners = _runners(cell)
        dated = tuple(text for text in cell.requirements if text not in runners)
        wheels = self._compile(replace(cell, requirements=dated), interpreter, chosen, cutoff)
        if not runners:
            return wheels
        pins = [f"{wheel.package}=={wheel.version}" for wheel in wheels[len(chosen) :]]
        return self._compile(replace(cell, requirements=(*cell.requirements, *pins)), interpreter, chosen, None)

    def _compile(
        self, cell: Cell, interpreter: Interpreter, chosen: list[Wheel], cutoff: str | None
    ) -> tuple[Wheel, ...]:
        where = self._uv.locations
        flags = []
        if cutoff:
            flags.append(f"--exclude-newer={cutoff}")
        if cell.exact:
            flags.append("--no-deps")
        flags += ["--python", interpreter.base, "--only-binary=:all:", "--no-header", "--no-annotate"]
        flags += [f"--no-emit-package={wheel.package}" for wheel in chosen]
        if not where.offline:
            flags += [f"--refresh-package={wheel.package}" for wheel in chosen if not wheel.sha256]
        lines = [
            self._by_address(wheel, cell.features if wheel.package == cell.build.package else ()) for wheel in chosen
        ]
        lines += cell.requirements
        overrides = _overrides(cell)
        if not cell.exact and any(local_path(wheel.url) or not wheel.sha256 for wheel in chosen):
            # To write a pylock, uv would unpack these into its cache, outside the cache's budget.
            pins = self._ask_uv(lines, flags, "pins.txt", overrides)[0].splitlines()
            lines, flags, overrides = [pin for pin in pins if pin[:1].isalnum()], [*flags, "--no-deps"], []
        if not lines:
            return tuple(chosen)
        pylock, folder = self._ask_uv(lines, flags, "pylock.toml", overrides)
        return (*chosen, *(_wheel(package, interpreter, folder) for package in _packages(pylock)))

    def _by_address(self, wheel: Wheel, extras: tuple[str, ...]) -> str:
        """A requirement for which no other file of the same version can stand in."""
        name = f"{wheel.package}[{','.join(extras)}]" if extras else wheel.package
        address = f"{name} @ {self._uv.locations.authorize(wheel.url)}"
        return f"{address}#sha256={wheel.sha256}" if wheel.sha256 else address

    def _ask_uv(self, lines: list[str], flags: list[str], name: str, overrides: list[str]) -> tuple[str, Path]:
        """The file that uv wrote, whose name sets its format, and the folder that its paths start from."""
        with self._uv.requirements(lines) as file:
            output = file.with_name(name)
            if overrides:
                file.with_name("overrides.txt").write_text("\n".join(overrides), encoding="utf-8")
                flags = [*flags, f"--override={file.with_name('overrides.txt').as_uri()}"]
            done = self._uv.with_links("pip", "compile", file, "--output-file", output, *flags, scratch=file.parent)
            if done.status == 0:
                _require_extras(lines, done.stderr)
                return output.read_text(encoding="utf-8"), file.parent
        offline = self._uv.locations.offline
        if "No solution found" in done.stderr and (offline or not _NOT_A_CONFLICT.search(done.stderr)):
            raise Unavailable(f"dependencies cannot be resolved: {complaint(done)}", "unresolvable")
        raise Inconclusive(f"uv could not resolve: {complaint(done)}")


def _require_extras(lines: list[str], warnings: str) -> None:
    """uv only warns of an extra that a package lacks, and the repro would run without what it asked for."""
    asked = {(name_of(line), canonicalize_name(extra)) for line in lines for extra in Requirement(line).extras}
    for package, extra in re.findall(r"The package `([\w.-]+).*` does not have an extra named `(.*)`", warnings):
        if (package, extra) in asked:
            raise Unavailable(f"no extra: this release of {package} has none named {extra}", "no extra")


def _overrides(cell: Cell) -> list[str]:
    """uv lets one replace every requirement on its package, so the repro's and the user's are given again."""
    names = set(map(name_of, cell.family.overrides))
    return [*cell.family.overrides, *(text for text in cell.requirements if name_of(text) in names)]


def _runners(cell: Cell) -> list[str]:
    """The requirements that only run the repro, and whose version nobody chose."""
    return [text for text in cell.requirements if text in RUNNERS]


def _chosen(cell: Cell, interpreter: Interpreter) -> list[Wheel]:
    own = [b for b in cell.builds if cell.held is None or b == cell.build or b.package in cell.in_step]
    return [*(wheel_for(build, interpreter) for build in own), *(cell.held or ())]


def _cutoff(cell: Cell, interpreter: Interpreter) -> str | None:
    """A day after the latest upload among the build, its companions and the pins."""
    if not (cell.dated and cell.builds):
        return None
    builds = (*cell.builds, *cell.pins)
    times = []
    for build in builds:
        if wheel := best_wheel(build.wheels, interpreter):
            times.append(wheel.uploaded or build.released)
    if not times[0]:  # the build's own
        return None
    return (datetime.fromisoformat(max(filter(None, times))) + timedelta(days=1)).strftime("%Y-%m-%dT%H:%M:%SZ")


def _packages(pylock: str) -> list[Package]:
    document: dict[str, Any] = {"packages": [], **tomllib.loads(pylock)}
    # For an index that lists no hashes uv writes none, which the standard forbids.
    for package in document["packages"]:
        for file in [*package.get("wheels", []), *(package[key] for key in ("archive", "sdist") if key in package)]:
            file["hashes"] = file.get("hashes") or {"none": ""}
    try:
        return list(Pylock.from_dict(document).packages)
    except PylockValidationError as error:
        raise Inconclusive(f"cannot read the lock that uv wrote: {error}") from None


def _wheel(package: Package, interpreter: Interpreter, base: Path) -> Wheel:
    listed: list[PackageWheel | PackageArchive] = [*(package.wheels or ()), *filter(None, [package.archive])]
    files = []
    for file in listed:
        url = without_credentials(file.url) if file.url else (base / str(file.path)).resolve().as_uri()
        name = file.filename if isinstance(file, PackageWheel) else unquote(urlsplit(url).path.rpartition("/")[2])
        if name.endswith(".whl"):
            files.append(
                Wheel(package.name, str(package.version or ""), name, url, file.hashes.get("sha256"), file.size)
            )
    wheel = best_wheel(tuple(files), interpreter)
    if wheel is None:
        raise Unavailable(
            f"dependencies cannot be resolved: {package.name} has no wheel for this Python", "unresolvable"
        )
    path = local_path(wheel.url)
    return replace(wheel, sha256=sha256_of(path), size=path.stat().st_size) if path else wheel
