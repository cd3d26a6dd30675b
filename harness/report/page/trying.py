"""A bug's repro as a visitor runs it: the files to save, and commands that need only uv."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from harness.analysis.examples import is_published, leading_repro, run_to_try
from harness.analysis.overview import Overview, Topic
from harness.analysis.table import PythonColumns
from harness.config.matrix import load_config
from harness.model.errors import BadInput
from harness.model.families import NO_FAMILY, Family
from harness.model.launching import requirements_of, uv_run, variables_of
from harness.model.records import Record
from harness.model.repros import Repro
from harness.report.replay import Replay, listing, packed, script_block, standalone_command


@dataclass(frozen=True)
class Reproducer:
    """The files of a bug's leading repro, by name. The `commands` repeat the bad `run`, if uv can install its build."""

    repro: Repro
    files: dict[str, str]
    run: Record | None = None
    commands: Replay | None = None

    def renumbered(self, text: str) -> str:
        """With the line numbers of the file as the page shows it, which is without its header."""
        block = script_block(self.repro, self.run) if self.run and self.commands else None
        with suppress(BadInput):
            return listing(self.repro, block).renumbered(text)
        return text


def known_families() -> Mapping[str, Family]:
    """Records do not keep a family's stand-ins and variables, which a command needs."""
    with suppress(BadInput):
        return load_config().families
    return {}


def without_header(repro: Repro, block: list[str] | None = None) -> str:
    with suppress(BadInput):  # a stored copy whose header no longer reads is shown whole
        return listing(repro, block).text
    return repro.source


def reproducer_of(overview: Overview, topic: Topic, families: Mapping[str, Family]) -> Reproducer:
    run, repro = run_to_try(overview, topic), leading_repro(overview, topic).as_run()
    files = {repro.filename: without_header(repro), **repro.files}
    is_kept_whole = all(repro.texts.values()) and not packed(repro)
    # A stranger's code is not offered for pasting into a shell.
    if not (run and is_published(run) and is_kept_whole) or repro.issue:
        return Reproducer(repro, files, run)
    family = families.get(run.family or "", NO_FAMILY)
    python = run.python if run.is_python else PythonColumns(topic.records, overview.symptoms).name(run)
    run = replace(run, measures=replace(run.measures, budget=run.measures.budget or repro.budget))
    commands = standalone_command(repro, run, _launcher(repro, run, python, family), family.stand_ins, None)
    return Reproducer(repro, files | {repro.filename: without_header(repro, script_block(repro, run))}, run, commands)


def _launcher(repro: Repro, run: Record, python: str, family: Family) -> str:
    links = family.nightly if run.publication.nightly else ()
    return uv_run(python, links, requirements_of(repro, run.environment.installed), variables_of(family, run.variant))
