"""Turns a report as it was posted into files and a claim. docs/issues.md says what is read, and how.

    markdown.py -> parts -> blocks.py -> scripts, commands, inputs, outputs -> steps.py, scripts.py -> the repro
                                                                           -> claims.py -> the claim

issue.py joins those steps, and saving.py writes the result. Only this file is imported for an ordinary repro.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from harness.config.kinds import SUFFIXES
from harness.config.mentions import parse_python
from harness.model.errors import BadInput
from harness.model.settings import Config

if TYPE_CHECKING:
    from harness.config.readers.reading import Reading, Report

Form = Literal["issue", "notebook", "paste"]
MAX_REPORT_BYTES = 1_000_000
MARKDOWN, NOTEBOOK = (".md", ".markdown"), ".ipynb"
_FENCE = re.compile(r"^[ \t]{0,20}(?:```|~~~)", re.MULTILINE)
_PYTHON_PROMPT = re.compile(r"^[ \t]{0,20}(?:>>>|In \[\d+\]:) ", re.MULTILINE)
_SHELL_PROMPT = re.compile(r"[ \t]*(?:\([^()\n]{1,60}\) )?(?:[\w.-]{1,60}@\S{1,200} ?)?\$ \S")
_IMPORT = re.compile(r"^(?:import \w|from [\w.]+ import )", re.MULTILINE)


def is_url(wanted: str) -> bool:
    return wanted.lower().startswith(("https://", "http://"))


def form_of(path: Path, text: str) -> Form | None:
    """None for an ordinary repro. A file that can run as it is stays one, whatever else it looks like."""
    suffix, text = path.suffix.lower(), text.removeprefix("\ufeff")
    if suffix in MARKDOWN:
        return "issue"
    if suffix == NOTEBOOK or (text.lstrip().startswith("{") and '"nbformat"' in text and '"cells"' in text):
        return "notebook"
    if text.startswith("#!") and not _PYTHON_PROMPT.search(text):
        return None
    first = next((line for line in text.splitlines() if line.strip() and not line.startswith("#")), "")
    if _FENCE.match(text.lstrip()):
        is_one_block = len(_FENCE.findall(text)) <= 2 and text.rstrip().endswith(("```", "~~~"))
        return "paste" if is_one_block else "issue"
    if _SHELL_PROMPT.match(first):
        return "paste"
    is_of_a_kind = suffix in (*SUFFIXES, ".bash", ".ll") and suffix != ".py"  # a transcript is often saved as .py
    if is_of_a_kind or re.search(r"RUN:.*%s", text) or parse_python(text):
        return None
    if _FENCE.search(text):
        return "issue"
    if _PYTHON_PROMPT.search(text) or first[:1].isspace():
        return "paste"
    # What this Python cannot parse may be for a newer one.
    return None if suffix == ".py" or _IMPORT.match(first) else "issue"


def read_report(report: Report, form: Form, source: str, config: Config) -> Reading:
    """Raises BadInput, with a message that starts with the report's `source`."""
    from harness.config.readers.issue import read_issue, read_paste
    from harness.config.readers.vocabulary import Vocabulary

    try:
        if form == "notebook":  # whose size is mostly pictures
            from harness.config.readers.notebook import read_notebook

            return read_notebook(report, Vocabulary(config))
        if sum(map(len, report.posts)) > MAX_REPORT_BYTES:
            raise BadInput(f"larger than the limit of {MAX_REPORT_BYTES // 10**6} MB.")
        reader = {"issue": read_issue, "paste": read_paste}[form]
        return reader(report, Vocabulary(config))
    except BadInput as error:
        raise BadInput(f"{source}: {error}") from None
