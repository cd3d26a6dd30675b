"""Reads a text as the matcher needs it. The same reading serves a query, a bug's header and a run's output."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from harness.analysis.known import vocabulary
from harness.judge import frames

MOST_CHARACTERS = 1_000_000  # of a longer text, the middle is left out
LONGEST_FRAME = 600
MOST_FRAMES = 40
INNERMOST = 6  # how many frames say where a run failed
PASSAGE = 30  # words that lie no further apart than this are read together

# Only what Python and JavaScript read alike, on ASCII text.
RULES = {
    # Colour codes; a run of characters too long to be a word; what a CI log or a quotation puts before each line.
    "clutter": r"\x1b\[[0-9;]{0,20}m|[!-~]{400,}|^[> ]*(?:\d{4}-\d\d-\d\dT[\d:.]+Z )?",
    # As LLVM prints a frame where it has no symbolizer.
    "bareFrame": r"^(\d{1,3}) +\S+ +0x[0-9a-f]+",
    "frame": frames.FRAME_LINE,
    "location": frames.LOCATION,
    "template": frames.TEMPLATE_ARGUMENTS,
    "sharedByBugs": frames.SHARED_BY_BUGS,
    # Frames that say which tool ran a pass, and how it applies patterns, and not which bug it met.
    "driver": (
        r"processWorklist|applyPatterns|PatternApplicator|PassManager::run|MlirOptMain|[pP]rocessBuffer|performActions"
        r"|[iI]ree(Compiler|c|Opt)\w*(Main|Pipeline)|PipelineAdaptor|ThreadProxy|UniqueFunctionBase|^_init$|^_Py_(Leave|IsImmortal)"
    ),
    # The class of an operation, as `arith::AddIOp` is of arith.addi.
    "operation": r"\b(\w+)::(?:detail::)?([A-Z]\w*?)Op(?![a-z]|Pass)",
    "pass": r"\b(\w+?)(?:Pass)?::runOnOperation\(",
    "library": r"[(/](\w+)[\w.-]*\.so",
    # Addresses, paths, places in files, and what every traceback says.
    "noise": (
        r"\b(Current t|T)hread (0x[0-9a-f]+|\d+)|MainThread|0x[0-9a-fA-F]+|\(anonymous namespace\)::|[\w.~<>:-]{0,80}/"
        r"|\bline \d+|:\d+(:\d+)?\b|[\w.+-]{1,80}\.(py|mlir|vmfb|sh|so|c|cc|cpp|h|inc|S)\b[.\d]*|\(LWP \d+\)"
        r"|Traceback|\(most recent call \w+\)|Extension modules:.*|(PLEASE submit|Please report).{0,120}backtrace"
    ),
    "pythonFrame": r'^File "(.{0,300})", line \d+,? in (.{0,200})',
    # The frames of a script that only starts a tool.
    "wrapper": r"(subprocess|__main__)\.py$",
    "file": r"\b\w{1,80}\.(?:py|mlir)\b|/bin/[\w-]{1,80}$",
    # How iree-run-module tells of any wrong value. Only its two values tell such bugs apart, so it is one term.
    "mismatch": r"\(\S{1,40}\) does not match the expected \(\S{1,40}\)",
    "fence": r"^(```|~~~)",
    # A compiler's warning, up to the caret under its line. It may go on for a page about things that did not happen.
    "warning": r": warning: (?:(?!error: )[^^]){0,5000}\^",
    "code": r"^\$ |^[\w.%:#, ]{1,80} = \S|[{}]$|^(return|func\.func) [%@]",
    "token": r"[A-Za-z_]\w*(?:(?:\.|::~?|-)[A-Za-z_]\w*)*|\b\d{4,}\b(?!\.\d)",
    "link": r"\.|::~?",
    "part": r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z][a-z\d]*",
    "ending": r"(?<=[a-z]{3})(ations?|ions?|ing|ers?|ed|ly|(?<!s)s)$",
    "package": r"[a-z][a-z\d-]*",
    # A version, and the word before it.
    "version": (
        r"(?:\b([a-z][a-z\d-]{0,40})[ =:@(]{1,40}(?:version[ :]{1,9})?)?(?<![\w.-])v?"
        r"(\d{1,8}(?:\.\d{1,5}){1,3}|20\d{6})(?!\d)"
    ),
    # A version that is given as the one that worked.
    "goodVersion": (
        r"\b(?:work(?:s|ed)|fine|ok|good|pass(?:es|ed)|(?:upgrad|updat|mov)\w+(?: \S+)? from)"
        r" (?:[a-z-]+[ =]+){0,3}v?\d[\w.]*"
        r"|\b\d[\w.]* (?:is |was )?(?:work(?:s|ed)|fine|ok|good)\b"
    ),
}
_RULE = {name: re.compile(pattern, re.ASCII) for name, pattern in RULES.items()}
_SYMPTOMS = [(re.compile(rf"\b(?:{pattern})\b", re.I | re.A), kinds) for pattern, kinds in vocabulary.SYMPTOMS]
_PHRASES = {word: re.compile(pattern, re.I | re.A) for word, pattern in vocabulary.PHRASES.items()}
_UNDERSCORED = re.compile(rf"\b({'|'.join(vocabulary.DIALECTS)})_(?=[a-z])")
FILLER = frozenset(vocabulary.FILLER.split())


@dataclass(frozen=True)
class Reading:
    """All that the matcher takes from a text.

    A term is a word's stem, a whole identifier, or two neighbouring parts of a dotted name. The last two are `names`.
    """

    terms: frozenset[str]
    names: frozenset[str]
    # The terms of each run of words. They overlap.
    passages: tuple[frozenset[str], ...]
    # Those of the passages that are not code, which has many words that say nothing of a bug.
    prose: tuple[frozenset[str], ...]
    # The telling functions of each native stack, innermost first. They are among the `terms` too.
    stacks: tuple[tuple[str, ...], ...]
    # Whether it has any frame at all, of a native stack or of Python's.
    has_frames: bool
    symptoms: frozenset[str]
    # Every word that could be a package's name.
    words: frozenset[str]
    # Each version, after the word that stands before it.
    versions: tuple[tuple[str, str], ...]


def _bare_stem(word: str) -> str:
    word = _RULE["ending"].sub("", re.sub("[_-]", "", word.lower()))
    word = re.sub(r"(?<=[a-z]{3})e$", "", word)
    return re.sub(r"([a-z])\1$", r"\1", word)  # as `flipping` leaves `flipp`


SYNONYMS = {
    _bare_stem(word): _bare_stem(line.split()[0]) for line in vocabulary.SYNONYMS.splitlines() for word in line.split()
}


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """Alike for `erase` and `erasing`, for `get_from_buffer` and `getFromBuffer`, and for synonyms."""
    bare = _bare_stem(word)
    return SYNONYMS.get(bare, bare)


@lru_cache(maxsize=20_000)
def _terms_of(token: str) -> tuple[frozenset[str], frozenset[str]]:
    """The plain words and the names in one token, such as `aten.extract_slice`."""
    links = _RULE["link"].split(_UNDERSCORED.sub(r"\1.", token))
    words, names = set(), {f"{stem(left)}.{stem(right)}" for left, right in pairwise(links)}
    for link in links:
        parts = _RULE["part"].findall(link) or [link]
        words |= {stem(part) for part in parts if len(part) > 1 and part.lower() not in FILLER}
        if len(parts) > 1:
            names.add(stem(link))
    return frozenset(words), frozenset(names)


@lru_cache(maxsize=20_000)
def _term_of_frame(frame: frames.NativeFrame) -> str | None:
    """Its function and class as one term, unless it has no name or is on every stack."""
    token = _RULE["token"].search(frame.name)
    if not token or frame.is_shared_by_bugs or _RULE["driver"].search(frame.name):
        return None
    return ".".join(map(stem, _RULE["link"].split(token[0])[-2:]))


def _other_terms_of(line: str, *, is_innermost: bool) -> set[str]:
    """The operations and the pass that a frame's types name. An innermost frame with no name has at least a library."""
    terms = {f"{stem(dialect)}.{stem(name)}" for dialect, name in _RULE["operation"].findall(line)}
    for name in _RULE["pass"].findall(line):
        terms |= _terms_of(name)[0]
    library = _RULE["library"].search(line)
    if is_innermost and library and "??" in line:
        terms.add(f"in {library[1]}")
    return terms


