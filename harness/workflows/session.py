"""What the commands that install and measure have in common."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from harness import __version__
from harness.builds.cells import Cells
from harness.builds.registry import Sources
from harness.environments.backends import Backends
from harness.environments.cache import Cache
from harness.history.repositories import Repositories
from harness.model.builds import Build
from harness.model.digests import digest
from harness.model.errors import BadInput, Unavailable
from harness.model.families import Family
from harness.model.repros import Cell, Repro
from harness.model.settings import Choices, Config, Options
from harness.report.terminal import Terminal
from harness.runner.capacity import Capacity
from harness.runner.local import Local
from harness.runner.measurer import Measurer
from harness.runner.prefetch import Prefetcher
from harness.sources.locations import find_locations
from harness.store.results import Results
from harness.workflows.reading import take


@dataclass(frozen=True)
class Session:
    """One command's settings, results and terminal, and the parts that list, install and measure builds."""

    config: Config
    options: Options
    choices: Choices
    results: Results
    terminal: Terminal
    cache: Cache
    sources: Sources
    cells: Cells
    measurer: Measurer
    prefetcher: Prefetcher
    local: Local
    _taken: dict[str, Repro] = field(default_factory=dict)

    @classmethod
    def open(cls, config: Config, options: Options, choices: Choices, results: Results, terminal: Terminal) -> Session:
        cache, capacity = Cache(options, find_locations(options)), Capacity.of_machine(options.jobs)
        sources = Sources(
            cache,
            say=terminal.say,
            warn=terminal.warn,
            families=config.families,
            fresh=options.fresh,
            nightly=choices.nightly,
        )
        earlier = [*results.records, *results.edited, *results.tests]
        measurer = Measurer.installing(options, cache, sources.backends, capacity, earlier)
        cells = Cells(sources, choices, config.imports, terminal.warn)
        prefetcher = Prefetcher(measurer, resolving=not options.archive)
        local = Local(prefetcher, capacity.jobs, terminal.under_way)
        return cls(config, options, choices, results, terminal, cache, sources, cells, measurer, prefetcher, local)

    @property
    def backends(self) -> Backends:
        return self.sources.backends

    def history(self, name: str, origin: str) -> tuple[Family, list[Build]]:
        """The family of a package or family name, and all its builds."""
        family = self.config.family_of(name)
        return family, self.sources.history(family, name, origin)

    def repositories(self, places: Sequence[str], held: ExitStack) -> Repositories:
        """`places` are as given to --source."""
        return Repositories(self.cache, self.config.families.values(), places, held, self.terminal.say)

    def repro(self, wanted: str, origin: str) -> Repro:
        """A file, a folder, a name in the corpus, or a report, which is read, shown and asked about only once."""
        if wanted not in self._taken:
            self._taken[wanted] = take(wanted, origin, self.config, self.choices.staging, self.terminal)
        return self._taken[wanted]

    def memory(self, kind: str, cells: Sequence[Cell | None], how: object) -> Path:
        """The file in the cache for one step's answer to one question about these cells. --fresh removes it.

        Nothing that could change the answer is left out of its name, so `how` has all that the cells do not.
        """
        reuse, resolve = self.measurer.reuse, self.measurer.backend.resolve
        assert reuse
        keys = [cell and (reuse.key(cell, resolve(cell)), cell.budget, repr(cell.family)) for cell in cells]
        path = self.cache.folder / kind / f"{digest(__version__, keys, self.options.memory_limit, how)}.json"
        if self.options.fresh:
            path.unlink(missing_ok=True)
        return path

    def python(self, wanted: str) -> str:
        """As cells name it. A version that is missing makes them unavailable, but a wrong path is a mistake."""
        if "/" not in wanted:
            return wanted
        try:
            self.cache.interpreters.find(os.path.abspath(wanted))
        except Unavailable as cause:
            raise BadInput(f"--python: {cause}.") from None
        return os.path.abspath(wanted)
