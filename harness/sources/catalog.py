"""A family's history of builds, gathered from every source."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace
from datetime import date
from pathlib import Path
from threading import Lock

from packaging.specifiers import SpecifierSet

from harness.model.builds import Build, Family, Wheel, version_of
from harness.model.errors import Inconclusive
from harness.model.settings import Locations
from harness.sources.archive import with_note
from harness.sources.pages import Listing, Source, read_listing
from harness.system.threads import map_parallel


class Catalog:
    """Reads each listing once. `warnings` says which could not be read, and what stood in."""

    def __init__(self, locations: Locations, cache: Path, *, nightly: bool = False) -> None:
        self.locations = locations
        self.warnings: list[str] = []
        self._cache = cache / "listings"
        self._nightly = nightly
        self._listings: dict[tuple[Source, str], Listing] = {}
        self._locks: dict[tuple[Source, str], Lock] = {}

    def history(self, family: Family) -> list[Build]:
        """Oldest first. Raises Inconclusive if a source failed and nothing stands in for it."""
        wanted = SpecifierSet(family.versions)
        named = map_parallel(lambda package: self.builds(package, family), family.packages, len(family.packages))
        builds = [replace(build, era=era) for era, builds in enumerate(named) for build in builds]
        if not builds and (doubt := self.doubt(family)):
            raise Inconclusive(doubt)
        builds = [build for build in builds if wanted.contains(version_of(build.version), prereleases=True)]
        return sorted(builds, key=lambda build: build.order)

    def problem(self, package: str, family: Family) -> str | None:
        """Why the package may have builds that are not listed, if it may."""
        return next((listing.problem for listing in self._read(package, family) if listing.problem), None)

    def doubt(self, family: Family) -> str | None:
        packages = () if family.conda else family.packages
        return next(filter(None, (self.problem(package, family) for package in packages)), None)

    def builds(self, package: str, family: Family) -> list[Build]:
        """The builds of any package, from the sources that `family` uses."""
        usual, pages = self._usual(package, family), self._nightly_pages(package, family)
        listings = [*usual, *pages]
        doubt = next((listing.problem for listing in listings if not listing.known), None)
        releases: dict[object, dict[str, Wheel]] = defaultdict(dict)
        # A nightly page also holds copies of stable releases, with no hash or date. The index's are the real ones.
        stable = {
            version_of(f.version) for listing in usual for f in listing.files if f.package == package and f.uploaded
        }
        nightlies = [file for page in pages for file in page.files if version_of(file.version) not in stable]
        for file in (*(file for listing in usual for file in listing.files), *nightlies):
            if file.package == package:
                _add(releases[version_of(file.version)], with_note(file))
        for problem in (listing.problem for listing in listings if listing.problem and releases):
            warning = f"{problem}; the builds already known stand in, and newer ones may be missing"
            if warning not in self.warnings:
                self.warnings.append(warning)
        addresses = {file.url for file in nightlies}
        builds = [_build(list(files.values()), doubt, addresses) for files in releases.values()]
        return sorted(builds, key=lambda build: build.order)

    def _read(self, package: str, family: Family) -> list[Listing]:
        return [*self._usual(package, family), *self._nightly_pages(package, family)]

    def _nightly_pages(self, package: str, family: Family) -> list[Listing]:
        return [self._listing(Source(page, flat=True), package) for page in family.nightly if self._nightly]

    def _usual(self, package: str, family: Family) -> list[Listing]:
        where = self.locations
        folders = [where.archive.as_uri()] if where.archive else []
        links = [*where.links, *folders]
        links.sort(key=lambda link: not link.startswith("file:"))  # a copy at hand comes first
        listings = [self._listing(Source(link, flat=True), package) for link in links]
        if not where.no_index and (family.index or package not in family.packages):
            for url in (*where.extra_indexes, where.default_index):
                listings.append(self._listing(Source(url, False, where.ignored_statuses.get(url or "", ())), package))
                if where.first_index_wins and (listings[-1].files or not listings[-1].known):
                    break
        return listings

    def _listing(self, source: Source, package: str) -> Listing:
        key = source, "" if source.flat else package
        with self._locks.setdefault(key, Lock()):
            if key not in self._listings:
                self._listings[key] = read_listing(source, package, self._cache, offline=self.locations.offline)
        return self._listings[key]


def _add(files: dict[str, Wheel], file: Wheel) -> None:
    first = files.setdefault(file.filename, file)
    if first.sha256 and first.sha256 == file.sha256:  # a copy: its origin knows more about it
        uploaded = first.uploaded or file.uploaded
        files[file.filename] = replace(first, uploaded=uploaded, yanked=first.yanked or file.yanked)


def _build(files: list[Wheel], doubt: str | None, nightlies: set[str]) -> Build:
    wheels = tuple(file for file in files if file.filename.endswith(".whl"))
    uploads = [file.uploaded for file in files if file.uploaded]
    released = min(uploads, default=None) or _date_in(files[0].version)
    yanked = all(file.yanked for file in wheels or files)
    return Build(files[0].package, files[0].version, wheels, 0, released, yanked, doubt, files[0].url in nightlies)


def _date_in(version: str) -> str | None:
    """Nightly pages give no upload times, but their versions hold the day."""
    found = re.search(r"(?<!\d)(20\d{6})(?:\d\d)?(?!\d)", version.partition("+")[0])
    try:
        return f"{date.fromisoformat(found[1])}T00:00:00Z" if found else None
    except ValueError:
        return None
