"""What a bug report says of the builds that have the bug, less all that speaks to whoever ran the harness."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from harness.model.bisections import Change
from harness.model.commits import Symbols
from harness.model.records import Record
from harness.report.markdown import escape, with_links

MOST_SYMBOLS, MOST_SUSPECTS, MOST_NOTES = 4, 3, 3  # of one edge, unfolded
# A sentence that speaks to whoever runs the harness: by an option of ours, or of a step that we could not take.
_ADVICE = re.compile(
    r"--(?:good|bad|pre|source|package|python|with|like|match|flaky|nightly|fresh|commit|repeat|time-limit|timeout)"
    r"(?![\w-])|repro-matrix|same command goes on|No suspects|commits .* are unknown|history of .* was not read"
    r"|not confined|Read it first|time limit passed|did not fail again|no one-pass form"
)


def without_advice(notes: Sequence[str]) -> list[str]:
    """A note keeps its other sentences."""
    sentences = ([each for each in re.split(r"(?<=\.) (?=[A-Z])", note) if not _ADVICE.search(each)] for note in notes)
    return [" ".join(kept) for kept in sentences if any(kept)]


def for_a_maintainer(change: Change, failure: Record) -> Change:
    """Without advice, and with only those imported symbols that the failure or a suspect names."""
    evidence = failure.evidence
    reasons = [reason for suspect in change.suspects for reason in suspect.evidence]
    named = set(re.findall(r"\w+", " ".join([evidence.stderr, evidence.stack or "", *reasons])))
    symbols = change.symbols or Symbols()
    added, removed = (tuple(name for name in each if name in named) for each in (symbols.added, symbols.removed))
    linked = Symbols(added[:MOST_SYMBOLS], removed[:MOST_SYMBOLS])
    upstream = tuple(replace(pinned, notes=tuple(without_advice(pinned.notes))) for pinned in change.upstream)
    # The file's name is ours.
    sentence = re.sub(r"^\S+ (?:\([^()]*\) (?=broke|was fixed)|(?=fails on ))", "It ", change.sentence)
    return replace(
        change, sentence=sentence, symbols=linked, upstream=upstream, notes=tuple(without_advice(change.notes))
    )


def edge_in_brief(change: Change) -> str:
    """The first few of each kind of detail. The rest, and the builds' dates and commits, are in the folded part."""
    brief = replace(change, suspects=change.suspects[:MOST_SUSPECTS], notes=change.notes[:MOST_NOTES])
    lines = [line for line in brief.details if not line.startswith(("good: ", "bad: "))]
    lines += [f"upstream changes: {pinned.compare}" for pinned in change.upstream if pinned.compare]
    sentence = change.sentence.replace(f": {change.reason}", "") if change.reason else change.sentence
    return "\n".join([f"**{escape(sentence)}**", *(f"- {with_links(line)}" for line in lines)])
