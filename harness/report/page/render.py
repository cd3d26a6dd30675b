"""Arranges an overview for the templates, and fills them in."""

from __future__ import annotations

import base64
import hashlib
import json
import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup

from harness.analysis.changes import BUG_KINDS, CELL_KINDS, Changes, bug_changes
from harness.analysis.examples import wrong_values
from harness.analysis.groups import grouped
from harness.analysis.known.index import BugIndex
from harness.analysis.located import locations_of
from harness.analysis.moves import Adviser
from harness.analysis.overview import Overview, Topic
from harness.analysis.runs import last_run, record_of_step
from harness.analysis.suites.table import SuiteTable
from harness.analysis.summaries import STATES, newest_builds, summarise
from harness.analysis.table import table_of
from harness.model.bisections import Bisection, Change, Step
from harness.model.builds import Build
from harness.model.commits import name_of_repository, short
from harness.model.digests import digest
from harness.model.families import NO_FAMILY, Family
from harness.model.records import OUTCOMES, Record
from harness.model.versions import minor_of, python_order
from harness.report import locations, stacks
from harness.report.advice import headline, what_moves_with
from harness.report.charts import chart_of, charts_of
from harness.report.grids import grids_of
from harness.report.page.builds import builds_document
from harness.report.page.evidence import cell_namer, embed
from harness.report.page.reduced import reduced_files
from harness.report.page.signatures import by_signature
from harness.report.page.suites import suites_document
from harness.report.page.timeline import timeline
from harness.report.page.trying import known_families, reproducer_of
from harness.report.sentences import plain_sentences, signature_of, what_it_does
from harness.report.suites import sections_of, tally_line, upgrade_sentences
from harness.store.results import Results
from harness.system.text import count, printable

HERE = Path(__file__).parent
SCRIPTS = ("common.js", "reading.js", "search.js", "builds.js", "grid.js", "evidence.js", "suites.js", "page.js")
MOST_LISTED = 200
MOST_TESTS_LISTED = 50
MOST_SOURCE = 20_000


class _CompiledTemplates(FileSystemBytecodeCache):
    """The cache of compiled templates, since compiling takes longer than a small page does.

    As with Python's bytecode, a read-only copy goes without.
    """

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


@cache
def _environment() -> Environment:
    def as_text(value: object) -> object:
        return printable(value) if type(value) is str else value

    environment = Environment(
        loader=FileSystemLoader(HERE),
        bytecode_cache=_CompiledTemplates(str(Path(cache_from_source(__file__)).parent)),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=as_text,
    )
    environment.tests["web_address"] = lambda link: bool(re.match(r"https?://", link or ""))
    environment.filters["short_commits"] = lambda text: re.sub("[0-9a-f]{40}", lambda found: short(found[0]), text)
    return environment


def _bisections(results: Results) -> list[Bisection]:
    """The latest answer to each question."""
    latest = {(b.repro, b.family, b.python, b.bounds): b for b in results.bisections}
    return sorted(latest.values(), key=lambda bisection: bisection.measured_at, reverse=True)[:MOST_LISTED]


def _steps(
    results: Results, overview: Overview, bisections: list[Bisection]
) -> tuple[dict[tuple[Bisection, Step], str], dict[str, Record]]:
    """The id of each step's evidence, and the record for each such id."""
    by_repro = grouped(results.records, lambda record: record.repro)
    ids, records = {}, {}
    for bisection in bisections:
        own = by_repro[bisection.repro] if bisection.repro in overview.repros else []
        for step in bisection.trail:
            if record := record_of_step(own, bisection, step):
                name = f"run-{digest(record.filing.id, record.measures.counts)[:10]}"
                ids[bisection, step], records[name] = name, record
    return ids, records


def _link_roles(topic: Topic) -> dict[str, str]:
    return {link: role for repro in topic.repros for link, role in repro.link_roles.items()}


