"""What a build's own files say: where it came from, and what its libraries import. This takes no git."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from harness.history import symbols
from harness.history.libraries import libraries_of, library_name
from harness.history.refs import installed_commit, named_by_installed, repository_in_metadata
from harness.model.builds import Build
from harness.model.commits import Symbols
from harness.model.families import Family
from harness.model.records import Record


@dataclass(frozen=True)
class Origin:
    """Where a build came from, as far as it says so itself.

    `commit` and `repository` are its own, `pins` are upstream commits by repository, and `imports` by library.
    """

    family: Family
    build: Build
    commit: str | None = None
    repository: str | None = None
    pins: dict[str, str] = field(default_factory=dict)
    imports: dict[str, frozenset[str]] = field(default_factory=dict)

    @classmethod
    def installed(cls, family: Family, build: Build, site_packages: Path | None) -> Origin:
        if site_packages is None:
            return cls(family, build)
        pins = {
            pin.repository: commit
            for pin in family.upstream
            if (commit := named_by_installed(site_packages, pin.installed, pin.pattern))
        }
        imports: dict[str, frozenset[str]] = {}
        for library in libraries_of(site_packages, build.package):
            imports[library.name] = library.imports | imports.get(library.name, frozenset())
        repository = None if family.repository else repository_in_metadata(site_packages, build.package)
        return cls(family, build, installed_commit(family, site_packages), repository, pins, imports)


def symbols_between(older: Origin, newer: Origin, failure: Record) -> Symbols | None:
    if not (older.imports and newer.imports):
        return None
    text = " ".join(filter(None, [failure.verdict.signature, failure.verdict.detail, failure.evidence.stack]))
    return symbols.compare(older.imports, newer.imports, set(map(library_name, failure.evidence.libraries)), text)
