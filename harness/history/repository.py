"""A git history that is on this machine. It is only ever read."""

from __future__ import annotations

import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from harness.history.ancestry import Ancestry
from harness.model.commits import name_of_repository, short
from harness.model.errors import Inconclusive
from harness.sources.git import GitFailed, git

_DATED = re.compile(r"(?P<branch>.+)@\{(?P<day>\d{4}-\d\d-\d\d)\}")
SUBMODULE = "160000"


class NotThere(Inconclusive):
    """The history was read, and lacks what was sought."""


@dataclass(frozen=True)
class Edit:
    """One file that a commit changed, and the `blobs` that its diff is made from."""

    path: str
    blobs: tuple[str, ...]


class Repository:
    """A git history on this machine.

    `address` is what answers call it. The `need_` methods are for a history that must fetch before it reads.
    """

    def __init__(self, folder: Path, address: str) -> None:
        self.folder, self.address, self.name = folder, address, name_of_repository(address)

    def tag(self, choose: Callable[[list[str]], str | None]) -> str | None:
        """The one that `choose` picks from the names of all tags."""
        return choose(git(self.folder, "for-each-ref", "--format=%(refname:strip=2)", "refs/tags").split())

    def resolve(self, ref: str, fork: str | None = None) -> str:
        """The full id of a commit, a tag, a branch, or `BRANCH@{DAY}`. A commit may be one that only a `fork` has."""
        if not re.fullmatch(r"\w[^\s:?*\[\\^~]*", ref):
            raise NotThere(f"'{ref}' is not a git ref")
        if dated := _DATED.fullmatch(ref):
            found = self._as_of(self.branch(dated["branch"]), dated["day"])
        else:
            found = self._find(ref, fork)
        if not found:
            hint = f", which may be in {fork}" if fork else ""
            raise NotThere(f"{self.name} has no {short(ref) if is_full_id(ref) else ref}{hint}")
        return found

    def branch(self, name: str) -> str:
        """In a clone, a remote's branch comes before its own, which may hold the user's work."""
        places = (f"refs/{place}/{name}" for place in ("remotes/upstream", "remotes/origin", "heads"))
        if not (found := next(filter(None, map(self._known, places)), None)):
            raise NotThere(f"{self.name} has no branch {name}")
        return found

    def _find(self, ref: str, fork: str | None) -> str | None:
        return self._known(f"refs/tags/{ref}") or self._known(ref)

    def _known(self, ref: str) -> str | None:
        with suppress(GitFailed):
            return git(self.folder, "rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}").strip()
        return None

    def _as_of(self, tip: str, day: str) -> str | None:
        return git(self.folder, "rev-list", "-1", "--first-parent", f"--before={day}T12:00:00Z", tip, "--").strip()

    def ancestry(self, tips: Iterable[str]) -> Ancestry:
        """Whole from each tip down to what they all hold."""
        found, cut = self._visible(list(tips))
        if cut:
            raise NotThere(f"the clone of {self.name} is too shallow: run `git fetch --unshallow` in it")
        return found

    def _visible(self, tips: list[str]) -> tuple[Ancestry, list[str]]:
        """What is here of their history, and the commits where it is cut off too early."""
        listed = git(self.folder, "rev-list", "--topo-order", "--parents", "--stdin", lines=tips)
        found = Ancestry({commit: parents for commit, *parents in map(str.split, listed.splitlines())})
        return found, found.too_early(tips, self._shallow())

    @cached_property
    def _git_folder(self) -> Path:
        return (self.folder / git(self.folder, "rev-parse", "--git-common-dir").removesuffix("\n")).resolve()

    def _shallow(self) -> list[str]:
        file = self._git_folder / "shallow"
        return file.read_text().split() if file.exists() else []

    def pointer(self, commit: str, path: str) -> str | None:
        """The commit that a submodule is at."""
        mode, target = self._entry(commit, path)
        return target if mode == SUBMODULE else None

    def read(self, commit: str, path: str) -> str | None:
        mode, blob = self._entry(commit, path)
        if not mode.startswith("100"):
            return None
        self.need_blobs([blob])
        return git(self.folder, "cat-file", "blob", blob)

    def _entry(self, commit: str, path: str) -> tuple[str, str]:
        self.need_trees([commit])
        fields = git(self.folder, "ls-tree", "--full-tree", commit, "--", path.rstrip("/")).split()
        return (fields[0], fields[2]) if fields else ("", "")

    def messages(self, commits: Iterable[str]) -> dict[str, str]:
        return self._formatted(commits, "%B")

    def _formatted(self, commits: Iterable[str], form: str) -> dict[str, str]:
        if not (commits := list(commits)):
            return {}
        # NUL is the one character that a message cannot hold.
        words = ("rev-list", "--no-walk", f"--format=%x00%H%x00{form}%x00", "--stdin")
        fields = git(self.folder, *words, lines=commits).split("\0")
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def edits(self, commits: Sequence[str], parents: Iterable[str]) -> dict[str, list[Edit]]:
        """A merge has none: what it brings is in the commits that it merges."""
        self.need_trees([*commits, *parents])
        listed = git(self.folder, "diff-tree", "--stdin", "-r", "-z", "--root", "--no-renames", lines=commits)
        edits: dict[str, list[Edit]] = defaultdict(list)
        fields, commit = iter(listed.split("\0")), ""
        for field in fields:
            if field.startswith(":"):
                words = field[1:].split()
                sides = zip(words[:2], words[2:4], strict=True)
                blobs = tuple(blob for mode, blob in sides if mode.startswith("1") and mode != SUBMODULE)
                edits[commit].append(Edit(path=next(fields), blobs=blobs))
            else:
                commit = field
        return edits

    def readable(self, edits: dict[str, list[Edit]]) -> list[str]:
        """Those of these commits whose diffs can be read. Where not all can, the earlier ones are preferred."""
        return list(edits)

    def stream_diffs(self, commits: Sequence[str], listener: Callable[[bytes], None]) -> None:
        """Each commit's id on a line, and then its patch with no context."""
        words = ("diff-tree", "--stdin", "-r", "-p", "-U0", "--root", "--no-renames", "--no-ext-diff", "--no-textconv")
        git(self.folder, *words, lines=commits, listener=listener)

    def need_trees(self, commits: Sequence[str]) -> None:
        """A clone has them all."""

    def need_blobs(self, blobs: Sequence[str]) -> None:
        """A clone has them all."""

    def check_out(self, commit: str, target: Path, *, offline: bool) -> None:
        """Into a new repository that borrows this one's objects and tags, so that a build can ask git its version."""
        git(target.parent, "init", "--quiet", "--template=", target.name)
        own = target / ".git"
        (own / "objects/info").mkdir(exist_ok=True)
        (own / "objects/info/alternates").write_text(f"{self._git_folder / 'objects'}\n")
        if self._shallow():
            shutil.copyfile(self._git_folder / "shallow", own / "shallow")
        tags = git(self.folder, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
        (own / "packed-refs").write_text(tags, "utf-8")
        git(target, "checkout", "--quiet", "--detach", commit)
        if (target / ".gitmodules").exists():
            settings = [*self._submodule_settings(target), *(["protocol.allow=never"] if offline else [])]
            words = ("submodule", "update", "--quiet", "--init", "--recursive", "--depth=1")
            git(target, *words, settings=settings, connect=True)

    def _submodule_settings(self, target: Path) -> list[str]:
        """Those that the clone has fetched are taken from it."""
        origin, settings = str(self.folder), ["protocol.file.allow=always"]
        with suppress(GitFailed):
            origin = git(self.folder, "config", "remote.origin.url").strip()
        git(target, "config", "remote.origin.url", origin)  # a relative address starts from it
        with suppress(GitFailed):
            keys = git(target, "config", "--file=.gitmodules", "--name-only", "--get-regexp", r"^submodule\..*\.url$")
            for key in keys.splitlines():
                name = key.removeprefix("submodule.").removesuffix(".url")
                kept = self._git_folder / "modules" / name
                if kept.is_dir():
                    settings.append(f"{key}={kept.as_uri()}")
        return settings


def is_full_id(ref: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{40}", ref))
