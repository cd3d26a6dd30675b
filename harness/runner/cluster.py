"""Measures cells on a Dask cluster whose workers share no files with the client."""

from __future__ import annotations

import logging
import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement

import harness
from harness.builds.registry import Sources
from harness.environments.cache import Cache
from harness.model.digests import digest
from harness.model.errors import BadInput, Inconclusive
from harness.model.records import Record
from harness.model.repros import Cell
from harness.model.settings import Options, without_credentials
from harness.model.suites import SuiteCell
from harness.runner.capacity import Capacity
from harness.runner.measurer import Measurer
from harness.runner.recording import blank_record, no_verdict
from harness.runner.suites import measure_suite
from harness.sources.locations import find_locations
from harness.system.child import pause
from harness.system.files import local_path
from harness.system.text import Scrubber

CONNECT_SECONDS = 5
WORKER_WAIT_SECONDS = 600  # a batch queue may take this long to start one


@cache
def identity() -> str:
    """The version, and a digest of the code that measures: two checkouts can differ under one version."""
    root = Path(harness.__file__).parent
    files = sorted(path for path in root.rglob("*.py") if "bundled" not in path.relative_to(root).parts)
    return f"{harness.__version__}+{digest([path.read_text(encoding='utf-8') for path in files])[:8]}"


@dataclass(frozen=True)
class Task:
    """The cells of one environment."""

    identity: str
    options: Options
    cells: tuple[Cell, ...]
    runs: int
    earlier: tuple[Record, ...]


def work(task: Task) -> list[list[Record]]:
    """Each cell's records. Runs on a worker, with the worker's own cache, interpreters and index settings."""
    if task.identity != identity():
        raise Inconclusive(f"a worker runs repro-matrix {identity()}, and the client {task.identity}")
    own = Cache(task.options, find_locations(task.options))
    backends = Sources(own, fresh=task.options.fresh, say=logging.info, warn=logging.info).backends
    measurer = Measurer.installing(task.options, own, backends, _shared_capacity(), task.earlier)
    records = [
        measure_suite(measurer, cell, task.runs) if isinstance(cell, SuiteCell) else [measurer.measure(cell, task.runs)]
        for cell in task.cells
    ]
    own.trim()
    return records


@cache
def _shared_capacity() -> Capacity:
    """One for all of a worker's threads, so that together they respect its memory."""
    return Capacity.of_machine(None)


def _inspect_worker(paths: list[str]) -> tuple[str, list[str]]:
    return identity(), [path for path in paths if not os.path.exists(path)]


class Cluster:
    """A Dask cluster, as a place where cells are measured."""

    def __init__(self, address: str, options: Options, earlier: Sequence[Record]) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise BadInput("--scheduler needs Dask. In a checkout, run: pip install '.[dask]'") from None
        if options.archive:
            raise BadInput("--archive is a folder of this machine, and cannot be used with --scheduler.")
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        shown = without_credentials(address)
        try:
            self._client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (ValueError, TypeError) as error:
            raise BadInput(f"--scheduler: cannot use {shown}: {error}. Write it like tcp://HOST:8786.") from None
        except (OSError, RuntimeError):
            raise Inconclusive(f"no Dask scheduler answered at {shown} within {CONNECT_SECONDS} s.") from None
        self._options = replace(options, cache_dir=None, jobs=1)
        self._earlier: dict[object, list[Record]] = defaultdict(list)
        for record in earlier:
            self._earlier[record.package, record.version].append(record)

    def close(self) -> None:
        self._client.close(timeout=2)

    @property
    def workers(self) -> int:
        return len(self._client.nthreads())

    def check(self, cells: list[Cell]) -> None:
        """Waits for a worker. Refuses another version of the harness, and paths that a worker lacks."""
        deadline = time.monotonic() + WORKER_WAIT_SECONDS
        while not self.workers:
            if time.monotonic() > deadline:
                raise Inconclusive(f"the scheduler had no worker for {WORKER_WAIT_SECONDS} s.")
            pause(0.2)
        places = {wheel.url for cell in cells for wheel in cell.build.wheels} | set(self._options.links)
        places |= {url for cell in cells for text in cell.requirements if (url := Requirement(text).url)}
        paths = {str(path) for path in map(local_path, places) if path}
        paths |= {cell.python for cell in cells if "/" in cell.python}
        try:
            answers = self._client.run(_inspect_worker, sorted(paths))
        except Exception as error:
            raise BadInput(f"--scheduler: a worker cannot load repro-matrix {identity()}: {error}") from None
        for version, missing in answers.values():
            if version != identity():
                raise BadInput(f"--scheduler: a worker runs repro-matrix {version}, and this is {identity()}.")
            if missing:
                raise BadInput(
                    f"--scheduler: a worker has no {missing[0]}. Serve wheels over HTTP, and name Pythons by version."
                )

    def measure(self, cells: list[Cell], runs: int, *, reuse: bool = True) -> Iterator[tuple[Cell, Record]]:
        return ((cell, records[0]) for cell, records in self.measure_each(cells, runs, reuse=reuse))

    def measure_each(self, cells: list[Cell], runs: int, *, reuse: bool = True) -> Iterator[tuple[Cell, list[Record]]]:
        """Each cell's record, or one for each test of its suite.

        Only the client stores records, so a task that Dask runs again after a loss is never counted twice.
        """
        groups: dict[object, list[Cell]] = defaultdict(list)
        for cell in cells:
            groups[cell.environment].append(cell)
        pending = {self._submit(group, runs, -order, reuse): group for order, group in enumerate(groups.values())}
        last_seen = time.monotonic()
        while pending:
            for future in [future for future in pending if future.done()]:
                group = pending.pop(future)
                try:
                    records = future.result()
                except Exception as error:
                    cause = Inconclusive(_describe(error))
                    records = [[no_verdict(blank_record(cell), cause, Scrubber({}))] for cell in group]
                future.release()
                yield from zip(group, records, strict=True)
            pause(0.1)
            try:
                last_seen = time.monotonic() if not pending or self.workers else last_seen
            except Exception:
                raise Inconclusive("lost the scheduler. What was measured is kept; run again to finish.") from None
            if time.monotonic() - last_seen > WORKER_WAIT_SECONDS:
                raise Inconclusive("every worker has gone. What was measured is kept; run again to finish.")

    def _submit(self, cells: list[Cell], runs: int, priority: int, reuse: bool) -> Any:
        earlier = tuple(self._earlier[cells[0].build.package, cells[0].build.version]) if reuse else ()
        task = Task(identity(), self._options, tuple(cells), runs, earlier)
        # Bound, so that Dask does not take the task apart; impure, so that it never answers from memory.
        return self._client.submit(partial(work, task), pure=False, priority=priority)


def _describe(error: Exception) -> str:
    """Dask's own messages hold the workers' addresses."""
    ours = isinstance(error, Inconclusive | BadInput)
    return str(error) if ours else f"the cluster could not finish this environment: {type(error).__name__}"
