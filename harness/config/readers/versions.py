"""Which package a report is about, and the versions and the Python that it names. Pure."""

from __future__ import annotations

import re
from dataclasses import dataclass
from math import inf

from harness.config.readers.markdown import Part
from harness.config.readers.vocabulary import USUAL_ALIASES, Vocabulary
from harness.config.readers.wording import Side, clauses, side_of

VERSION = r"v?(\d{1,8}(?:\.\d{1,6}){1,3}(?:\.?(?:a|b|rc|dev|post)\d{1,10}){0,2}|20\d{6}(?:\.dev\d+)?)(?![\w]|\.[\dx*])"
LONGEST_LINE = 500
_FILLER = r"compiler|version_{0,2}|release|package|is|from|to"  # as in "IREE compiler version 3.6.0"
_BETWEEN = rf"""(?:[ _.`'"-]{{1,3}}(?:{_FILLER})\b){{0,3}}[\s:=@'"`*|(,-]{{1,60}}"""
_ANY_VERSION = re.compile(rf"(?<![\w./+=<>~]){VERSION}")
_PYTHON = re.compile(
    r"""(?:\bc?python(?:[ _]version)?[\s:='"`*|]{0,30}v?)(3\.\d{1,2})(?!\d)"""
    r"""|(?<![\w.])(3\.\d{1,2})\.\d+ [(|](?:main|default|tags| packaged)""",
    re.IGNORECASE,
)
# A bare number after any other word is that thing's version.
_NO_NAME = re.compile(
    r"(?:^|\b(?:in|on|with|since|from|to|of|at|is|was|and|or|using|under|until|versions?|release|v)|[^\w\s:=|'\"`*)\]-])"
    r"[\s:`*'\"|-]*$",
    re.IGNORECASE,
)
_ANOTHERS_VERSION = re.compile(
    r"\b(?!(?:the|my|in|on|with|since|from|to|latest|this|previous|good|bad|working)\b)\w+ version\W*$", re.I
)
_SINCE = re.compile(r"\b(?:since|start(?:s|ed|ing)|introduced|as of|upgrad\w+|updat\w+)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Mention:
    """A version in a report. It is `listed` if it stands where the reporter describes their machine."""

    version: str
    side: Side
    listed: bool
    named: bool


def subject_of(
    packages: list[str], parts: list[Part], code: str, error: str, repository: str, vocabulary: Vocabulary
) -> str:
    """Of the packages that the repro uses, the one that the report points at most. Nothing, if two are level."""
    title = parts[0].text.lower() if parts else ""
    headings = " ".join({part.heading.lower() for part in parts})
    frames = re.findall(r"-packages[/\\](\w+)", error)
    last_line = error.rstrip().rpartition("\n")[2].lower()

    def evidence(package: str) -> float:
        names = vocabulary.names_of(package)
        pattern = re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, names | _imported(names, code)))})(?![\w-])")
        points = 8 * (repository.lower() in names) + 6 * vocabulary.is_family(package)
        points += 3 * bool(pattern.search(title)) + 2 * bool(pattern.search(headings))
        points += 2 * bool(frames and frames[0].lower() in names) + bool(pattern.match(last_line))
        return points + 0.5 * bool(mentions_of(names, parts, named_only=True)) - 1.2 * vocabulary.is_supporting(package)

    scores = {package: evidence(package) for package in packages[:12]}
    best = [package for package in scores if scores[package] == max(scores.values())]
    return best[0] if len(best) == 1 or (best and vocabulary.is_family(best[0])) else ""


def _imported(modules: set[str], code: str) -> set[str]:
    """What the code calls these modules, and the things that it takes from them."""
    names = set()
    for module, taken in re.findall(r"^(?:from|import) (\w+)[\w.]* (?:import|as) (.{1,300})", code, re.MULTILINE):
        if module.lower() in modules:
            names.update(re.findall(r"\w{2,}", taken.lower()))
    return names - {"as"}


