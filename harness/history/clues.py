"""What a failure gives to look for in commits."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from harness.history.symbols import is_named_in_source
from harness.judge.frames import first_thread
from harness.model.commits import Symbols
from harness.model.locations import Location
from harness.model.records import Record
from harness.model.repros import Repro

MOST_FRAMES = 24
MOST_PASSES = 12
_PYTHON_FRAME = re.compile(r'File "(?:[^"\n]*/)?([^"/\n]+)", line \d+,? in (\S+)')
# They are in most failures, scripts or commit messages, and so join none to another.
_IDLE = frozenset(
    """
    about add after all also and any are arg assert been before bug but call can cannot class code core could current
    data def default does dumped else env error exception exit fail failed failure false fatal file first fix for from
    func function get has have import int into its last lib line main may module more most name new none not note now
    object one only other out package print python raise recent repro result return run self set should sig signal site
    some state status str sys test than that the then there this thread tmp traceback true try type use used value was
    were when where which while will with without would you abort aborted too fault segmentation segfault
    sigabrt sigsegv crash
    """.split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Clues:
    """All that a failure gives to look for.

    `added` and `removed` are symbols. `functions` and `files` are those of the stacks. All are best first.
    `passes` are those that the bug may show in.

    `calls` are the functions that the repro names. `message` and `repro` are the terms of those texts, and `places`
    the words of the libraries that changed.
    """

    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    functions: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    passes: tuple[str, ...] = ()
    calls: frozenset[str] = field(default_factory=frozenset)
    message: frozenset[str] = field(default_factory=frozenset)
    repro: frozenset[str] = field(default_factory=frozenset)
    places: frozenset[str] = field(default_factory=frozenset)


def words_in(text: str) -> set[str]:
    """`getDenseAttrs` and `get_dense_attr` both hold dense and attr."""
    parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text)
    words = {re.sub("(?<![siu])s$", "", word) for word in map(str.lower, parts) if word not in _IDLE}
    return {word for word in words if len(word) > 2} - _IDLE


def names_in(text: str) -> set[str]:
    """Those of several words, which chance seldom repeats: `dense_resource`, `DenseAttr`, `tensor.pad`."""
    names = re.findall(r"[A-Za-z_]\w*", text) + re.findall(r"[a-z]\w+[.-][a-z][\w-]+", text)
    return {name for name in names if len(name) > 5 and re.search(r"[a-zA-Z][_.-][a-zA-Z]|[a-z][A-Z]", name)}


def terms_in(text: str) -> frozenset[str]:
    return frozenset(words_in(text) | {name for name in names_in(text) if words_in(name)})


def clues_of(
    failure: Record,
    passing: Record,
    repro: Repro,
    symbols: Symbols | None,
    own: Iterable[str],
    location: Location | None = None,
) -> Clues:
    """`own` are the package's names, which prove nothing. Where a fix is a diagnostic, `passing` has its words."""
    symbols = symbols or Symbols()
    printed = _PYTHON_FRAME.findall(failure.evidence.stderr + failure.evidence.stdout)
    is_innermost_first = "most recent call first" in failure.evidence.stderr
    frames = _PYTHON_FRAME.findall(failure.evidence.python_stack or "") + (
        printed if is_innermost_first else printed[::-1]
    )
    frames = [(file, function) for file, function in frames if file.partition(".")[0] != failure.repro]
    functions = [*_native_functions(failure), *(function for _, function in frames if function.isidentifier())]
    code = "\n".join(line for line in repro.source.splitlines() if not line.lstrip().startswith(repro.comment))
    message = " ".join(_message(record) for record in (failure, passing) if record.failed)
    location, failing = location or Location(), tuple(filter(None, [failure.evidence.last_pass]))
    idle = terms_in(" ".join(own))
    return Clues(
        added=tuple(filter(is_named_in_source, symbols.added)),
        removed=tuple(filter(is_named_in_source, symbols.removed)),
        functions=tuple(dict.fromkeys(name for name in functions if len(name) > 3 and name not in _IDLE))[:MOST_FRAMES],
        files=tuple(dict.fromkeys(file for file, _ in frames if file != "__init__.py")),
        passes=location.passes[:MOST_PASSES] or failing,
        calls=frozenset(name for name in re.findall(r"\.(\w{4,})\(", code) if name not in _IDLE),
        message=terms_in(re.sub(r"\S*/\S*|\S+:\d+:\d+:", " ", message)) - idle,
        repro=terms_in(code) - idle,
        places=frozenset(words_in(" ".join(symbols.libraries))),
    )


def _message(record: Record) -> str:
    """A hang's signature is the harness's words, and not the package's."""
    said = [
        line for line in record.evidence.stderr.splitlines() if re.search(r"(?i)\b(error|assertion)\b.*:", line[:500])
    ]
    own = [] if record.outcome == "hang" else [record.verdict.detail, record.verdict.signature]
    return " ".join(filter(None, [*own, *said[:3]]))


def _native_functions(failure: Record) -> list[str]:
    """Of the first thread, less the system's. The interpreter's count only where it is what is bisected."""
    names = []
    for frame in first_thread(failure.evidence.stack or ""):
        if frame.is_in_system_library or (frame.is_in_interpreter and not failure.is_python):
            continue
        *scopes, function = frame.name.replace("~", "").split("::")
        if scopes[:1] == ["std"]:
            continue
        if scopes and scopes[-1][:1].isupper():  # of a method, the class says more than `matchAndRewrite` does
            names.append(scopes[-1])
        names.append(function)
    return [name for name in names if name.isidentifier()]
