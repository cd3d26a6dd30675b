"""A bug report's listing of the repro's files."""

from __future__ import annotations

from pathlib import PurePath

from harness.model.repros import Repro
from harness.report.markdown import escape, fenced, folded
from harness.report.replay import ShownScript, listing, without_weights
from harness.system.text import count, is_text

MOST_SHOWN = 40_000  # characters of all the files
MOST_LINES = 40  # of a script that is shown unfolded
LANGUAGES = {".mlir": "mlir", ".ll": "llvm", ".py": "python", ".sh": "bash", ".json": "json"}


def files_of(repro: Repro, shown: ShownScript, where: str, *, folds: bool = True) -> list[str]:
    """Commands come after their inputs. What cannot be shown whole is in `where`."""
    own = {repro.filename: shown.text}
    texts = repro.files | own if repro.form == "shell" else own | repro.files
    lines_left, room, parts = MOST_LINES, MOST_SHOWN, []
    for name, whole in texts.items():
        text = without_weights(whole)
        is_own = name == repro.filename
        language = LANGUAGES.get(PurePath(name).suffix, repro.language if is_own else "text")
        lines = len((listing(repro).text if is_own else text).strip().splitlines())
        if not is_text(text) or len(text) > room:
            parts.append(escape(f"{name} is large, or not text. It is in {where}."))
            continue
        room -= len(text)
        if text != whole:
            parts.append(escape(f"The data in {name} is cut short here. The whole file is in {where}."))
        if folds and lines > lines_left:
            parts.append(folded(f"{name} ({count(lines, 'line')})", fenced(text, language)))
        else:
            parts += [escape(f"{name}:"), fenced(text, language)]
            lines_left -= lines
    return parts
