"""The builds that are published as wheels: on an index, a page or in a folder of wheels."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace
from datetime import date
from threading import Lock

from packaging.specifiers import SpecifierSet

from harness.builds.needs import Needs
from harness.builds.selection import companion, in_step
from harness.builds.source import BuildSource, SourceContext
from harness.model.builds import Build, Wheel
from harness.model.errors import Inconclusive
from harness.model.families import Family
from harness.model.repros import Cell
from harness.model.versions import version_of
from harness.sources.archive import with_note
from harness.sources.pages import Listing, WheelHost, read_listing
from harness.system.threads import map_parallel
from harness.system.waits import waiting_for


class IndexSource(BuildSource):
    """The source of every family that names no other. It reads each listing once."""

    def __init__(self, context: SourceContext) -> None:
        super().__init__(context)
        self._listings: dict[tuple[WheelHost, str], Listing] = {}
        self._locks: dict[tuple[WheelHost, str], Lock] = {}
        self._builds: dict[tuple[str, str], list[Build]] = {}

    def builds(self, package: str, family: Family) -> list[Build]:
        """The builds of any package, from the places that `family` uses."""
        key = package, family.name
        if key not in self._builds:
            self._builds[key] = self._gather(package, family)
        return self._builds[key]

    def history(self, family: Family) -> list[Build]:
        """Raises Inconclusive if a listing could not be read and nothing stands in for it."""
        by_name = map_parallel(lambda package: self.builds(package, family), family.packages, len(family.packages))
        history = []
        for era, builds in enumerate(by_name):
            history += [replace(build, era=era) for build in builds]
        if not history and (doubt := self.doubt(family)):
            raise Inconclusive(doubt)
        wanted = SpecifierSet(family.versions)
        history = [build for build in history if wanted.contains(version_of(build.version), prereleases=True)]
        return sorted(history, key=lambda build: build.order)

    def doubt(self, family: Family) -> str | None:
        return self._first_problem(family.packages, family)

    def with_companions(self, cell: Cell, needs: Needs) -> Cell:
        build, family = cell.build, cell.family
        found = {package: companion(build, family, self.builds(package, family)) for package in needs.companions}
        partners = []
        for partner in needs.partners:
            releases = [release for package in partner.packages for release in self.builds(package, partner)]
            found[partner.packages[-1]] = release = in_step(build, releases)
            if release:
                partners.append(release.package)
        cell = replace(cell, companions=tuple(filter(None, found.values())), in_step=tuple(partners))
        lacking = tuple(package for package, release in found.items() if not release)
        # If a listing could not be read, what is missing from it may well exist. The cell is then inconclusive.
        if doubt := self._first_problem(lacking, family):
            return replace(cell, build=replace(build, wheels=(), doubt=doubt))
        return replace(cell, lacking=lacking)

    def _first_problem(self, packages: tuple[str, ...], family: Family) -> str | None:
        return next((problem for package in packages for problem in self._problems(package, family)), None)

    def _problems(self, package: str, family: Family) -> list[str]:
        listings = [*self._usual(package, family), *self._nightly_pages(package, family)]
        return [listing.problem for listing in listings if listing.problem]

    def _gather(self, package: str, family: Family) -> list[Build]:
        usual, pages = self._usual(package, family), self._nightly_pages(package, family)
        files = [file for listing in usual for file in listing.files if file.package == package]
        # A nightly page also holds copies of stable releases, with no hash or date. The index's are the real ones.
        stable = {version_of(file.version) for file in files if file.uploaded}
        nightlies = [file for page in pages for file in page.files if file.package == package]
        nightlies = [file for file in nightlies if version_of(file.version) not in stable]

        releases: dict[object, dict[str, Wheel]] = defaultdict(dict)
        for file in (*files, *nightlies):
            _add(releases[version_of(file.version)], with_note(file))
        for problem in self._problems(package, family):
            warning = f"{problem}; the builds already known stand in, and newer ones may be missing"
            if releases and warning not in self.context.warnings:
                self.context.warnings.append(warning)
        doubt = next((listing.problem for listing in (*usual, *pages) if not listing.known), None)
        addresses = {file.url for file in nightlies}
        builds = [_build(list(release.values()), doubt, addresses) for release in releases.values()]
        return sorted(builds, key=lambda build: build.order)

    def _nightly_pages(self, package: str, family: Family) -> list[Listing]:
        return [self._listing(WheelHost(page, flat=True), package) for page in family.nightly if self.context.nightly]

    def _usual(self, package: str, family: Family) -> list[Listing]:
        where = self.context.cache.locations
        folders = [where.archive.as_uri()] if where.archive else []
        links = [*where.links, *folders]
        links.sort(key=lambda link: not link.startswith("file:"))  # a copy at hand comes first
        listings = [self._listing(WheelHost(link, flat=True), package) for link in links]
        if not where.no_index and (family.index or package not in family.packages):
            for url in (*where.extra_indexes, where.default_index):
                listings.append(
                    self._listing(WheelHost(url, False, where.ignored_statuses.get(url or "", ())), package)
                )
                if where.first_index_wins and (listings[-1].files or not listings[-1].known):
                    break
        return listings

    def _listing(self, host: WheelHost, package: str) -> Listing:
        key = host, "" if host.flat else package
        with waiting_for(f"the list of builds of {package}"), self._locks.setdefault(key, Lock()):
            if key not in self._listings:
                cache = self.context.cache
                offline = cache.locations.offline
                self._listings[key] = read_listing(host, package, cache.folder / "listings", offline=offline)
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
