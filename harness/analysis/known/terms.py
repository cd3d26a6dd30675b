"""Text as the terms that known bugs are ranked by.

The page's search.js reads a query in the same way, with the `RULES` that are given here.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from harness.judge import frames

Terms = dict[str, float]

MOST_CHARACTERS = 20_000
LONGEST_LINE = 600
WORD = 1.0
NAME = 2.0  # an identifier, an operation or an issue's number says more than a word
PYTHON_FRAME = 0.5  # most are the asker's own functions
FADE = 0.85  # each native frame counts for this much of the one that it called
FILLER = (
    "a about after all also am an and any anything are as at be because been before being but by can could did do "
    "does doing during even every for from get gets getting give gives got had happens has have how i if in into is "
    "it its just me my no not of on once one only or our out s so some sometimes t than that the their them then "
    "there these they this to too try trying up use used using very was we were what when whenever where which while "
    "why will with would you your bug issue problem program python script process code"
)
# Only what both Python and JavaScript read alike, on ASCII text.
RULES = {
    "noise": (
        r"0x[0-9a-fA-F]+|\(anonymous namespace\)::|[\w.~<>:-]{0,80}/|\b[Pp]ython ?3[\d.]*|\bline \d+|:\d+(:\d+)?\b"
        r"|[\w.+-]{1,80}\.(py|mlir|sh|so|c|cc|cpp|h|inc|S)\b[.\d]*|Traceback|\(most recent call \w+\)"
        r"|\b(Current t|T)hread \d*|\(LWP \d+\)|Extension modules:.*|(PLEASE submit|Please report|Stack dump).*"
    ),
    "frame": frames.FRAME_LINE,
    "location": frames.LOCATION,
    "pythonFrame": r'^[ >]*File ".*", line \d+,? in (.*)',
    "template": frames.TEMPLATE_ARGUMENTS,
    "sharedByBugs": frames.SHARED_BY_BUGS,
    "token": r"[A-Za-z_]\w*(?:(?:\.|::~?)[A-Za-z_]\w*)*|\d+(?:\.\d+)+(?:\.?[a-z]+\d+)?|\d{4,}",
    "name": r"[a-z0-9][A-Z]|[A-Z]{3}|[A-Z]{2}[a-z]{2}|[A-Za-z0-9]_+[A-Za-z0-9]|^\d+$",
    "ending": r"(?<=[a-z]{3})(ations?|ions?|ing|ers?|ed|(?<!s)s)$",
}
_RULE = {name: re.compile(pattern, re.ASCII) for name, pattern in RULES.items()}
_FILLER = frozenset(FILLER.split())
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+\d*")
_API = re.compile(r"(?<=[\w)\]])\.[A-Za-z_][\w.]*|(?<= --)[a-z][\w-]+|(?<=import )[\w.]+")


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """Alike for `erase` and `erasing`, and for `get_from_buffer` and `getFromBuffer`."""
    word = _RULE["ending"].sub("", word.lower().replace("_", ""))
    word = re.sub(r"(?<=[a-z]{3})e$", "", word)
    return re.sub(r"([a-z])\1$", r"\1", word)  # as `flipping` leaves `flipp`


def _lines(text: str) -> list[str]:
    lines = re.sub(r"[^\n -~]+", " ", text)[:MOST_CHARACTERS].split("\n")
    return [line[:LONGEST_LINE] for line in lines]


def _tokens(text: str) -> list[str]:
    return _RULE["token"].findall(_RULE["noise"].sub(" ", text))


def _links(token: str) -> list[str]:
    """The parts of a dotted or qualified name. A version is one part."""
    return [token] if token[0].isdigit() else re.split(r"\.|::~?", token)


def _pair(links: list[str]) -> str:
    return ".".join(map(stem, links[-2:]))


@lru_cache(maxsize=20_000)
def _term_of(frame: frames.NativeFrame) -> str | None:
    """A frame's function and its class as one term, unless it has no name or tells nothing."""
    token = _RULE["token"].search(frame.name)
    return _pair(_links(token[0])) if token and not frame.is_shared_by_bugs else None


def threads_of(text: str) -> list[list[str]]:
    """The telling functions of each native stack in a text, innermost first."""
    threads = []
    for thread in frames.threads_in("\n".join(_lines(text))):
        terms = dict.fromkeys(filter(None, map(_term_of, thread)))
        if terms:
            threads.append(list(terms))
    return threads


def _weighed(text: str) -> Iterator[tuple[str, float]]:
    for thread in threads_of(text):
        weight = NAME
        for function in thread:
            yield function, weight
            weight *= FADE
    for line in _lines(text):
        if frames.parse_frame(line):
            continue
        frame = _RULE["pythonFrame"].match(line)
        text = _RULE["template"].sub("", frame[1]) if frame else line
        share = PYTHON_FRAME if frame else 1.0
        for token in _tokens(text):
            links = _links(token)
            for link in links:
                if link.lower() not in _FILLER and len(link) > 1:
                    yield stem(link), share * (NAME if _RULE["name"].search(link) else WORD)
            if len(links) > 1 and len(links[-1]) > 1:
                yield _pair(links), share * NAME


def terms_of(text: str) -> Terms:
    """Each with how much it says, before its rarity is counted. Paths, addresses and line numbers say nothing."""
    terms: Terms = {}
    for term, weight in _weighed(text):
        terms[term] = max(weight, terms.get(term, 0))
    return terms


def parts_of(text: str) -> set[str]:
    """What else a text may be asked for by: the words inside its names, and the inner pairs of a dotted one."""
    parts = set()
    for token in set(_tokens("\n".join(_lines(text)))):
        links = _links(token)
        parts |= {_pair(links[:end]) for end in range(2, len(links))}
        parts |= {stem(part) for part in _PARTS.findall(token) if len(part) > 1 and part.lower() not in _FILLER}
    return parts


def code_of(source: str) -> str:
    """Without its header, and other lines that are only a comment. A RUN line is code."""
    return re.sub(r"(?m)^[ \t]*(#(?![\w])|//)(?! *RUN:).*\n?", "", source)


def api_names(source: str) -> set[str]:
    """The attributes, operations, flags and modules that a script uses. Its own variables are none of these."""
    names = (name for found in set(_API.findall(code_of(source))) for name in found.split("."))
    return {stem(name) for name in names if len(name) > 1}
