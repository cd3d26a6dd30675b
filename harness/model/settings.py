"""What the user configured."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit, urlunsplit

from packaging.utils import canonicalize_name

from harness.model.families import PYTHON, Family
from harness.model.judging import Judging
from harness.model.snapshots import Snapshot

MAX_CELLS = 100_000
Stacks = Literal["once", "always", "never"]


@dataclass(frozen=True)
class Profile:
    """A named choice of repros, builds and Pythons in matrix.yaml.

    `builds` and `repros` map each entry to its file and line. No repros means the whole corpus.
    """

    builds: dict[str, str] = field(default_factory=dict)
    repros: dict[str, str] = field(default_factory=dict)
    pythons: tuple[str, ...] = ()
    workarounds: bool = False
    nightly: bool = False
    edges: bool = False
    in_full: tuple[str, ...] = ()


@dataclass(frozen=True)
class Config:
    """All that matrix.yaml says."""

    corpus: Path
    pythons: tuple[str, ...]
    families: dict[str, Family]
    profiles: dict[str, Profile]
    bisect_repro: str | None
    bisect_package: str | None
    bisect_python: str | None
    bisect_origin: str
    imports: dict[str, str] = field(default_factory=dict)
    exclude: tuple[str, ...] = ()
    supporting: tuple[str, ...] = ()

    def family_of(self, name: str) -> Family:
        """The family with this name or this package, or a family of that one package."""
        name = canonicalize_name(name)
        owners = (family for family in self.families.values() if name in family.packages)
        found = next(owners, None) or self.families.get(name)
        return found or (PYTHON if name == PYTHON.name else Family(name, (name,)))


def without_credentials(url: str) -> str:
    parts = urlsplit(url)
    return urlunsplit(parts._replace(netloc=parts.netloc.rpartition("@")[2])) if "@" in parts.netloc else url


@dataclass(frozen=True)
class Locations:
    """Where wheels come from. The URLs may hold credentials.

    `default_index` is None for the client library's own default. `uv_env` tells uv the pip settings
    that were carried over, and `uv_settings` those of its project's own that still apply. An index in
    `ignored_statuses` answers with those for a package that it lacks.
    """

    default_index: str | None = None
    extra_indexes: tuple[str, ...] = ()
    first_index_wins: bool = True
    links: tuple[str, ...] = ()
    no_index: bool = False
    offline: bool = False
    archive: Path | None = None
    uv_env: dict[str, str] = field(default_factory=dict)
    uv_settings: dict[str, object] = field(default_factory=dict)
    ignored_statuses: dict[str, tuple[int, ...]] = field(default_factory=dict)

    @property
    def urls(self) -> list[str]:
        return [*filter(None, [self.default_index]), *self.extra_indexes, *self.links]

    def authorize(self, url: str) -> str:
        """`url` with the credentials configured for its scheme, host and port, and for no other."""
        parts = urlsplit(without_credentials(url))
        for known in map(urlsplit, self.urls):
            user, _, host = known.netloc.rpartition("@")
            if user and (known.scheme, host) == (parts.scheme, parts.netloc):
                return urlunsplit(parts._replace(netloc=known.netloc))
        return url


@dataclass(frozen=True)
class Options:
    """How to measure. None stands for the default of whichever machine does the measuring."""

    cache_dir: Path | None = None
    cache_budget: int | None = None
    memory_limit: int | None = None
    jobs: int | None = None
    links: tuple[str, ...] = ()
    no_index: bool = False
    offline: bool = False
    archive: Path | None = None
    fresh: bool = False
    stacks: Stacks = "once"
    only_new: bool = False
    confine: bool = False


@dataclass(frozen=True)
class Variable:
    """An environment variable that the user sets for each run.

    `shown` is all that records say of it.
    """

    name: str
    value: str
    shown: str


@dataclass(frozen=True)
class Staging:
    """What the user adds to each repro. A `command` is a repro of its own, and `judging` replaces a header's.

    What is read from a report is saved below `reports`. An issue's URL is not fetched `offline`, and is run unasked
    only with `yes`.
    """

    command: str | None = None
    files: tuple[Path, ...] = ()
    arguments: tuple[str, ...] = ()
    judging: Judging = Judging()
    reports: Path = Path("reports")
    offline: bool = False
    yes: bool = False


@dataclass(frozen=True)
class Choices:
    """What the user chose for every cell. `budget` replaces the repro's, and `extras` are installed too."""

    budget: float | None = None
    extras: tuple[str, ...] = ()
    pre: bool = False
    nightly: bool = False
    patterns: tuple[str, ...] = ()
    env: tuple[Variable, ...] = ()
    like: Snapshot | None = None
    staging: Staging = Staging()
    dated: bool = True
