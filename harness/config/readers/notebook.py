"""Reads a Jupyter notebook, by writing it out as the issue that it would have been. Pure."""

from __future__ import annotations

import json
import re
import warnings
from dataclasses import replace
from typing import Any

import nbformat

from harness.config.readers.blocks import MOST_BLOCKS, Block
from harness.config.readers.issue import Issue
from harness.config.readers.markdown import Part
from harness.config.readers.reading import Reading, Report
from harness.config.readers.transcripts import Entry, without_magics
from harness.config.readers.vocabulary import Vocabulary
from harness.model.errors import BadInput
from harness.system.text import printable

_RUN_AS_PYTHON = ("time", "timeit", "capture", "prun")  # the cell magics whose body is Python


def read_notebook(report: Report, vocabulary: Vocabulary) -> Reading:
    """Its cells are one script, up to the first that failed."""
    try:
        cells, language = _cells(report.posts[0])
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError, nbformat.ValidationError) as error:
        cause = (
            f"line {error.lineno}: {error.msg}" if isinstance(error, json.JSONDecodeError) else "its layout is unknown"
        )
        raise BadInput(f"not a notebook: {cause}.") from None
    if language.get("name", "python") != "python":
        raise BadInput(f"the notebook is in {language['name']}, and only Python is read.")
    if len(cells) > MOST_BLOCKS:
        raise BadInput(f"it has more than the limit of {MOST_BLOCKS} cells.")
    parts, files, entries, notes = [], [], [], []
    for number, (kind, source, printed) in enumerate(cells, 1):
        part = Part(f"{source}\n{printed}", kind == "code", number)
        parts.append(part)
        magic = re.match(r"\s*%%(\w+) *(.*)\n?", source)
        if kind != "code":
            continue
        if magic and magic[1] in ("writefile", "file"):
            text, name = source[magic.end() :], magic[2].strip()
            content = "python" if name.endswith(".py") else "text"
            files.append(Block(content, text, part, entries=[Entry(text)], name=name))  # type: ignore[arg-type]
        elif magic and magic[1] not in _RUN_AS_PYTHON:
            notes.append(f"Cell {number} is %%{magic[1]}, and is left out.")
        elif code := without_magics(source):
            entries.append(Entry(code, printed))
    whole = Block("python", "", Part("", True, 1), entries=entries, at_a_prompt=True)
    parts.append(Part(f"Python {language.get('version', '')}", False, 0, "version"))
    issue = Issue(replace(report, posts=("",)), vocabulary, parts, [], [whole], named=files)
    reading = issue.read()
    reading.places[reading.entry] = "its code cells"
    reading.notes += notes
    return reading


def _cells(text: str) -> tuple[list[tuple[str, str, str]], dict[str, str]]:
    """Each cell's kind, source and output, and the notebook's language. Older formats are converted."""
    stored = json.loads(text.removeprefix("\ufeff"))
    with warnings.catch_warnings(action="ignore"):
        major, minor = nbformat.reader.get_version(stored)  # type: ignore[no-untyped-call]
        as_stored = nbformat.versions[major].to_notebook_json(stored, minor=minor)
        notebook = nbformat.convert(as_stored, 4)  # type: ignore[no-untyped-call]
    cells = [
        (cell["cell_type"], "".join(cell["source"]), printable("".join(map(_shown, cell.get("outputs", ())))).rstrip())
        for cell in notebook["cells"]
    ]
    return cells, {key: str(value) for key, value in notebook["metadata"].get("language_info", {}).items()}


def _shown(output: Any) -> str:
    if output["output_type"] == "error":
        return "\n".join([*output["traceback"][:-1], f"{output['ename']}: {output['evalue']}"])
    if output["output_type"] == "execute_result":
        return "".join(output["data"].get("text/plain", "")) + "\n"
    return "".join(output.get("text", "")) if output.get("name") == "stdout" else ""
