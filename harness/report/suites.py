"""What is said of a suite, once, for the terminal, Markdown and the page alike."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from harness.analysis.suites.differences import KINDS, Difference, Step, steady_failures, steps_of
from harness.analysis.suites.failures import description_of, label_of, remark_on, tally_of
from harness.analysis.suites.table import Column, SuiteTable, build_name
from harness.analysis.suites.upgrade import Upgrade, upgrade_in
from harness.model.bisections import Bisection
from harness.model.errors import abridge
from harness.model.records import Record
from harness.report.markdown import escape
from harness.system.text import count, one_line

MOST_TESTS, MOST_GROUPS = 8, 15
# A terminal's colours. The page has its own for each of these tones.
TONES = {"worse": "bold red", "better": "bold green", "other": "yellow"}
_TONE_OF_KIND = {"newly passes": "better", "no longer runs": "other"}
_OF_SEVERAL = {
    "newly fails": "newly fail",
    "fails otherwise": "fail otherwise",
    "new, and fails": "new, and fail",
    "newly passes": "newly pass",
    "no longer runs": "no longer run",
}

Show = Callable[[str, str], None]


@dataclass(frozen=True)
class Group:
    """Tests that have one thing in common: the `label` says what kind of thing, and the `text` which.

    Each of the `tests` is an id, and what sets that test apart.
    """

    label: str
    text: str
    tone: str
    tests: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Section:
    """Some groups under a heading."""

    heading: str
    groups: Sequence[Group]

    @property
    def is_worse(self) -> bool:
        return any(group.tone == "worse" for group in self.groups)


def group_of(differences: Sequence[Difference]) -> Group:
    first = differences[0]
    remarks = [(each.test, remark_on(*each.sides)) for each in differences]
    return Group(first.kind.capitalize(), first.description, _TONE_OF_KIND.get(first.kind, "worse"), remarks)


def flaky_group(records: Iterable[Record]) -> Group:
    tests = [(record.repro, f"{label_of(record)} on {build_name(record)}") for record in records]
    return Group("Flaky", "runs on one build disagree", "other", tests)


def _failing_group(records: Sequence[Record]) -> Group:
    return Group("", description_of(records[0]), "other", [(record.repro, remark_on(record)) for record in records])


def sections_of(table: SuiteTable, *, newest_first: bool = False) -> list[Section]:
    """What differs from build to build, and then what does not."""
    steps = steps_of(table)
    sections = [Section(_heading(step), list(map(group_of, step.groups))) for step in steps]
    if newest_first:
        sections.reverse()
    if steady := steady_failures(table, steps):
        heading = "Failing wherever they ran" if len(table.columns) > 1 else "Failing"
        sections.append(Section(heading, list(map(_failing_group, steady))))
    apart = [flaky_group(table.flaky.values())] if table.flaky else []
    unsure = [
        (record.repro, f"on {column.version}: {record.verdict.reason}")
        for column in table.columns
        for record in column.records.values()
        if record.outcome == "inconclusive" and column.has_answers
    ]
    apart += [Group("Inconclusive", "no verdict", "other", unsure)] if unsure else []
    return [*sections, Section("Set apart", apart)] if apart else sections


def _heading(step: Step) -> str:
    numbers = {kind: step.count(kind) for kind in KINDS if step.count(kind)}
    counts = ", ".join(f"{n:,} {kind if n == 1 else _OF_SEVERAL[kind]}" for kind, n in numbers.items())
    return f"From {step.old.version} to {step.new.version}: {counts}"


def tally_line(column: Column) -> str:
    """Or why no test ran."""
    if not column.has_answers:
        return f"{column.first.outcome}: {one_line(column.first.verdict.reason or '')}"
    return tally_of(column.records.values()) + ("" if column.is_whole else " (only these were run)")


def progress_line(column: Column, seconds: float) -> str:
    first = column.first
    timing = "cached" if all(record.filing.cached for record in column.records.values()) else f"{seconds:.1f} s"
    return f"{first.variant.suite}  {column.title}  Python {first.python}  {tally_line(column)}  {timing}"


def upgrade_sentences(table: SuiteTable, today: Column | None = None) -> list[str]:
    """The answer comes last."""
    upgrade = upgrade_in(table, today)
    if not upgrade:
        return []
    sentences = _caveats(upgrade)
    what = f"nothing fails that passes on {upgrade.today.version}"
    if upgrade.newest is upgrade.today:
        others = "Every other later build" if upgrade.unknown else "Every later build"
        return [*sentences, f"Stay on {upgrade.today.title}. {others} fails a test that passes there."]
    return [*sentences, f"The newest version on which {what} is {upgrade.newest.title}."]


def _caveats(upgrade: Upgrade) -> list[str]:
    newest, caveats = upgrade.newest.version, []
    if upgrade.unknown:
        caveats.append(f"Too few tests gave an answer on {abridge([column.version for column in upgrade.unknown], 6)}.")
    if upgrade.unrun:
        caveats.append(f"These pass on {upgrade.today.version}, and were not run on {newest}: {_few(upgrade.unrun)}.")
    if upgrade.flaky:
        caveats.append(f"These failed in some of their runs on {newest}: {_few(upgrade.flaky)}.")
    return caveats


def _few(tests: Sequence[str]) -> str:
    return abridge(list(tests), 4)


def _group_line(group: Group) -> str:
    size = f" ({count(len(group.tests), 'test')})" if len(group.tests) > 1 and group.label else ""
    return f"{group.label}{size}: {group.text}" if group.label else group.text


def _test_lines(group: Group) -> list[str]:
    lines = [f"{test} ({remark})" if remark else test for test, remark in group.tests[:MOST_TESTS]]
    return lines + [f"and {len(group.tests) - len(lines):,} more"] * (len(group.tests) > len(lines))


def _rest(section: Section) -> list[str]:
    rest = section.groups[MOST_GROUPS:]
    return [f"and {count(sum(len(group.tests) for group in rest), 'more test')}, in the report"] if rest else []


def show_sections(sections: Iterable[Section], show: Show) -> None:
    for section in sections:
        show(f"\n{section.heading}", "bold")
        for group in section.groups[:MOST_GROUPS]:
            show(f"  {_group_line(group)}", TONES[group.tone])
            for line in _test_lines(group):
                show(f"    {one_line(line)}", "")
        for line in _rest(section):
            show(f"  {line}", "dim")


def show_table(table: SuiteTable, today: Column | None, show: Show) -> None:
    show(f"\n{table.title}", "bold underline")
    width = max(len(column.title) for column in table.columns)
    for column in table.columns:
        show(f"  {column.title:<{width}}  {tally_line(column)}", "")
    show_sections(sections_of(table), show)
    if sentences := upgrade_sentences(table, today):
        show("", "")
        for sentence in sentences:
            show(sentence, "bold" if sentence is sentences[-1] else "")


def show_bisection(bisection: Bisection, show: Show) -> None:
    """A suite's changes, each with its tests and the command that takes it further."""
    for change in bisection.changes:
        show(f"\n{change.sentence}", "bold")
        if len(change.tests) > 1:
            for line in _test_lines(Group("", "", "", [(test, "") for test in change.tests])):
                show(f"    {one_line(line)}", "")
        for line in change.details:
            show(f"  {line}", "")
        if change.triage:
            show(f"  Next: {change.triage}", "")
    show("" if bisection.changes else f"\n{bisection.answer}", "bold")
    for note in bisection.notes:
        show(note, "")


def sections_markdown(sections: Iterable[Section]) -> list[str]:
    """Its blocks. Every line is a heading or a bullet."""
    blocks = []
    for section in sections:
        lines = [
            f"- {escape(_group_line(group))}: {escape(', '.join(_test_lines(group)))}"
            for group in section.groups[:MOST_GROUPS]
        ]
        blocks += [f"### {escape(section.heading)}", "\n".join([*lines, *(f"- {line}" for line in _rest(section))])]
    return blocks


def tables_markdown(tables: Iterable[SuiteTable]) -> str:
    blocks = []
    for table in tables:
        lines = [*(f"{column.title}: {tally_line(column)}" for column in table.columns), *upgrade_sentences(table)]
        blocks += [f"### {escape(table.title)}", "\n".join(f"- {escape(line)}" for line in lines)]
        blocks += sections_markdown(sections_of(table))
    return "\n\n".join(blocks)
