"""One call of a compiler, and perhaps one of what it made, as a lit file with the files that it names. Pure."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from harness.judge import rounding
from harness.model.families import Toolchain
from harness.model.lit import run_lines
from harness.model.tensors import Tensor
from harness.reduce.candidate import Candidate


@dataclass(frozen=True)
class LitFile:
    """`compiling` is a tool and its flags. `running` is the runner and all but its module, or empty for no run."""

    name: str
    ir: str
    compiling: tuple[str, ...]
    running: tuple[str, ...] = ()
    files: dict[str, bytes] = field(default_factory=dict)

    @property
    def candidate(self) -> Candidate:
        if self.running:
            commands = run_lines([*self.compiling, "%s", "-o", "%t"], self.running)
        else:
            commands = run_lines([*self.compiling, "%s", "-o", "/dev/null"])
        # The IR may come from a lit file itself, whose lines would then be run too.
        lines = (line for line in self.ir.strip().split("\n") if not line.lstrip().startswith("// RUN:"))
        texts = {name: content.decode(errors="surrogateescape") for name, content in self.files.items()}
        return Candidate(self.name, {self.name: commands + "\n".join(lines) + "\n", **texts})

    def with_run(self, toolchain: Toolchain, flags: Sequence[str], function: str | None) -> LitFile:
        named = [f"{toolchain.function}={function}"] if function else []
        return replace(self, running=(toolchain.runner, *flags, f"{toolchain.module}=%t", *named))

    def with_values(self, flag: str, stem: str, values: Sequence[Tensor | str]) -> LitFile:
        """The runner gets the flag for each. One that is too long for a literal goes in a file named from `stem`."""
        words, files = list(self.running), dict(self.files)
        for number, value in enumerate(values):
            text, own = (value, {}) if isinstance(value, str) else value.written(f"{stem}{number}")
            words.append(f"{flag}={text}")
            files |= own
        return replace(self, running=tuple(words), files=files)

    def expecting(self, toolchain: Toolchain, right: Sequence[Tensor], wrong: Sequence[Tensor]) -> LitFile:
        """With limits that allow for rounding, and that the `wrong` results are still past."""
        limits: dict[str, list[float]] = {}
        pairs = [(bad, good) for bad, good in zip(wrong, right, strict=True) if good.is_float]
        for bad, good in [pair for pair in pairs if rounding.differs(*pair)] or pairs:
            limits.setdefault(good.element, []).append(rounding.threshold(bad, good))
        flags = (f"{toolchain.tolerance.format(type=element)}={max(own):g}" for element, own in limits.items())
        expecting = self.with_values(toolchain.expected, "expected", right)
        return replace(expecting, running=(*expecting.running, *flags))

    def with_files(self, contents: Mapping[str, bytes]) -> LitFile:
        """Files that its words name by these paths. They move to beside it."""
        lit = self
        for path, content in contents.items():
            name = posixpath.basename(path).lstrip(".")
            while name in (lit.name, *lit.files):
                name = f"other_{name}"
            compiling, running = (_renamed(words, path, name) for words in (lit.compiling, lit.running))
            lit = replace(lit, compiling=compiling, running=running, files={**lit.files, name: content})
        return lit


def _renamed(words: tuple[str, ...], path: str, name: str) -> tuple[str, ...]:
    ends = (f"={path}", f"@{path}")
    return tuple(word.removesuffix(path) + name if word == path or word.endswith(ends) else word for word in words)
