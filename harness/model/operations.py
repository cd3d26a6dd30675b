"""The names of operations in printed IR, as its reader would say them."""

from __future__ import annotations

import re

# A dialect's `operator` stands for one that it does not know: `torch.operator "onnx.Sub"` is onnx.Sub to a reader.
_WRAPPER = r"\w+\.operator"
_AT_THE_START = re.compile(rf'\s*(?:%[^=]*= *)?(?:{_WRAPPER} )?"?([a-z_]\w*(?:\.\w+)+)')
LONGEST_START = 2000  # characters of a line. One that holds weights may have millions.


def is_wrapper(name: str) -> bool:
    """Whether it only carries the name of the real operation."""
    return bool(re.fullmatch(_WRAPPER, name))


def operation_on(line: str) -> str | None:
    """The name of the one that starts this line."""
    found = _AT_THE_START.match(line, 0, LONGEST_START)
    return found[1] if found else None
