"""What a check against a baseline says, in the terminal and in a job's summary."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from harness.analysis.news import News
from harness.analysis.suites.differences import Difference, in_groups
from harness.analysis.suites.table import build_name
from harness.model.bisections import Bisection
from harness.model.records import Record
from harness.model.versions import minor_of
from harness.report.markdown import bullets, escape, fenced
from harness.report.suites import Group, Section, flaky_group, group_of, sections_markdown
from harness.system.text import count

MOST_BYTES = 900_000  # GitHub drops a step's summary of more than 1 MiB

# How a repro's record goes against its header. A test has no header.
Describe = Callable[[Record], str | None]


def headline(news: News) -> str:
    """Each test or repro counts once, on however many builds."""
    new, fixed = ({each.test for each in differences} for differences in (news.new, news.fixed))
    parts = [count(len(new), "new failure") if new else "Nothing new fails"]
    others = {"fixed": fixed, "known": {r.repro for r in news.known} - new, "flaky": {r.repro for r in news.flaky}}
    return ", ".join([*parts, *(f"{len(names):,} {word}" for word, names in others.items() if names)]) + "."


def sections_of(news: News, describe: Describe = lambda _: None) -> list[Section]:
    """One for each build that has any news."""
    by_build: dict[str, list[Difference]] = {}
    for each in (*news.new, *news.fixed, *news.stopped):
        by_build.setdefault(_where(each), []).append(each)
    sections = []
    for where, differences in by_build.items():
        described = [(each, each.new and each.kind != "newly passes" and describe(each.new)) for each in differences]
        groups = [Group("", text, "worse", [(each.test, "")]) for each, text in described if text]
        groups += map(group_of, in_groups(each for each, text in described if not text))
        sections.append(Section(where, groups))
    return [*sections, Section("Set apart", [flaky_group(news.flaky)])] if news.flaky else sections


def _where(difference: Difference) -> str:
    now = difference.on or difference.sides[-1]
    python = f", Python {minor_of(now.python)}" if now.on_python else ""
    since = f", since {build_name(difference.old)}" if difference.old else ""
    return f"On {now.package} {build_name(now)}{python}{since}"


def summary_markdown(
    title: str,
    sections: Sequence[Section],
    bisections: Sequence[Bisection],
    notes: Sequence[str],
    reports: Sequence[str],
) -> str:
    """`reports` are bug reports, in Markdown. They are folded, and as many are given as will fit."""
    blocks = [f"# {escape(title)}", *sections_markdown(sections)]
    if bisections:
        blocks.append("## Bisected")
    for bisection in bisections:
        for change in bisection.changes:
            blocks += [f"**{escape(change.sentence)}**", bullets(change.details)]
            blocks += [fenced(change.triage, "sh")] if change.triage else []
        blocks.append(bullets([*[bisection.answer] * (not bisection.changes), *bisection.notes]))
    blocks.append(bullets(notes))
    size = sum(len(block.encode()) for block in blocks)
    for number, report in enumerate(reports):
        size += len(report.encode())
        if size > MOST_BYTES:
            blocks.append(f"The reports folder has {count(len(reports) - number, 'more bug report')}.")
            break
        blocks.append(f"<details><summary>Bug report {number + 1}</summary>\n\n{report.strip()}\n\n</details>")
    return "\n\n".join(filter(None, blocks)) + "\n"
