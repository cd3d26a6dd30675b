"""Imported by an instrumented script, on the Python under test. Notes what ran, and the value of each expression.

Each note is a line of JSON, written at once since the script may crash: a site's number, and its value as source. The
value is null if it has no short spelling, or was not the same every time.
"""

from __future__ import annotations

import json
import os
import sys
from typing import Any

LONGEST, LONGEST_ROW, LONGEST_TEXT, MOST_LOOKS = 80, 12, 200_000, 40
_notes = os.open(os.environ.get("REPRO_MATRIX_TRACE", os.devnull), os.O_WRONLY | os.O_APPEND)
_values: dict[int, str | None] = {}
_looks: dict[int, int] = {}


def seen(site: int, value: Any = None) -> Any:
    has_no_one_value = site in _values and _values[site] is None
    if has_no_one_value or _looks.get(site, 0) > MOST_LOOKS:
        return value
    _looks[site] = _looks.get(site, 0) + 1
    try:
        source = _source(value, sys._getframe(1).f_globals)
    except Exception:
        source = None
    if site not in _values or _values[site] != source:
        _values[site] = None if site in _values else source
        os.write(_notes, json.dumps([site, _values[site]]).encode() + b"\n")
    return value


def _is_literal(value: Any) -> bool:
    if type(value) in (list, tuple):
        return len(value) < LONGEST and all(map(_is_literal, value))
    if type(value) is dict:
        return _is_literal(list(value.items()))
    if type(value) is str:  # a path of this machine would not mean the same to a reader
        return not any(folder in value for folder in (os.path.dirname(os.getcwd()), sys.prefix, sys.base_prefix))
    if type(value) is float:
        return value - value == 0  # false for infinity and NaN, which have no literal
    return type(value) in (int, bool, bytes, type(None))


def _source(value: Any, scope: dict[str, Any]) -> str | None:
    """A large value is stood in for by a plain one of the same type and size."""
    if value is None:
        return None
    kinds = {type(item) for item in value} if type(value) is list else set()
    if kinds in ({int}, {float}) and (len(value) > LONGEST_ROW or len(repr(value)) > LONGEST):
        return f"[{type(value[0])(1)}] * {len(value)}"
    is_text = type(value) is str and "\n" in value.strip() and len(value) < LONGEST_TEXT
    if _is_literal(value) and (is_text or len(repr(value)) <= LONGEST):
        return repr(value)
    if type(value) in (bytes, bytearray):
        return f"{type(value).__name__}({len(value)})"
    return _array(value, scope) if hasattr(type(value), "__dlpack__") else None


def _array(value: Any, scope: dict[str, Any]) -> str | None:
    """In the words of the array API standard, if the script has imported the array's library."""
    library = sys.modules[type(value).__module__.partition(".")[0]]
    name = next(name for name, other in scope.items() if other is library)
    shape, dtype = tuple(value.shape), str(value.dtype).rpartition(".")[2]
    if not dtype.isidentifier():
        return None
    if len(shape) <= 2 and max(shape, default=0) <= 8 and (items := _source(value.tolist(), scope)):
        return f"{name}.asarray({items}, dtype={name}.{dtype})"
    if "int" in dtype and 0 not in shape:  # the size of an integer often matters
        return f"{name}.full({shape}, {int(value[(0,) * len(shape)])}, dtype={name}.{dtype})"
    return f"{name}.ones({shape}, dtype={name}.{dtype})"
