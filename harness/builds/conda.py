"""The builds that conda-forge has."""

from __future__ import annotations

from dataclasses import replace

from harness.builds.needs import Needs
from harness.builds.source import BuildSource
from harness.environments.backend import InstallingBackend
from harness.model.builds import Build
from harness.model.families import Family
from harness.model.repros import Cell


class CondaSource(BuildSource):
    """The source of the families that matrix.yaml marks with `conda: true`."""

    def builds(self, package: str, family: Family) -> list[Build]:
        releases = self.context.backends.conda_forge.releases(package)
        builds = [Build(package, version, released=time, source="conda") for version, time in releases.items()]
        return sorted(builds, key=lambda build: build.order)

    def backend(self) -> InstallingBackend:
        return self.context.backends.conda

    def with_companions(self, cell: Cell, needs: Needs) -> Cell:
        """conda-forge splits one release into packages, so a companion has the very version of the build."""
        partners = [partner.packages[-1] for partner in needs.partners]
        found = {}
        for package in (*needs.companions, *partners):
            for build in self.builds(package, cell.family):
                if build.version == cell.build.version:
                    found[package] = build
        return replace(
            cell,
            companions=tuple(found.values()),
            lacking=tuple(package for package in (*needs.companions, *partners) if package not in found),
            in_step=tuple(package for package in partners if package in found),
        )
