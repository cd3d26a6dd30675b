"""The files of a report that its Python reads or imports. Pure."""

from __future__ import annotations

import re
from pathlib import PurePosixPath

from harness.config.mentions import in_python
from harness.config.readers.blocks import Block
from harness.config.readers.reading import Reading, Report
from harness.config.readers.steps import missing, text_of
from harness.config.readers.symptoms import error_in


def add_named_files(reading: Reading, blocks: list[Block], report: Report) -> None:
    """The modules and the data that the Python names, with the reporter's folders taken off their paths."""
    pending = [name for name in reading.files if name.endswith(".py") and name not in reading.spare]
    while pending:
        script = pending.pop()
        source = reading.files[script].decode(errors="replace")
        mentions = in_python(source)
        for path in sorted(mentions.paths | {f"{module}.py" for module in mentions.imports}):
            name = PurePosixPath(path.replace("\\", "/")).name
            if not re.fullmatch(r"\w[\w .+-]{0,200}\.\w{1,12}", name) or "://" in path or name == reading.entry:
                continue
            if name not in reading.files and _add_file(name, reading, blocks, report) and name.endswith(".py"):
                pending.append(name)
            if name in reading.files:
                source = source.replace(path, name)
            elif _only_reads(source, path):
                reading.lacks(missing(name, reading.places[script]))
        reading.add(script, source, reading.places[script])


def _add_file(name: str, reading: Reading, blocks: list[Block], report: Report) -> bool:
    for block in blocks:
        is_taken = block.content == "python" and block.part.place in reading.places.values() and not block.name
        fits = (block.content == "python") == name.endswith(".py") and block.content != "commands"
        if fits and block.given_names[:1] == [name] and not is_taken and not error_in(block.printed):
            reading.add(name, text_of(block), block.part.place)
            return True
    inputs = [block for block in blocks if block.content == "mlir"]
    if (content := report.attachment(name)) is not None:
        reading.add(name, content, "an attachment")
    elif name.endswith(".mlir") and len(inputs) == 1:
        reading.add(name, inputs[0].text, inputs[0].part.place)
    return name in reading.files


def _only_reads(source: str, path: str) -> bool:
    """Whether the one thing that the script does with a file is to load it."""
    reads = re.search(
        rf"\b(?:read|load|scan)\w*\(r?['\"]{re.escape(path)}['\"]|open\(['\"]{re.escape(path)}['\"]\)", source
    )
    return bool(reads) and source.count(path) == 1 and "try:" not in source
