"""A file with lit's RUN lines."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from harness.config.kinds.kind import Kind
from harness.config.mentions import Mentions, in_python, in_shell
from harness.model.repros import Repro, Rules
from harness.model.steps import script_of

_RUN = re.compile(r"^\s*(//|;|#)[/;#]*\s*RUN:(.*)", re.MULTILINE)
# Programs that any machine has, or that the harness provides. No family needs to offer them.
COMMON = {"FileCheck", "not", "env", "python", "python3", "bash", "sh", "true", "false", "test", "echo", "printf"}
COMMON |= {"cat", "cd", "cp", "mv", "rm", "mkdir", "touch", "diff", "cmp", "grep", "sed", "awk", "tr", "export"}
COMMON |= {"head", "tail", "sort", "uniq", "wc", "tee", "timeout", "count", ":"}


class Lit(Kind):
    """Reads a file whose RUN lines say how it is run."""

    name = "lit"
    suffixes = (".mlir",)
    language = "mlir"

    def claims(self, path: Path, text: str) -> bool:
        """In any other file, a RUN line is lit's only if it names that file."""
        return path.suffix.lower() in (".mlir", ".ll") or any("%s" in line for _, line in _RUN.findall(text))

    def comment(self, text: str) -> str:
        run_line = _RUN.search(text)
        return run_line[1] if run_line else "//"

    def complete(self, repro: Repro, path: Path) -> Repro:
        from harness.config.run_lines import read_run_lines  # lit is slow to import

        source = repro.source.removeprefix("\ufeff")  # Python accepts a byte order mark, and MLIR does not
        if "\n" not in source:
            source = source.replace("\r", "\n")  # lit knows no other end of a line
        script = read_run_lines(str(path), source)
        language = {".py": "python", ".ll": "llvm", ".mlir": "mlir"}.get(path.suffix.lower(), "text")
        own_tools = [tool for tool in script.programs if tool not in COMMON]
        return replace(
            repro,
            source=source,
            language=language,
            command=script.command,
            needs=(*repro.needs, *own_tools[:1]),
            tools=script.programs,
            rules=Rules(shell=script.command[0] == "bash"),
            notices=script.notices,
        )

    def mentions(self, repro: Repro) -> Mentions:
        found = in_shell(script_of(repro))
        if repro.language == "python":
            found |= in_python(repro.source)
        return found
