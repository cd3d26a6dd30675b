"""Reads a stream of patches, and keeps of each commit only which of some sought names it touches."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Set
from dataclasses import dataclass, field

LONGEST_LINE = 2_000  # a longer one is data
_NAME = re.compile(rb"[A-Za-z_]\w+")
_COMPOUND = re.compile(rb"[a-z]\w+[.-][a-z][\w-]+")
_USE = re.compile(rb"(?<![.>\w])([A-Za-z_]\w+)(?:\s*\(|(?<=_Type)\b)|\b(_?Py\w+)")
_COMMENT = re.compile(rb".\s*(//|/\*|\* |# )")
_NATIVE = re.compile(r"\.(c|cc|cpp|cxx|cu|h|hh|hpp|inc|pyx|pxd|rs|m|mm|f90)$")
_NO_CODE = re.compile(
    r"(^|/)(\w*tests?|testing|docs?|examples?|samples|benchmarks?)/|(^|/)test_|_test\.|\.(md|rst|txt)$"
)


def is_code(path: str) -> bool:
    """Whether a change to it can change a build's behaviour, as far as its name tells."""
    return path.endswith("CMakeLists.txt") or not _NO_CODE.search(path)


@dataclass
class Touched:
    """The sought names that one commit's diff touches.

    `uses` is by how many a native name's uses grew. The names `inside` are of functions with a changed line.

    `called` are those of the repro's calls that such a function is named for, as `FromDLPack` is for `from_dlpack`.
    """

    uses: Counter[str] = field(default_factory=Counter)
    inside: set[str] = field(default_factory=set)
    called: set[str] = field(default_factory=set)
    in_code: set[str] = field(default_factory=set)
    in_tests: set[str] = field(default_factory=set)


class DiffReader:
    """A reader of patches. It is fed each commit's id on a line and then its patch, in pieces of any size."""

    def __init__(self, sought: Set[str], calls: Set[str]) -> None:
        self._calls = {_folded(name.encode()): name for name in calls}
        self.touched: dict[str, Touched] = defaultdict(Touched)
        self._sought = {name.encode() for name in sought}
        self._rest = b""
        self._commit = Touched()
        self._is_code = self._is_native = self._in_hunk = False

    def feed(self, data: bytes) -> None:
        *lines, rest = (self._rest + data).split(b"\n")
        self._rest = rest[: LONGEST_LINE + 1]
        for line in lines:
            if len(line) <= LONGEST_LINE:
                self._read(line)

    def _read(self, line: bytes) -> None:
        if line[:1] in (b"+", b"-"):
            if self._in_hunk:
                self._changed(line)
        elif line.startswith(b"@@ "):
            self._in_hunk = True
            if self._is_code:
                names = _NAME.findall(line.partition(b"(")[0])
                self._commit.inside |= self._among(names)
                self._commit.called.update(filter(None, (self._calls.get(_folded(name)) for name in names[-1:])))
        elif line.startswith(b"diff --git "):
            path = line.decode(errors="replace").rpartition(" b/")[2]
            self._is_code, self._is_native, self._in_hunk = is_code(path), bool(_NATIVE.search(path)), False
        elif re.fullmatch(rb"[0-9a-f]{40}", line):
            self._commit = self.touched[line.decode()]

    def _changed(self, line: bytes) -> None:
        if not (names := self._among(_NAME.findall(line) + _COMPOUND.findall(line))):
            return
        (self._commit.in_code if self._is_code else self._commit.in_tests).update(names)
        if self._is_code and self._is_native and not _COMMENT.match(line):
            for name in self._among([called or api for called, api in _USE.findall(line[1:])]):
                self._commit.uses[name] += 1 if line.startswith(b"+") else -1

    def _among(self, names: list[bytes]) -> set[str]:
        return {name.decode() for name in self._sought.intersection(names)}


def _folded(name: bytes) -> bytes:
    return name.lower().replace(b"_", b"")