def _lines(text: str) -> list[str]:
    if len(text) > MOST_CHARACTERS:
        half = MOST_CHARACTERS // 2
        text = f"{text[:half]}\n{text[-half:]}"
    plain = re.sub(r"[^\n\r\x1b -~]+", " ", text.replace("\u2019", "'"))
    plain = _RULE["warning"].sub("\n", plain)
    return [_RULE["bareFrame"].sub(r"#\1", _RULE["clutter"].sub("", line)) for line in re.split(r"[\r\n]+", plain)]


def _take_apart(text: str) -> tuple[str, str, list[list[str]], set[str]]:
    """Its prose, its code, the functions of its native stacks, and what else its frames name."""
    prose: list[str] = []
    code: list[str] = []
    stacks: list[list[str]] = []
    in_frames: set[str] = set()
    is_fenced = False
    for line in _lines(text):
        if _RULE["fence"].match(line):
            is_fenced = not is_fenced
        if python := _RULE["pythonFrame"].match(line):
            # Most are the asker's own functions, so the words inside their names say nothing.
            if not _RULE["wrapper"].search(python[1]):
                in_frames |= _files_in(python[1])
                in_frames.update(*(_terms_of(token)[1] for token in _RULE["token"].findall(python[2])))
        elif frame := _native_frame(line[:LONGEST_FRAME]):
            if frame.number == 0 or not stacks:
                stacks.append([])
            if len(stacks[-1]) < INNERMOST:
                in_frames |= _other_terms_of(line[:LONGEST_FRAME], is_innermost=frame.number == 0)
            term = _term_of_frame(frame)
            if term and term not in stacks[-1] and len(stacks[-1]) < MOST_FRAMES:
                stacks[-1].append(term)
        elif is_fenced or _RULE["code"].search(line):
            code.append(line)
        else:
            prose.append(line)
    return "\n".join(prose), "\n".join(code), stacks, in_frames


