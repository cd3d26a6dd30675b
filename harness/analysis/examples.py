"""The runs that best show a bug to someone who has not seen it."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from harness.analysis.overview import Overview, Topic
from harness.model.records import Record
from harness.model.repros import Repro
from harness.model.versions import minor_of

# As iree-run-module, numpy's assertions and many scripts print a comparison that failed.
_EXPECTED = re.compile(r"\b(?:expected|desired):\s*(.+?)(?=[,;]?\s+(?:actual|got):|$)", re.IGNORECASE | re.MULTILINE)
_ACTUAL = re.compile(r"\b(?:actual|got):\s*(.+?)(?=[,;]?\s+(?:expected|desired):|$)", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Values:
    """What a run should have given, and what it gave. `right` is the good run that gave the first, if one did."""

    expected: str
    actual: str
    wrong: Record
    right: Record | None = None


def bad_runs(topic: Topic) -> list[Record]:
    return [record for finding in topic.findings.values() for window in finding.windows for record in window.bugs]


def is_published(record: Record) -> bool:
    """Whether uv alone can install what it ran with, as far as a record says."""
    local_builds = any("+" in version for version in record.environment.installed.values())
    if record.is_tree or (record.publication.channel and not record.is_python):
        return False
    return record.publication.nightly or not local_builds


def run_to_try(overview: Overview, topic: Topic) -> Record | None:
    """The bad run that is easiest to repeat: of the lightest repro, and on a late release of the worst-hit family.

    Of that release's Pythons it has the one that is run most, which is the likeliest to be at hand.
    """
    runs_on = Counter((record.family, minor_of(record.python)) for record in topic.records if record.has_verdict)

    def ease(record: Record) -> tuple[object, ...]:
        repro, build = overview.repros[record.repro], record.build
        installs = is_published(record), not record.is_python, not (build.prerelease or build.yanked)
        finding = topic.findings[overview.setting(record)]
        usual = runs_on[record.family, minor_of(record.python)]
        return *installs, not record.flaky, _lightness(repro), finding.bad_cells, record.order, usual

    return max(bad_runs(topic), key=ease, default=None)


def leading_repro(overview: Overview, topic: Topic) -> Repro:
    run = run_to_try(overview, topic)
    return overview.repros[run.repro] if run else max(topic.repros, key=_lightness)


def _lightness(repro: Repro) -> tuple[int, int]:
    """Of repros that need as much, the one with the shortest name is taken for the original."""
    return -len(repro.requirements), -len(repro.name)


def wrong_values(overview: Overview, topic: Topic) -> Values | None:
    """Of the leading repro if it shows any, on the newest build that does."""
    leading = leading_repro(overview, topic).name
    wrong = [record for record in bad_runs(topic) if overview.symptoms.word(record) == "wrong"]
    wrong.sort(key=lambda record: (record.repro == leading, record.order), reverse=True)
    return next(filter(None, (_values(overview, topic, record) for record in wrong)), None)


def _values(overview: Overview, topic: Topic, wrong: Record) -> Values | None:
    output = f"{wrong.evidence.stdout}\n{wrong.evidence.stderr}"
    expected, actual = _EXPECTED.search(output), _ACTUAL.search(output)
    if expected and actual:
        return Values(expected[1].strip(), actual[1].strip(), wrong)
    if wrong.failed:
        return None
    printed = wrong.evidence.stdout.strip() or "(no output)"
    right = _good_run_beside(overview, topic, wrong)
    if right and right.evidence.stdout.strip() not in ("", printed):
        return Values(right.evidence.stdout.strip(), printed, wrong, right)
    if pattern := overview.repros[wrong.repro].judging.good_if:
        return Values(f"output that matches {pattern}", printed, wrong)
    return None


def _good_run_beside(overview: Overview, topic: Topic, bad: Record) -> Record | None:
    """Of the same repro and family: on the first later build that is good, or else on the last earlier one."""
    standings = topic.findings[overview.setting(bad)].standings
    good = [record for each in standings for record in each.passes if record.repro == bad.repro and not record.failed]
    later = [record for record in good if record.order > bad.order]
    return next(iter(later or reversed(good)), None)