def mentions_of(names: set[str], parts: list[Part], *, named_only: bool = False) -> list[Mention]:
    spelled = "|".join(re.sub(r"\\?[-_.]", "[-_. ]", re.escape(name)) for name in sorted(names, key=len, reverse=True))
    named = re.compile(rf"(?<![\w/.-])(?:{spelled})(?:\[\w+\])?{_BETWEEN}{VERSION}", re.IGNORECASE)
    mentions = []
    for part in parts:
        heading = part.heading.lower()
        is_anothers = re.fullmatch(r"(?!my |your |library |package )\w+ version\W*", heading)
        listed = part.describes_the_machine and (not is_anothers or any(name in heading for name in names))
        # What is asked at a prompt is answered on the next line.
        text = re.sub(r"(?i)(__version__\)?|--version)\n(?:Out\[\d+\]: )?", r"\1 ", part.text)
        text = re.sub(r"\b(\w\w)(?=\.__version__)", lambda alias: USUAL_ALIASES.get(alias[1], alias[1]), text)
        text = re.sub(r"(?im)^(name: \S+)\nversion:", r"\1", text)
        lines = (line[:LONGEST_LINE] for line in text.split("\n") if re.search(r"\d\.\d|20\d{6}", line))
        for line in lines:
            is_speech = not part.is_code or line.lstrip().startswith(("#", "//"))
            for clause in clauses(line) if is_speech else [line]:
                found = _in_clause(clause, named, listed=listed, is_speech=is_speech)
                mentions += [mention for mention in found if mention.named or not named_only]
    return mentions


def _in_clause(clause: str, named: re.Pattern[str], *, listed: bool, is_speech: bool) -> list[Mention]:
    with_name = {found.start(1): found[1] for found in named.finditer(clause)}
    versions = dict(with_name)
    is_ours = bool(with_name)  # until another thing is named, as in "Python 3.10 and 3.11"
    for number, found in enumerate(_ANY_VERSION.finditer(clause)):
        before = clause[: found.start()].removesuffix("candidate-")
        if found.start(1) in with_name:
            is_ours = True
        elif not _NO_NAME.search(before) or _ANOTHERS_VERSION.search(before) or _PYTHON.match(clause, found.start()):
            is_ours = False
        elif (is_ours or number == 0) and (is_speech or (listed and not before.strip("'\" "))):
            is_ours = True
            versions[found.start(1)] = found[1]
    mentions = []
    for start in sorted(versions):
        side = _side(clause, start, len(versions)) if is_speech else ""
        is_whole = versions[start].count(".") > 1 or len(versions[start]) > 7
        if side is not None and (start in with_name or listed or (side and is_whole)):
            mentions.append(Mention(versions[start], side, listed, start in with_name))
    return mentions


def _side(clause: str, start: int, versions: int) -> Side | None:
    """None for a version that is neither the reporter's nor a good one."""
    before = clause[:start].lower()
    if re.search(
        r"\b(?:fixed|before|prior to|older than|after)(?: (?!upgrad|updat)\w+){0,2} ?[`v]*$|[<>]=? ?$", before
    ):
        return None
    if _SINCE.search(before) and "downgrad" not in before:
        return "good" if versions > 1 and re.search(r"\bfrom(?: [\w-]+)? ?[`v]*$", before) else "bad"
    if versions > 1:  # "works in 1.2, fails in 1.3": each has its own half
        halves = list(re.finditer(r"(?:(?!, | and ).)+", clause))
        own = next((half[0] for half in halves if half.start() <= start < half.end()), clause)
        return side_of(own) or side_of(clause)
    return side_of(clause)


def bad_and_good(mentions: list[Mention]) -> tuple[str, str]:
    """The reporter's own version is the one that they list, unless they say that it works."""
    good = [mention.version for mention in mentions if mention.side == "good"]
    said_bad = [mention.version for mention in mentions if mention.side == "bad"]
    candidates = [mention for mention in mentions if mention.version not in good or mention.version in said_bad]
    ranked = sorted(candidates, key=lambda each: (not each.listed, each.side != "bad", not each.named))
    bad = ranked[0].version if ranked else ""
    # 1.3 in a sentence is 1.3.1 in the list.
    bad = next((each.version for each in ranked if each.version.startswith(f"{bad}.")), bad)
    return bad, next((version for version in good if version != bad and version not in said_bad), "")


def age_of(words: str) -> tuple[float, ...]:
    """Orders "in 1.6", "in 1.7" and "on master". It is empty for words that name no version."""
    if re.search(r"\b(?:master|main|nightly|latest|now|HEAD)\b", words):
        return (inf,)
    found = _ANY_VERSION.search(words)
    return tuple(map(int, re.findall(r"\d+", found[1]))) if found else ()


def version_in(words: str) -> str:
    return next((found[1] for found in _ANY_VERSION.finditer(words)), "")


def python_of(parts: list[Part]) -> str:
    """What the reporter lists; else what a sentence or a path in a traceback shows."""
    listed = [part for part in parts if part.describes_the_machine]
    for part in [*listed, *parts]:
        if re.search(r"python", part.heading, re.I) and (alone := re.fullmatch(r"(3\.\d\d?)(?:\.\d+)?", part.text)):
            return alone[1]
        if found := _PYTHON.search(part.text):
            return found[1] or found[2]
    return ""