def _files_in(text: str) -> set[str]:
    return {f"file {name}" for name in _RULE["file"].findall(text)}


def _passages(text: str) -> tuple[list[frozenset[str]], set[str], frozenset[str]]:
    """With all their names, and the symptoms that the text states."""
    text, symptoms = _without_symptoms(text)
    for word, pattern in _PHRASES.items():
        text = pattern.sub(f" {word} ", text)
    tokens = [(words, names) for words, names in map(_terms_of, _RULE["token"].findall(text)) if words or names]
    passages = [
        frozenset().union(*(words | names for words, names in tokens[start : start + 2 * PASSAGE]))
        for start in range(0, max(1, len(tokens) - PASSAGE), PASSAGE)
    ]
    return passages, {name for _, names in tokens for name in names}, symptoms


@lru_cache(maxsize=2_000)
def read(text: str) -> Reading:
    prose, code, stacks, in_frames = _take_apart(text)
    files = _files_in(f"{prose}\n{code}")
    mismatches = set(_RULE["mismatch"].findall(prose))
    prose, code = _RULE["noise"].sub(" ", prose), _RULE["noise"].sub(" ", code)
    lowered = f"{prose}\n{code}".lower().replace("_", "-")
    of_prose, prose_names, prose_symptoms = _passages(prose)
    of_code, code_names, code_symptoms = _passages(code)
    passages = [*of_prose, *of_code, frozenset(in_frames | files | mismatches)]
    return Reading(
        terms=frozenset().union(*passages, *stacks),
        names=frozenset(prose_names | code_names),
        passages=tuple(dict.fromkeys(passages)),
        prose=tuple(dict.fromkeys(of_prose)),
        stacks=tuple(dict.fromkeys(tuple(stack) for stack in stacks if stack)),
        has_frames=bool(stacks or in_frames),
        symptoms=prose_symptoms | code_symptoms,
        words=frozenset(_RULE["package"].findall(lowered)),
        versions=tuple(dict.fromkeys(_RULE["version"].findall(_RULE["goodVersion"].sub(" ", lowered)))),
    )


def _native_frame(line: str) -> frames.NativeFrame | None:
    """A line that opens with an issue's number is none."""
    frame = frames.parse_frame(line)
    return frame if frame and frame.number < 1000 else None


def _without_symptoms(text: str) -> tuple[str, frozenset[str]]:
    symptoms: set[str] = set()
    for pattern, kinds in _SYMPTOMS:
        text, found = pattern.subn(" ", text)
        if found:
            symptoms.update(kinds)
    return text, frozenset(symptoms)


def code_of(source: str) -> str:
    """Without its header, and other lines that are only a comment. A RUN line is code."""
    return re.sub(r"(?m)^[ \t]*(#(?![\w])|//)(?! *RUN:).*\n?", "", source)


def document() -> dict[str, object]:
    """All that reading.js needs to read a text in this way."""
    return {
        "rules": {**RULES, "underscored": _UNDERSCORED.pattern},
        "symptoms": [(pattern.pattern, kinds) for pattern, kinds in _SYMPTOMS],
        "phrases": vocabulary.PHRASES,
        "synonyms": list(SYNONYMS.items()),
        "filler": sorted(FILLER),
        "mostCharacters": MOST_CHARACTERS,
        "longestFrame": LONGEST_FRAME,
        "mostFrames": MOST_FRAMES,
        "innermost": INNERMOST,
        "passage": PASSAGE,
    }
