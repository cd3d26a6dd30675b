"""Commands, written as lit's RUN lines. config/run_lines.py reads them."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence

RUN_LINE_WIDTH = 120
COMMENT = r"[ \t]*(?://|;|#)[/;#]*[ \t]*"  # the pattern of all that stands before a directive on its line


def run_lines(*commands: Sequence[str], width: float = RUN_LINE_WIDTH) -> str:
    """As lit reads them. The words may hold its %s, %S and %t, and "|" or "&&" joins two programs."""
    lines = []
    for words in commands:
        lines.append("// RUN:")
        for number, word in enumerate(map(_quoted_for_lit, words)):
            if number and len(f"{lines[-1]} {word} \\") > width:
                lines[-1] += " \\"
                lines.append("// RUN:  ")
            lines[-1] += f" {word}"
    return "".join(f"{line}\n" for line in lines)


def _quoted_for_lit(word: str) -> str:
    """Of a flag, only its value."""
    word = re.sub(r"%(?![sSt](?!\w))", "%%", word)
    if word in ("|", "&&") or shlex.quote(word) == word:
        return word
    value = re.sub(r"^-[\w-]+=", "", word)
    flag = word.removesuffix(value)
    escaped = re.sub(r'["\\]', r"\\\g<0>", value)
    return f'{flag}"{escaped}"'
