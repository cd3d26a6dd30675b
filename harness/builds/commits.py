"""Wheels built from commits, and kept by commit."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from harness.builds.source import BuildSource, SourceContext
from harness.environments.backends import build_wheel
from harness.environments.cache import Cache
from harness.environments.shelves import Shelf
from harness.model.builds import Build, Interpreter, Wheel
from harness.model.commits import short
from harness.model.digests import digest
from harness.model.errors import Unavailable
from harness.model.families import Family
from harness.model.versions import version_of
from harness.sources.git import GitFailed, environment
from harness.sources.pages import describe_file
from harness.system.child import run, scratch_folder
from harness.system.files import lock, sha256_of
from harness.system.text import clip, one_line, without_urls
from harness.system.waits import waiting_for

LONGEST_BUILD = 12 * 3600


def commit_build(older: Build, package: str, commit: str) -> Build:
    """Many commits build as one version, so each is given a version of its own, which no release has."""
    return Build(package, f"{version_of(older.version).public}+g{short(commit)}", source="commit")


class CommitSource(BuildSource):
    """The source of builds that are made from commits. No page lists them: they exist once a search has built them."""

    def __init__(self, context: SourceContext) -> None:
        super().__init__(context)
        self._makers: dict[str, CommitWheels] = {}

    def wheels(self, held: ExitStack, package: str, python: Interpreter, command: str | None) -> CommitWheels:
        self._makers[package] = CommitWheels(self.context.cache, held, package, python, command)
        return self._makers[package]

    def builds(self, package: str, family: Family) -> list[Build]:
        """Those of the latest search, in the order in which they were built. Only git can say which is the older."""
        made = self._makers[package].made if package in self._makers else {}
        return [
            replace(commit_build(Build(package, wheel.version), package, commit), wheels=(wheel,))
            for commit, wheel in made.items()
        ]


class CommitWheels:
    """The wheels of one package's commits for one Python, made by its own build or by a `command`.

    None is evicted until `held` closes.
    """

    def __init__(self, cache: Cache, held: ExitStack, package: str, python: Interpreter, command: str | None) -> None:
        self._cache, self._held = cache, held
        self._package, self._python, self._command = package, python, command
        self.made: dict[str, Wheel] = {}

    def _shelf(self, commit: str) -> Shelf:
        name = digest(self._package, commit, self._python.identity, self._command)
        return Shelf(self._cache.disk, f"wheel-{name}", f"wheel of {self._package} at {short(commit)}")

    def is_built(self, commit: str) -> bool:
        return any(self._shelf(commit).folder.glob("*.whl"))

    def get(self, commit: str, check_out: Callable[[Path], None]) -> Wheel:
        """Raises Unavailable if it does not build. That is not remembered: a compiler may be installed by next time."""
        shelf = self._shelf(commit)
        with ExitStack() as using:
            using.enter_context(shelf.in_use())
            with lock(shelf.folder / "building", f"another build of {self._package} at {short(commit)}"):
                if not (path := next(shelf.folder.glob("*.whl"), None)):
                    with scratch_folder() as scratch:
                        built = self._build(commit, check_out, scratch)
                        shutil.move(built, shelf.folder / "partial")
                        path = (shelf.folder / "partial").rename(shelf.folder / built.name)
                    shelf.recount()
            self._held.push(using.pop_all())
        wheel = describe_file(path.name, path.as_uri(), sha256=sha256_of(path), size=path.stat().st_size)
        assert wheel
        self.made[commit] = wheel
        return wheel

    def _build(self, commit: str, check_out: Callable[[Path], None], scratch: Path) -> Path:
        source, target = scratch / self._package, scratch / "wheel"
        target.mkdir()
        try:
            check_out(source)
        except GitFailed as cause:
            raise Unavailable(f"does not build: it cannot be checked out: {cause}", "no build") from None
        if self._command:
            made = self._by_command(commit, source, target)
        else:
            made = [build_wheel(self._cache, source, self._python, target)]
        for path in made:
            if (wheel := describe_file(path.name, "")) and wheel.package == self._package:
                return path
        raise Unavailable(f"does not build: it left no wheel of {self._package}", "no build")

    def _by_command(self, commit: str, source: Path, target: Path) -> list[Path]:
        assert self._command
        committed = set(source.rglob("*.whl"))
        env = environment() | {"PYTHON": self._python.base, "WHEEL_DIR": str(target), "COMMIT": commit}
        with waiting_for(f"{self._package} to be built at {short(commit)}"):
            done = run(["bash", "-c", self._command], env, LONGEST_BUILD, str(source), str(source.parent))
        if done.status != 0:
            ending = f"ended with status {done.status}" if done.status else f"took over {LONGEST_BUILD // 3600} hours"
            words = one_line(clip(without_urls(done.stderr or done.stdout), 0, 400))
            raise Unavailable(f"does not build: the command {ending}: {words}".removesuffix(": "), "no build")
        return [*sorted(target.glob("*.whl")), *sorted(set(source.rglob("*.whl")) - committed)]
