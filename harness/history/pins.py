"""Follows a build to its own commit, and from there along its family's pins."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from harness.history.origins import Origin
from harness.history.refs import commit_of, link_between, named_in, tag_of
from harness.history.repositories import Repositories
from harness.history.repository import NotThere, Repository
from harness.model.builds import Commit
from harness.model.commits import Range, name_of_repository, short
from harness.model.errors import abridge
from harness.model.families import UpstreamPin
from harness.system.text import count, one_line

Direction = Literal["broke", "fixed"]


@dataclass(frozen=True)
class Pinned:
    """A commit that a build was made with. `doubts` are the steps on the way to it that were approximate."""

    commit: str
    doubts: tuple[str, ...] = ()

    @property
    def exact(self) -> bool:
        return not self.doubts


class Pins:
    """Finds the commit of an upstream that a vendor's build holds.

    The `subject` is the upstream that the command is about. With none, it is about the builds' own repository.
    """

    def __init__(self, repositories: Repositories, subject: str | None = None, *, of_own: bool = True) -> None:
        self._repositories, self._subject, self._of_own = repositories, subject, of_own

    def own_repository(self, origin: Origin) -> Repository:
        if self._subject and origin.family.repository == self._subject:
            return self.repository(self._subject)
        return self._repositories.own(origin.family, origin.repository, is_subject=self._of_own and not self._subject)

    def repository(self, address: str) -> Repository:
        return self._repositories.upstream(address, is_subject=address == self._subject)

    def is_given(self, address: str) -> bool:
        return self._repositories.is_given(self.repository(address))

    def own(self, origin: Origin) -> Pinned:
        repository, build = self.own_repository(origin), origin.build
        commit = commit_of(build, origin.family, origin.commit)
        if not commit and (tag := repository.tag(lambda tags: tag_of(build, tags))):
            commit = Commit(tag, exact=True)
        if not commit:
            raise NotThere(f"{repository.name} has no tag for {build}. Say what it is under `refs` in matrix.yaml")
        doubts = () if commit.exact else (f"The commit of {build} is a guess, from {commit.ref}.",)
        return Pinned(repository.resolve(commit.ref), doubts)

    def pinned(self, origin: Origin, address: str) -> Pinned:
        """As the build names it, which may be a commit of a fork. The upstream itself is not contacted."""
        if address in origin.pins:
            return Pinned(origin.pins[address])
        if not (pin := pin_of(origin, address)):
            return self.own(origin)
        holder = self.on_upstream(origin, pin.via, settle=False) if pin.via else self.own(origin)
        repository = self.repository(pin.via) if pin.via else self.own_repository(origin)
        if commit := _read(repository, holder.commit, pin):
            return replace(holder, commit=commit)
        places = " or ".join(filter(None, [pin.submodule, *pin.files, pin.installed]))
        raise NotThere(f"{origin.build} names no commit of {name_of_repository(address)} in {places}")

    def on_upstream(self, origin: Origin, address: str, *, settle: bool = True) -> Pinned:
        """Found in the upstream's history. To `settle` a fork's commit is to go back to where the fork left it."""
        found, repository, pin = self.pinned(origin, address), self.repository(address), pin_of(origin, address)
        fork = pin.fork if pin else None
        try:
            commit = repository.resolve(found.commit, None if self._repositories.is_given(repository) else fork)
        except NotThere as cause:
            hint = f". Fetch it there from {fork or address}" if self._repositories.is_given(repository) else ""
            raise NotThere(f"{cause}{hint}") from None
        if not (pin and fork and settle):
            return replace(found, commit=commit)
        tip = repository.branch(pin.branch)
        ancestry = repository.ancestry([commit, tip])
        base = ancestry.merge_base(commit, tip)
        if base == commit:
            return replace(found, commit=commit)
        if base in (None, tip):
            raise NotThere(f"{pin.branch} of {repository.name} ends before {short(commit)}, or is unrelated. Update it")
        assert base
        carried = ancestry.in_order(ancestry.between(base, commit))
        subjects = [f'"{subject_of(message)}"' for message in repository.messages(carried[:6]).values()]
        doubt = (
            f"{origin.build} has {short(commit)} of a fork, which is {short(base)} and "
            f"{count(len(carried), 'commit')} of its own: {abridge(subjects)}{', ...' if carried[6:] else '.'}"
        )
        return Pinned(base, (*found.doubts, doubt))


def pin_of(origin: Origin, address: str) -> UpstreamPin | None:
    return next((pin for pin in origin.family.upstream if pin.repository == address), None)


def subject_of(message: str) -> str:
    return one_line(message.strip().partition("\n")[0])[:200]


def _read(repository: Repository, commit: str, pin: UpstreamPin) -> str | None:
    if pin.submodule and (found := repository.pointer(commit, pin.submodule)):
        return found
    texts = (repository.read(commit, file) or "" for file in pin.files)
    return next(filter(None, (named_in(text.encode(), pin.pattern) for text in texts)), None)


def range_of(address: str, older: Pinned, newer: Pinned, direction: Direction, commits: int | None = None) -> Range:
    good, bad = (older, newer) if direction == "broke" else (newer, older)
    link = link_between(address, older.commit, newer.commit)
    doubts = tuple(dict.fromkeys([*older.doubts, *newer.doubts]))
    return Range(address, good.commit, bad.commit, not doubts, commits, link, doubts)


def unsettled(pins: Pins, older: Origin, newer: Origin, address: str, direction: Direction) -> Range:
    """The two pins as they stand, for when the upstream's history is not to be had. Raises Inconclusive."""
    found = range_of(address, pins.pinned(older, address), pins.pinned(newer, address), direction)
    return of_fork(found, pin_of(newer, address))


def of_fork(found: Range, pin: UpstreamPin | None) -> Range:
    if not (pin and pin.fork) or found.good == found.bad:
        return found
    note = f"These may be commits of the fork {pin.fork}: they were not followed to their merge bases."
    return replace(found, exact=False, notes=(*found.notes, note))


def why(cause: Exception) -> str:
    return str(cause).rstrip(".") + "."
