"""What was read, as ordinary files that the user can correct."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from pathlib import Path

from harness.config.header import TOOL
from harness.config.readers.reading import Reading
from harness.system.text import printable
from harness.system.written import Written, first_free

MARK = ".read"  # ties a folder to its report, even once the user has changed every other file
_COMMENTS = {".py": "#", ".sh": "#"}


@dataclass(frozen=True)
class Saved:
    """The folder that a reading is in. The user has `corrected` these of its files, which were left as they are."""

    folder: Path
    corrected: tuple[str, ...]


def save(reading: Reading, folder: Path, origin: str, issue: str) -> Saved:
    """In `folder`, or in `folder_2` if that is another report's. `origin` is the report's digest."""

    def is_free(path: Path) -> bool:
        return not path.exists() or Written(path, origin).is_ours(path / MARK)

    written = Written(first_free(folder, is_free), origin)
    written.write(written.folder / MARK, f"{origin}\n")
    corrected = []
    for name, content in reading.files.items():
        path = written.folder / name
        if written.is_free(path):
            written.write(path, _with_header(reading, name, content, issue))
        else:
            corrected.append(name)
    return Saved(written.folder, tuple(corrected))


def _with_header(reading: Reading, name: str, content: bytes, issue: str) -> bytes:
    """Every file that could be run says that it is from an issue. The reporter's own header would install packages."""
    is_entry = name == reading.entry
    could_run = is_entry or (b"RUN:" in content and b"\0" not in content) or not reading.entry
    comment = _COMMENTS.get(Path(name).suffix, "//" if could_run else "")
    if not comment or not (issue or (is_entry and reading.claim and b"/// script" not in content)):
        return content
    lines = ["/// script", f"[tool.{TOOL}]"]
    lines += _assignments({"summary": is_entry and reading.title, "issue": issue})
    if is_entry and reading.claim:
        lines += ["", f"[tool.{TOOL}.claim]", *_assignments(reading.claim.stated)]
    header = "".join(f"{comment} {line}".rstrip() + "\n" for line in [*lines, "///"])
    return header.encode() + re.sub(rb"(?m)^([ \t]*(?:#|//)[ \t]*)///(?=[ \t]*script)", rb"\1---", content)


def _assignments(table: dict[str, str | bool]) -> list[str]:
    """Text of several lines stays so, for the user to edit."""
    lines = []
    for key, value in table.items():
        if isinstance(value, str) and value:
            rows = [_escaped(row.rstrip()) for row in printable(value).split("\n")]
            lines += [f'{key} = "{rows[0]}"'] if len(rows) == 1 else [f'{key} = """', *rows[:-1], f'{rows[-1]}"""']
        elif value:
            lines.append(f"{key} = true")
    return lines


def _escaped(row: str) -> str:
    """As TOML has it. It must not end the header either, nor be taken for one of lit's lines."""
    text = json.dumps(row, ensure_ascii=False)[1:-1].replace("///", "/\\u002f/")
    return re.sub(r"\b(RUN|DEFINE|REQUIRES|UNSUPPORTED|XFAIL|CHECK[\w-]*):", r"\1\\u003a", text)
