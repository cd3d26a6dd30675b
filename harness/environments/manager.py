"""Builds an environment for a lock, lends it out, and notices when it has been changed."""

from __future__ import annotations

import json
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from harness.environments import seal
from harness.environments.bytecode import BytecodePool
from harness.environments.disk import Disk, Slot, unpacked_size
from harness.environments.inventory import installed_in
from harness.environments.uv import Uv, complaint
from harness.model.builds import Interpreter, Lock, Wheel, digest, version_of
from harness.model.errors import Inconclusive
from harness.system.child import pause
from harness.system.files import local_path, lock, read_json, try_lock, walk_files, write_json

BIG_WHEEL = 25_000_000


class Environment:
    def __init__(self, slot: Slot, pool: BytecodePool | None, disk: Disk) -> None:
        self.root = slot.venv
        self.python = str(slot.venv / "bin" / "python")
        self._slot, self._pool, self._disk = slot, pool, disk
        self._files = slot.facts.get("files", 0)
        self._sources: dict[str, str] = read_json(slot.folder / "sources.json") or {}

    @property
    def site_packages(self) -> Path:
        return _site_packages(self.root)

    def warm_up(self) -> None:
        if self._pool:
            self._pool.seed(self.root, self._sources)

    def still_intact(self) -> bool:
        """False if any file changed since the build, which voids what ran here and forces a rebuild."""
        if self._pool is None:
            return True  # a private copy, in which a repro may do as it likes
        intact, compiled = seal.inspect(self.root, self._files)
        if not (intact and os.path.exists(self.python)):
            self._slot.ready.unlink(missing_ok=True)
            return False
        if compiled:
            self._disk.add(self._pool.harvest(self.root, self._sources, compiled))
        return True


