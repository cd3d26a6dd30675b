"""Opens the repositories that a command needs: the user's clones, or else their hosts."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from harness.environments.cache import Cache
from harness.environments.shelves import Shelf
from harness.history.remote import Remote
from harness.history.repository import Repository
from harness.model.commits import name_of_repository
from harness.model.digests import digest
from harness.model.errors import BadInput, Inconclusive, suggest
from harness.model.families import PYTHON, Family
from harness.sources.git import GitFailed, git
from harness.system.text import without_userinfo

_URL = re.compile(r"(https?|ssh|git|file)://\S.*|\w[\w.-]*@\w[\w.-]*:\S+")


class Repositories:
    """The git repositories of one command.

    `sources` are as given to --source. What is opened stays in the cache until `held` closes.
    """

    def __init__(
        self,
        cache: Cache,
        configured: Iterable[Family],
        sources: Sequence[str],
        held: ExitStack,
        announce: Callable[[str], None],
    ) -> None:
        self._cache, self.held, self._announce = cache, held, announce
        self._opened: dict[str, Repository] = {}
        families = [*configured, PYTHON]
        addresses = [family.repository for family in families if family.repository]
        addresses += [pin.repository for family in families for pin in family.upstream]
        known = sorted(set(map(name_of_repository, addresses)))
        self._named: dict[str, str] = {}
        self._unnamed: list[str] = []
        for source in sources:
            given = None if os.path.isdir(source) else re.fullmatch(r"([\w.-]+)=(.+)", source)
            if given and given[1] not in known:
                raise BadInput(f"--source: matrix.yaml has no repository '{given[1]}'." + suggest(given[1], known))
            place = _checked(given[2] if given else source)
            self._named[given[1] if given else name_of_repository(place)] = place
            if not given:
                self._unnamed.append(place)
        if len(strangers := [place for place in self._unnamed if name_of_repository(place) not in known]) > 1:
            shown = " and ".join(map(name_of_repository, strangers))
            raise BadInput(f"--source: say which repository each of {shown} is, as in --source {known[0]}=DIR.")
        self._stranger = strangers[0] if strangers else None

    def own(self, family: Family, in_metadata: str | None, *, is_subject: bool = True) -> Repository:
        """A --source that matrix.yaml has no name for is the repository of the command's subject."""
        address = family.repository or in_metadata
        pinned = [name_of_repository(pin.repository) for pin in family.upstream]
        others = [place for place in self._unnamed if name_of_repository(place) not in pinned]
        place = self._named.get(name_of_repository(address or family.name))
        if is_subject and not place:
            place = self._stranger
            if not (place or family.repository) and len(others) == 1:
                place = others[0]
        place = place or address
        if not place:
            raise Inconclusive(f"{family.name} names no repository. Give it with --source")
        if address and (family.repository or "://" in address):
            return self._open(place, address)
        return self._open(place, place)

    def upstream(self, address: str, *, is_subject: bool = False) -> Repository:
        place = self._named.get(name_of_repository(address)) or (self._stranger if is_subject else None)
        return self._open(place or address, address)

    def is_given(self, repository: Repository) -> bool:
        """Whether the user said where it is, so that no other host is to be asked about it."""
        return any(self._opened.get(place) is repository for place in self._named.values())

    def _open(self, place: str, address: str) -> Repository:
        if place not in self._opened:
            # A folder of this machine is called by its name alone, since answers are stored and shared.
            is_here = address.startswith(("/", "file:"))
            address = name_of_repository(address) if is_here else without_userinfo(address)
            if os.path.isabs(place):
                self._opened[place] = Repository(Path(place), address)
            else:
                shelf = Shelf(self._cache.disk, f"git-{digest(without_userinfo(place))}", f"history of {address}")
                offline = self._cache.locations.offline and not place.startswith("file:")
                store = self.held.enter_context(shelf.in_use())
                self._opened[place] = Remote(store, place, address, offline=offline, announce=self._announce)
        return self._opened[place]


def _checked(place: str) -> str:
    """An address, or the absolute path of a clone."""
    folder = Path(os.path.expanduser(place))
    if not folder.is_dir():
        if not _URL.fullmatch(place):
            raise BadInput(f"--source: {without_userinfo(place)} is no folder, and no address of a git repository.")
        return place
    try:
        inside = git(folder, "rev-parse", "--show-prefix").strip()
    except GitFailed as cause:
        raise BadInput(f"--source: {place}: {cause}.") from None
    if inside:
        raise BadInput(f"--source: {place} is inside a repository, and is not its top. Give the top.")
    return str(folder.resolve())
