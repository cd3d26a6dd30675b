"""What the commands that install and measure have in common."""

from __future__ import annotations

import os
from dataclasses import dataclass

from harness.config.corpus import find_repro
from harness.environments.backends import Backends
from harness.environments.cache import Cache
from harness.model.builds import Build, Family
from harness.model.errors import BadInput, Unavailable, suggest
from harness.model.repros import Repro
from harness.model.settings import Choices, Config, Options
from harness.report.terminal import Terminal
from harness.runner.capacity import Capacity
from harness.runner.local import Local
from harness.runner.measurer import Measurer
from harness.runner.prefetch import Prefetcher
from harness.sources.catalog import Catalog
from harness.sources.locations import find_locations
from harness.store.results import Results
from harness.workflows.cells import Cells


@dataclass(frozen=True)
class Session:
    config: Config
    options: Options
    choices: Choices
    results: Results
    terminal: Terminal
    cache: Cache
    backends: Backends
    catalog: Catalog
    cells: Cells
    measurer: Measurer
    prefetcher: Prefetcher
    local: Local

    @classmethod
    def open(cls, config: Config, options: Options, choices: Choices, results: Results, terminal: Terminal) -> Session:
        cache, capacity = Cache(options, find_locations(options)), Capacity.of_machine(options.jobs)
        catalog = Catalog(cache.locations, cache.folder, nightly=choices.nightly)
        backends = Backends(cache, terminal.say, fresh=options.fresh)
        measurer = Measurer.installing(options, cache, backends, capacity, results.records)
        cells = Cells(catalog, backends, choices, config.imports, terminal.warn)
        prefetcher = Prefetcher(measurer, resolving=not options.archive)
        local = Local(prefetcher, capacity.jobs, terminal.under_way)
        return cls(
            config, options, choices, results, terminal, cache, backends, catalog, cells, measurer, prefetcher, local
        )

    def history(self, name: str, origin: str) -> tuple[Family, list[Build]]:
        """The family of a package or family name, and all its builds."""
        family = self.config.family_of(name)
        builds = self.backends.conda.history(family) if family.conda else self.catalog.history(family)
        for warning in self.catalog.warnings:
            self.terminal.warn(warning)
        if builds:
            return family, builds
        if family.configured:
            raise BadInput(f"{origin}: found no builds of {name}. {family.note}".strip())
        names = [known for other in self.config.families.values() for known in (*other.packages, other.name)]
        raise BadInput(f"{origin}: unknown package '{name}': no index or folder has it.{suggest(name, names)}")

    def repro(self, wanted: str, origin: str) -> Repro:
        return find_repro(wanted, self.config.corpus, origin, self.choices.staging)

    def python(self, wanted: str) -> str:
        """As cells name it. A version that is missing makes them unavailable, but a wrong path is a mistake."""
        if "/" not in wanted:
            return wanted
        try:
            self.cache.interpreters.find(os.path.abspath(wanted))
        except Unavailable as cause:
            raise BadInput(f"--python: {cause}.") from None
        return os.path.abspath(wanted)
