"""Builds an environment for a lock, lends it out, and notices when it has been changed."""

from __future__ import annotations

import json
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from harness.environments import seal
from harness.environments.backend import Environment
from harness.environments.bytecode import Bytecode, note_sources
from harness.environments.disk import Disk, unpacked_size
from harness.environments.inventory import installed_in
from harness.environments.slots import CacheSlot, Facts
from harness.environments.uv.blanks import Blank
from harness.environments.uv_tool import Uv, complaint
from harness.model.builds import Lock, Wheel
from harness.model.digests import digest
from harness.model.errors import Inconclusive
from harness.model.versions import version_of
from harness.system.files import local_path, lock, walk_files
from harness.system.waits import waiting_for

BIG_WHEEL = 25_000_000


class SharedEnvironment(Environment):
    """An environment whose files are hard links, so that a write to one would reach other environments."""

    def __init__(self, slot: CacheSlot, contents: Lock, disk: Disk) -> None:
        super().__init__(*_describe(slot, contents))
        self._slot, self._disk = slot, disk
        self._bytecode = Bytecode(slot, contents.interpreter)
        self._bytecode.seed()

    def still_intact(self) -> bool:
        intact, compiled = seal.inspect(self._slot)
        self._disk.add(self._bytecode.harvest(compiled))
        return intact


def _describe(slot: CacheSlot, contents: Lock) -> tuple[str, dict[str, str], Path]:
    places = {**contents.interpreter.places, str(slot.venv): "<env>"}
    return str(slot.venv / "bin" / "python"), places, _site_packages(slot.venv)


