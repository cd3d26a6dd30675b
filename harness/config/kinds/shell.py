"""Shell commands, run by bash."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from harness.config.kinds.kind import Kind
from harness.config.mentions import Mentions, in_shell
from harness.model.errors import BadInput
from harness.model.repros import Repro, Rules

_SHEBANG = re.compile(r"#!\s*\S*/(?:env +)?(?:ba|da|z)?sh\b *(-[euxv]+)?")
_INSTALLS = re.compile(r"(?:^|[;&|])\s*(?:python[\d.]* -m pip|pip3?|uv pip|conda|mamba) +(?:-\S+ +)*install\b")


class Shell(Kind):
    """Reads a shell script, or the command of --run."""

    name = "shell"
    suffixes = (".sh",)
    language = "sh"

    def claims(self, path: Path, text: str) -> bool:
        return path.suffix.lower() in (".sh", ".bash") or bool(_SHEBANG.match(text))

    def complete(self, repro: Repro, path: Path) -> Repro:
        source = repro.source.removeprefix("\ufeff")  # bash takes it, and a carriage return, for part of a word
        source = source.replace("\r\n", "\n") if "\n" in source else source.replace("\r", "\n")
        for number, line in enumerate(source.split("\n"), 1):
            if _INSTALLS.search(line.partition("#")[0]):
                raise BadInput(
                    f"{path}:{number}: this installs packages, so every build would test the same ones. "
                    "Remove the line, and name them with --build or --with."
                )
        shebang = _SHEBANG.match(source)
        flags = [shebang[1]] if shebang and shebang[1] else []
        return replace(
            repro,
            name=path.name,  # with its suffix, since it often stands beside an input of the same name
            source=source,
            command=("bash", *flags, "%s"),
            rules=Rules(shell=True, any_crash=True),
        )

    def mentions(self, repro: Repro) -> Mentions:
        return in_shell(repro.source)
