"""A git history on another host, of which only what is asked about is fetched.

Commits come without their trees, and only as deep as a question needs. Trees and files come later, in batches.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Protocol

from harness.history.ancestry import Ancestry
from harness.history.repository import Edit, NotThere, Repository, is_full_id
from harness.model.errors import Inconclusive
from harness.sources.git import GitFailed, git
from harness.system.files import lock
from harness.system.text import without_userinfo

DEPTHS = tuple(2**power for power in range(7, 18))  # each fetch goes this much further back: 262,016 commits in all
MOST_BLOBS = 10_000  # for the diffs of one range
_NO_SUCH_REF = re.compile("couldn't find remote ref|not our ref|unadvertised object")


class Store(Protocol):
    """A folder in the cache."""

    folder: Path

    def check(self) -> None:
        """Raises Inconclusive if it has outgrown the cache."""

    def recount(self) -> None: ...


class Remote(Repository):
    """A git history on another host. `url` may hold credentials, so it is given to each call and never kept."""

    def __init__(self, store: Store, url: str, address: str, *, offline: bool, announce: Callable[[str], None]) -> None:
        super().__init__(store.folder / "git", address)
        self._store, self._url, self._offline, self._announce = store, url, offline, announce
        self._forks: list[str] = []
        self._branches: dict[str, str] = {}
        self._contacted: set[str] = set()
        self._failed: dict[str, str] = {}
        self._objects: set[str] | None = None
        with lock(store.folder / "fetching", f"another fetch from {address}"):
            if not (store.folder / "made").exists():
                git(store.folder, "init", "--quiet", "--bare", "--template=", "git")
                git(self.folder, "config", "remote.origin.promisor", "true")
                (store.folder / "made").touch()

    def _call(self, url: str, *words: str, lines: Iterable[str] = (), settings: Iterable[str] = ()) -> str:
        shown = self.address if url == self._url else without_userinfo(url)
        if self._offline:
            raise Inconclusive(f"offline, and the cache lacks that part of {shown}")
        if url in self._failed:  # each try may take minutes to time out
            raise Inconclusive(self._failed[url])
        if url not in self._contacted:
            self._contacted.add(url)
            self._announce(f"Fetching from {shown}")
        settings = [f"remote.origin.url={url}", *settings]
        try:
            return git(self.folder, *words, lines=lines, settings=settings, connect=True, watch=self._store.check)
        except GitFailed as cause:
            message = f"cannot fetch from {shown}: {cause}"
            if _NO_SUCH_REF.search(message):
                raise NotThere(message) from None
            self._failed[url] = message
            raise Inconclusive(message) from None

    def _fetch(self, wanted: Iterable[str], *flags: str, url: str | None = None, negotiate: bool = True) -> None:
        words = ("fetch", "--quiet", "--force", "--no-tags", "--no-write-fetch-head", "--stdin", *flags, "origin")
        # A host that is told which commits are here takes their trees to be here too.
        settings = [] if negotiate else ["fetch.negotiationAlgorithm=noop"]
        with lock(self._store.folder / "fetching", f"another fetch from {self.address}"):
            self._sweep()
            self._objects = None
            try:
                self._call(url or self._url, *words, lines=wanted, settings=settings)
            finally:
                self._sweep()
                self._store.recount()
            self._store.check()

    def _sweep(self) -> None:
        """Removes what a fetch that was stopped has left, which would block the next."""
        for pattern in ("*.lock", "refs/**/*.lock", "objects/pack/tmp_*"):
            for file in self.folder.glob(pattern):
                file.unlink(missing_ok=True)

    @cached_property
    def _tags(self) -> dict[str, str]:
        """The commit of each tag on the host."""
        listed = map(str.split, self._call(self._url, "ls-remote", "--tags", "origin").splitlines())
        return {fields[1].removeprefix("refs/tags/").removesuffix("^{}"): fields[0] for fields in listed}

    def tag(self, choose: Callable[[list[str]], str | None]) -> str | None:
        return super().tag(choose) or choose(list(self._tags))

    def branch(self, name: str) -> str:
        if name not in self._branches:
            if not self._offline:
                self._fetch([f"refs/heads/{name}:refs/heads/{name}"], "--depth=1", "--filter=tree:0")
            self._branches[name] = super().branch(name)
        return self._branches[name]

    def _find(self, ref: str, fork: str | None) -> str | None:
        if fork and fork not in self._forks:
            self._forks.append(fork)
        if found := self._known(ref if re.fullmatch("[0-9a-f]{7,40}", ref) else f"refs/tags/{ref}"):
            return found
        wanted = f"{ref}:refs/kept/{ref}" if is_full_id(ref) else f"refs/tags/{ref}:refs/tags/{ref}"
        for url in filter(None, (self._url, fork)):
            with suppress(NotThere):
                self._fetch([wanted], "--depth=1", "--filter=tree:0", url=url)
                return super()._find(ref, fork)
        if is_full_id(ref):
            return None
        if not re.fullmatch("[0-9a-f]{7,}", ref):
            return self.branch(ref)
        # A host gives out no commit by the start of its id.
        self._fetch(["HEAD:refs/kept/head"], "--depth=1", "--filter=tree:0")
        return self._back_from("refs/kept/head", lambda: self._known(ref))

    def _as_of(self, tip: str, day: str) -> str | None:
        return self._back_from(tip, lambda: Repository._as_of(self, tip, day))

    def _back_from(self, tip: str, look: Callable[[], str | None]) -> str | None:
        for depth in DEPTHS:
            if found := look():
                return found
            held = set(git(self.folder, "rev-list", tip, "--").split())
            if not (cut := [commit for commit in self._shallow() if commit in held]):
                return None
            self._deepen(cut, depth)
        return look()

    def ancestry(self, tips: Iterable[str]) -> Ancestry:
        tips = list(tips)
        for depth in (*DEPTHS, None):
            found, cut = self._visible(tips)
            if not cut:
                return found
            if depth:
                # The others are probably on their way down to the oldest. A date only saves fetching here.
                dates = self._formatted(cut, "%ct")
                self._deepen(sorted(cut, key=lambda commit: int(dates[commit] or 0))[1:] or cut, depth)
        raise Inconclusive(f"these commits of {self.name} are over {sum(DEPTHS):,} apart. Give a clone with --source")

    def _deepen(self, commits: list[str], depth: int) -> None:
        flags = (f"--depth={depth + 1}", "--filter=tree:0")
        try:
            self._fetch(commits, *flags)
        except NotThere:
            for commit in commits:
                for url in (self._url, *self._forks):
                    with suppress(NotThere):
                        self._fetch([commit], *flags, url=url)
                        break
                else:
                    raise

    def _lacking(self, objects: Iterable[str]) -> list[str]:
        if self._objects is None:
            words = ("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
            self._objects = set(git(self.folder, *words).split())
        return [name for name in dict.fromkeys(objects) if name not in self._objects]

    def need_trees(self, commits: Sequence[str]) -> None:
        self.need_blobs(list(self._formatted(commits, "%T").values()))

    def need_blobs(self, blobs: Sequence[str]) -> None:
        if lacking := self._lacking(blobs):
            self._fetch(lacking, "--filter=blob:none", negotiate=False)

    def readable(self, edits: dict[str, list[Edit]]) -> list[str]:
        chosen, blobs = [], set[str]()
        for commit, own in edits.items():
            more = {blob for edit in own for blob in edit.blobs} - blobs
            if len(blobs) + len(more) <= MOST_BLOBS and len(more) <= MOST_BLOBS // 10:
                chosen.append(commit)
                blobs |= more
        self.need_blobs(sorted(blobs))
        return chosen

    def check_out(self, commit: str, target: Path, *, offline: bool) -> None:
        self.need_trees([commit])
        entries = map(str.split, git(self.folder, "ls-tree", "-r", "-z", commit).split("\0"))
        self.need_blobs([fields[2] for fields in entries if fields and fields[1] == "blob"])
        if not self._offline:  # a version may be counted from the nearest tag
            absent = set(self._lacking(self._tags.values()))
            here = set(git(self.folder, "for-each-ref", "--format=%(refname:strip=2)", "refs/tags").split())
            if news := [name for name, tagged in self._tags.items() if tagged not in absent and name not in here]:
                self._fetch([f"refs/tags/{name}:refs/tags/{name}" for name in news], "--filter=tree:0")
        super().check_out(commit, target, offline=offline)

    def _submodule_settings(self, target: Path) -> list[str]:
        git(target, "config", "remote.origin.url", self._url)  # a relative address starts from it
        return ["protocol.file.allow=always"] if self._url.startswith("file:") else []