class Environments:
    def __init__(self, cache: Path, uv: Uv, budget: int) -> None:
        self.disk = Disk(cache, uv, budget)
        self._cache, self._uv = cache, uv

    def _slot(self, interpreter: Interpreter, contents: Lock) -> Slot:
        # The cache's path is part of the name because installed scripts have it in their first line.
        return Slot(self._cache / "envs" / digest(interpreter.identity, contents.identity, str(self._cache)))

    def is_built(self, interpreter: Interpreter, contents: Lock) -> bool:
        return self._slot(interpreter, contents).ready.exists()

    @contextmanager
    def shared(self, interpreter: Interpreter, contents: Lock) -> Iterator[Environment]:
        slot = self._slot(interpreter, contents)
        while True:
            with lock(slot.lock, shared=True):
                if slot.facts:
                    with suppress(FileNotFoundError):
                        os.utime(slot.ready)
                    yield Environment(slot, BytecodePool(self._cache, interpreter), self.disk)
                    return
            with try_lock(slot.lock) as mine:
                if mine and not slot.facts:
                    self._build(slot, interpreter, contents, private=False)
                elif not mine:
                    pause(0.02)

    @contextmanager
    def private(self, interpreter: Interpreter, contents: Lock) -> Iterator[Environment]:
        """A copy that shares no file with any other, for one use."""
        slot = Slot(self._cache / "envs" / f"private-{secrets.token_hex(6)}")
        with lock(slot.lock):
            try:
                self._build(slot, interpreter, contents, private=True)
                yield Environment(slot, None, self.disk)
            finally:
                own = slot.facts.get("own", 0)
                slot.remove()
                slot.lock.unlink()
                self.disk.add(-own)

    def _build(self, slot: Slot, interpreter: Interpreter, contents: Lock, *, private: bool) -> None:
        slot.remove()
        try:
            with self.disk.room_for(slot, contents, private=private), self._turn_for(contents):
                audit = self._fill(slot, interpreter, contents, private=private)
                _check_versions(slot.venv, contents)
                write_json(slot.folder / "sources.json", audit.sources)
                own = audit.own + (slot.folder / "sources.json").stat().st_size + 4 * seal.BLOCK
                wheels = {wheel.filename: wheel.package for wheel in contents.wheels}
                facts = {"python": interpreter.version, "wheels": wheels, "files": audit.files, "own": own}
                facts["build"] = f"{contents.wheels[0].package} {contents.wheels[0].version}"
                facts["sizes"] = {wheel.filename: unpacked_size(wheel) for wheel in contents.wheels}
                self.disk.add(audit.added + own - audit.own)
                write_json(slot.ready, facts)
        except (Inconclusive, OSError):
            slot.remove()
            raise

    @contextmanager
    def _turn_for(self, contents: Lock) -> Iterator[None]:
        """One build at a time for each big wheel.

        Where an index sends no caching headers, every uv that started before a download ended repeats it.
        """
        big = sorted(wheel.filename for wheel in contents.wheels if (wheel.size or BIG_WHEEL) >= BIG_WHEEL)
        with ExitStack() as held:
            for name in big:
                held.enter_context(lock(self._cache / "in-use" / f"wheel-{digest(name)}"))
            yield

    def _fill(self, slot: Slot, interpreter: Interpreter, contents: Lock, *, private: bool) -> seal.Audit:
        made = self._uv("venv", "--no-project", "--quiet", "--python", interpreter.base, slot.venv)
        if made.status != 0:
            raise Inconclusive(f"uv could not create an environment: {complaint(made)}")
        self._install(slot, contents.wheels, f"--link-mode={'copy' if private else 'hardlink'}")
        audit = seal.audit(slot.venv, _site_packages(slot.venv))
        if audit.wrong:
            self._purge(audit)
            suspects = [wheel for wheel in contents.wheels if wheel.package in audit.wrong]
            self._install(slot, suspects, "--no-cache", "--reinstall")
            first, audit = audit, seal.audit(slot.venv, _site_packages(slot.venv), trusted=audit.wrong)
            audit.added += first.added
        if audit.wrong:
            raise Inconclusive(f"files of {', '.join(sorted(audit.wrong))} changed while they were installed")
        return audit

    def _install(self, slot: Slot, wheels: Iterable[Wheel], *flags: str) -> None:
        """From a pylock, since for a list of addresses uv would fetch each wheel's metadata again."""
        where = self._uv.locations
        lines = ['lock-version = "1.0"', 'created-by = "repro-matrix"']
        for wheel in wheels:
            path = local_path(wheel.url)
            place = f"path = {_quoted(path)}" if path else f"url = {_quoted(where.authorize(wheel.url))}"
            hashes = f'sha256 = "{wheel.sha256}"' if wheel.sha256 else ""
            lines += ["[[packages]]", f'name = "{wheel.package}"', f"archive = {{ {place}, hashes = {{ {hashes} }} }}"]
        flags += ("--python", str(slot.venv / "bin" / "python"), "--no-compile-bytecode", "--quiet")
        with self._uv.requirements(lines, "pylock.toml") as file:
            done = self._uv("pip", "install", "-r", file, *flags, scratch=file.parent)
        if done.status != 0:
            raise Inconclusive(f"{'offline, and ' * where.offline}uv could not install: {complaint(done)}")

    def _purge(self, audit: seal.Audit) -> None:
        """Gets changed files out of uv's cache, which would otherwise link them in again."""
        for entry in walk_files(self._uv.cache):
            with suppress(OSError):
                hashes = entry.is_file(follow_symlinks=False) and audit.wrong_content.get(entry.stat().st_size)
                if hashes and entry.stat().st_mtime_ns != seal.SEAL and seal.content_hash(entry.path) in hashes:
                    os.unlink(entry.path)
        self._uv("cache", "clean", *sorted(audit.wrong))


def _quoted(text: object) -> str:
    return json.dumps(str(text), ensure_ascii=False)


def _site_packages(venv: Path) -> Path:
    return next(venv.glob("lib/*/site-packages"), venv)


def _check_versions(venv: Path, contents: Lock) -> None:
    installed = installed_in([str(_site_packages(venv))])
    for package in installed.keys() | contents.versions.keys():
        found, wanted = installed.get(package), contents.versions.get(package)
        if not found or not wanted or version_of(found) != version_of(wanted):
            raise Inconclusive(f"{package} was to be {wanted or 'absent'}, but uv installed {found or 'nothing'}")