class Installer:
    """The maker of environments from locks."""

    def __init__(self, cache: Path, uv: Uv, disk: Disk) -> None:
        self._disk = disk
        self._cache, self._uv = cache, uv

    def _slot(self, contents: Lock) -> CacheSlot:
        # The cache's path is part of the name because installed scripts have it in their first line.
        return CacheSlot(self._cache, digest(contents.interpreter.identity, contents.identity, str(self._cache)))

    def is_built(self, contents: Lock) -> bool:
        return self._slot(contents).facts is not None

    @contextmanager
    def shared(self, contents: Lock) -> Iterator[Environment]:
        slot = self._slot(contents)
        with slot.in_use(lambda: self._build(slot, contents, private=False), _title(contents)):
            yield SharedEnvironment(slot, contents, self._disk)

    @contextmanager
    def private(self, contents: Lock) -> Iterator[Environment]:
        """A copy that shares no file with any other, for one use."""
        slot = CacheSlot(self._cache, f"private-{secrets.token_hex(6)}")
        copy = f"a private copy of {_title(contents)} to be installed"
        with lock(slot.lock, copy):
            try:
                with waiting_for(copy):
                    self._build(slot, contents, private=True)
                yield Environment(*_describe(slot, contents))
            finally:
                facts = slot.facts
                slot.remove()
                slot.lock.unlink()
                self._disk.add(-facts.own if facts else 0)

    def _build(self, slot: CacheSlot, contents: Lock, *, private: bool) -> None:
        wheels = {wheel.filename: wheel.package for wheel in contents.wheels}
        sizes = {wheel.filename: unpacked_size(wheel) for wheel in contents.wheels}

        def fill() -> tuple[Facts, int]:
            with self._turn_for(contents):
                audit = self._fill(slot, contents, private=private)
            _check_versions(slot.venv, contents)
            notes = note_sources(slot, audit.sources) + 4 * seal.BLOCK
            python, own = contents.interpreter.version, audit.own + notes
            return Facts(python, _title(contents), own, audit.files, len(wheels), wheels, sizes), audit.added + notes

        self._disk.build(slot, sizes, fill, private=private)

    @contextmanager
    def _turn_for(self, contents: Lock) -> Iterator[None]:
        """One build at a time for each big wheel.

        Where an index sends no caching headers, every uv that started before a download ended repeats it.
        """
        big = sorted(wheel.filename for wheel in contents.wheels if (wheel.size or BIG_WHEEL) >= BIG_WHEEL)
        with ExitStack() as held:
            for name in big:
                held.enter_context(lock(self._cache / "in-use" / f"wheel-{digest(name)}", f"another install of {name}"))
            yield

    def _fill(self, slot: CacheSlot, contents: Lock, *, private: bool) -> seal.Audit:
        blank = Blank(self._cache, self._uv, contents)
        blank.copy_to(slot)
        if contents.wheels:
            self._install(slot, blank, contents.wheels, f"--link-mode={'copy' if private else 'hardlink'}")
        audit = seal.audit(slot.venv, _site_packages(slot.venv))
        if audit.wrong:
            self._purge(audit)
            suspects = [wheel for wheel in contents.wheels if wheel.package in audit.wrong]
            self._install(slot, blank, suspects, "--no-cache", "--reinstall")
            first, audit = audit, seal.audit(slot.venv, _site_packages(slot.venv), trusted=audit.wrong)
            audit.added += first.added
        if audit.wrong:
            raise Inconclusive(f"files of {', '.join(sorted(audit.wrong))} changed while they were installed")
        blank.adopt(slot)
        return audit

    def _install(self, slot: CacheSlot, blank: Blank, wheels: Iterable[Wheel], *flags: str) -> None:
        """From a pylock, since for a list of addresses uv would fetch each wheel's metadata again."""
        where = self._uv.locations
        lines = ['lock-version = "1.0"', 'created-by = "repro-matrix"']
        for wheel in wheels:
            if wheel.stamp and not where.offline and "--no-cache" not in flags:
                flags += (f"--refresh-package={wheel.package}",)
            path = local_path(wheel.url)
            place = f"path = {_quoted(path)}" if path else f"url = {_quoted(where.authorize(wheel.url))}"
            hashes = f'sha256 = "{wheel.sha256}"' if wheel.sha256 else ""
            lines += ["[[packages]]", f'name = "{wheel.package}"', f"archive = {{ {place}, hashes = {{ {hashes} }} }}"]
        flags += ("--python", str(blank.python), "--prefix", str(slot.venv), "--no-compile-bytecode", "--quiet")
        with self._uv.requirements(lines, "pylock.toml") as file:
            done = self._uv("pip", "install", "-r", file, *flags, scratch=file.parent)
        if done.status != 0:
            cause = f"uv could not install: {complaint(done)}"
            raise Inconclusive(f"offline, and {cause}" if where.offline else cause)

    def _purge(self, audit: seal.Audit) -> None:
        """Gets changed files out of uv's cache, which would otherwise link them in again."""
        for entry in walk_files(self._uv.cache):
            with suppress(OSError):
                hashes = entry.is_file(follow_symlinks=False) and audit.wrong_content.get(entry.stat().st_size)
                if hashes and entry.stat().st_mtime_ns != seal.SEAL and seal.content_hash(entry.path) in hashes:
                    os.unlink(entry.path)
        self._uv.clean(*sorted(audit.wrong))


def _title(contents: Lock) -> str:
    return f"{contents.wheels[0].package} {contents.wheels[0].version}" if contents.wheels else "Python alone"


def _quoted(text: object) -> str:
    return json.dumps(str(text), ensure_ascii=False)


def _site_packages(venv: Path) -> Path:
    return next(venv.glob("lib/*/site-packages"), venv)


def _check_versions(venv: Path, contents: Lock) -> None:
    installed = installed_in([str(_site_packages(venv))])
    versions = {wheel.package: wheel.version for wheel in contents.wheels}
    for package in installed.keys() | versions.keys():
        found, wanted = installed.get(package), versions.get(package)
        if not found or not wanted or version_of(found) != version_of(wanted):
            raise Inconclusive(f"{package} was to be {wanted or 'absent'}, but uv installed {found or 'nothing'}")
