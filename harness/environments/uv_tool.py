"""Calls uv, with our cache and the user's indexes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import tomli_w
from uv import find_uv_bin

from harness.environments import uv_cache
from harness.model.settings import Locations
from harness.system.child import Finished, run, scratch_folder
from harness.system.files import lock, try_lock
from harness.system.text import clip, one_line, without_urls
from harness.system.waits import waiting_for

LONGEST_CALL = 3600
CLEANING = "the cache's downloads to be cleaned"
# Settings that would change which files land in an environment, or how.
OVERRIDDEN = {
    "UV_COMPILE_BYTECODE",
    "UV_CONSTRAINT",
    "UV_EXCLUDE",
    "UV_EXCLUDE_NEWER",
    "UV_FIND_LINKS",
    "UV_LINK_MODE",
    "UV_MANAGED_PYTHON",
    "UV_NO_CACHE",
    "UV_NO_VERIFY_HASHES",
    "UV_OVERRIDE",
    "UV_PYTHON",
    "UV_REQUIRE_HASHES",
    "UV_SYSTEM_PYTHON",
    "UV_VENV_SEED",
    "PYTHONHOME",
    "PYTHONPATH",
    "VIRTUAL_ENV",
}


class Uv:
    """The uv program, as a function that runs it."""

    def __init__(self, cache: Path, locations: Locations) -> None:
        self.cache = uv_cache.folder_in(cache)
        # uv has such a lock too, but would wait for it without a word.
        self._in_use = cache / "in-use" / "uv"
        self.locations = locations
        self._env = {name: value for name, value in os.environ.items() if name not in OVERRIDDEN}
        features = [self._env.get("UV_PREVIEW_FEATURES"), "content-addressed-cache"]  # one copy of equal files
        self._env |= locations.uv_env
        self._env |= {"UV_CACHE_DIR": str(self.cache), "UV_PREVIEW_FEATURES": ",".join(filter(None, features))}
        self._env |= {"UV_LOCK_TIMEOUT": str(LONGEST_CALL), "UV_NO_WRAP": "1"}

    def __call__(self, *arguments: str | Path, scratch: Path | None = None, **variables: str) -> Finished:
        with lock(self._in_use, CLEANING, shared=True):
            done = self._run(arguments, scratch, variables)
            if done.status and str(self.cache) in done.stderr and "(os error 2)" in done.stderr:
                # An eviction deleted a file between uv's finding it and linking to it. uv will now store its own.
                done = self._run(arguments, scratch, variables)
            return done

    def _run(self, arguments: Iterable[str | Path], scratch: Path | None, variables: dict[str, str]) -> Finished:
        """uv reads the project settings that we give it, in `scratch`, and not those of the current folder."""
        with nullcontext(scratch) if scratch else scratch_folder() as folder:
            settings = {**self.locations.uv_settings, "required-version": ">=0"}
            # As a workspace of its own, or else uv would look for one in the folders above.
            (folder / "pyproject.toml").write_text(
                tomli_w.dumps({"tool": {"uv": {**settings, "workspace": {}}}}), "utf-8"
            )
            flags = ["--no-progress", "--color", "never", "--project", str(folder)]
            if self.locations.offline:
                flags.append("--offline")
            env = self._env | variables
            if "UV_CONFIG_FILE" in env:
                env["UV_CONFIG_FILE"] = str(folder / "settings.toml")
                (folder / "settings.toml").write_text(tomli_w.dumps(settings), "utf-8")
            return run([find_uv_bin(), *map(str, arguments), *flags], env, LONGEST_CALL, ".", str(folder))

    def with_links(self, *arguments: str | Path, scratch: Path | None = None) -> Finished:
        """A call that also looks for wheels beside the indexes, or in place of them.

        The links go in a variable, since they may hold a password, and any process can read a command line.
        """
        where = self.locations
        links = [link for link in where.links if not where.offline or link.startswith("file:")]
        if where.archive and where.archive.is_dir() and (where.offline or where.no_index):
            links.append(where.archive.as_uri())
        variables = {"UV_FIND_LINKS": ",".join(link.replace(",", "%2C") for link in links)} if links else {}
        flags = ["--no-index"] if where.no_index else []
        return self(*arguments, *flags, scratch=scratch, **variables)

    def clean(self, *packages: str) -> None:
        """Removes these packages from uv's cache, or else everything."""
        with lock(self._in_use, "other installs to end, so that the downloads can be cleaned"), waiting_for(CLEANING):
            self._run(("cache", "clean", *packages), None, {})

    def prune(self) -> None:
        """Removes what nothing links to, such as half a download. That is not worth waiting for other calls to end."""
        with try_lock(self._in_use) as is_idle:
            if is_idle:
                self._run(("cache", "prune"), None, {})

    @contextmanager
    def requirements(self, lines: list[str], name: str = "requirements.txt") -> Iterator[Path]:
        """A requirements file in a private scratch folder, since it may hold credentials."""
        with scratch_folder() as folder:
            path = folder / name
            path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
            yield path


def complaint(finished: Finished) -> str:
    """Why uv failed, in one line and without addresses."""
    if finished.status is None:
        return f"uv did not finish in {LONGEST_CALL} s"
    lines = finished.stderr.splitlines()
    start = next((n for n, line in enumerate(lines) if line.lstrip().startswith(("error", "\u00d7"))), 0)
    text = one_line(without_urls(" ".join(lines[start:]))).removeprefix("error: ")
    return one_line(clip(text, 400, 300)) or f"uv ended with status {finished.status}"