def _plain_details(change: Change) -> list[str]:
    """Less the lines that the page gives with links."""
    return replace(change, compare=None, symbols=None, upstream=(), suspects=(), culprit=None).details


def _anchor(**parameters: str) -> str:
    return urlencode(parameters)


def _as_script_text(document: object) -> Markup:
    return Markup(json.dumps(document, separators=(",", ":")).replace("<", "\\u003c"))


def render_page(
    results: Results,
    overview: Overview,
    news: Changes | None,
    stamp: str,
    folder: Path,
    suites: Sequence[SuiteTable] = (),
    families: Mapping[str, Family] | None = None,
) -> str:
    """`folder` is where the page goes, and holds the reduced scripts."""
    cell_id, adviser = cell_namer(overview), Adviser(overview)
    tables = adviser.tables
    summaries = [summarise(topic, overview.symptoms, tables) for topic in overview.by_bug]

    def build_link(build: Build, setting: str) -> str:
        """It names the setting only where the build is in several."""
        usual = next((name for name, table in tables.items() if build in table.runs), setting)
        if usual == setting:
            return urlencode({"build": build.requirement})
        return urlencode({"build": build.requirement, "in": setting})

    if families is None:
        families = known_families()
    bisections = _bisections(results)
    step_ids, step_records = _steps(results, overview, bisections)
    family_of = {overview.setting(record): record.family or "" for record in overview.records}
    moves_with = {setting: what_moves_with(families.get(name, NO_FAMILY)) for setting, name in family_of.items()}
    data = {
        "known": BugIndex.of(overview).document(),
        "buildTables": builds_document(adviser, cell_id, moves_with),
        "suites": suites_document(suites),
    }
    script = "\n".join((HERE / name).read_text(encoding="utf-8") for name in SCRIPTS)
    page = _environment().get_template("page.html")
    return page.render(
        overview=overview,
        stamp=stamp,
        suites=suites,
        suite_sections=sections_of,
        upgrade_sentences=upgrade_sentences,
        tally_line=tally_line,
        most_tests=MOST_TESTS_LISTED,
        summaries=sorted(summaries, key=lambda summary: STATES.index(summary.state)),
        states=STATES,
        tables=tables,
        adviser=adviser,
        headline=headline,
        moves_with=moves_with,
        symptoms=overview.symptoms,
        sentences=plain_sentences,
        newest=newest_builds(tables),
        changes=news,
        moved=bug_changes(news, overview) if news else [],
        kinds=CELL_KINDS | BUG_KINDS,
        most=MOST_LISTED,
        most_source=MOST_SOURCE,
        grids=grids_of(overview),
        minors=sorted({minor_of(record.python) for record in overview.records}, key=python_order),
        table_of=table_of,
        signature_of=signature_of,
        reproducer_of=lambda topic: reproducer_of(overview, topic, families),
        wrong_values=wrong_values,
        link_roles=_link_roles,
        verb=lambda record: what_it_does(record, overview.symptoms),
        last_run=last_run(results.records),
        step_id=lambda bisection, step: step_ids.get((bisection, step)),
        groups=by_signature(overview),
        bisections=bisections,
        upstreams=results.upstreams,
        reduced=lambda repro: reduced_files(repro, folder),
        families=sorted({record.family or "" for record in overview.records}),
        outcomes=(*OUTCOMES, "wrong"),
        cell_id=cell_id,
        anchor=_anchor,
        build_link=build_link,
        count=count,
        chart_of=chart_of,
        charts_of=charts_of,
        stacks=stacks,
        locations=locations,
        locations_of=lambda topic: locations_of(overview, topic, results.bisections),
        name_of_repository=name_of_repository,
        short=short,
        plain_details=_plain_details,
        pins=shlex.join,
        timeline=timeline,
        style=Markup((HERE / "page.css").read_text(encoding="utf-8")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=_as_script_text(data),
        evidence=Markup(embed(overview, cell_id, step_records)),
    )
