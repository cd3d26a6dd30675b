"""Reports as people post them, for the readers' tests."""

from textwrap import dedent

from harness.config.matrix import bundled, load_config
from harness.config.readers.issue import read_issue
from harness.config.readers.reading import Report
from harness.config.readers.vocabulary import Vocabulary

CONFIG = load_config(bundled("matrix.yaml"))
VOCABULARY = Vocabulary(CONFIG)
IR = "func.func @f(%x: f32) -> f32 {\n  return %x : f32\n}"


def fence(text, label=""):
    return f"```{label}\n{dedent(text).strip(chr(10))}\n```"


def read(*parts, comments=(), attached=None, **fields):
    attached = attached or {}
    report = Report("bug", ("\n\n".join(parts), *comments), attached.get, tuple(attached), **fields)
    return read_issue(report, VOCABULARY)


def code(reading, name=None):
    assert not reading.problem
    return reading.files[name or reading.entry].decode().strip()
