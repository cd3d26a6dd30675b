import pytest

from harness.judge import judge_for
from harness.judge.claims import is_as_claimed
from harness.model.claims import Claim
from tests.support.records import record

FLAGS = record(
    "1", "error", exception="AttributeError", signature="AttributeError: 'Flags' object has no attribute 'c'"
)
DISTRIBUTE = record("1", "error", signature="error: 'func.func' op failed to distribute", diagnostic=True)


@pytest.mark.parametrize(
    ("failure", "pasted", "fits"),
    [
        (FLAGS, "Cell In[3], line 3\nAttributeError: 'Flags' object has no attribute 'c'", True),
        (FLAGS, "AttributeError", True),
        (FLAGS, "TypeError: 'Flags' object has no attribute 'c'", False),
        (FLAGS, "AttributeError: module numpy lacks the name float", False),
        (DISTRIBUTE, "/home/me/a.mlir:8:28: error: 'func.func' op failed to distribute\n  %sum = reduce", True),
        (DISTRIBUTE, "failed to distribute", True),
        (DISTRIBUTE, "a.mlir:1:1: error: 'func.func' op uses too much shared memory", False),
        (DISTRIBUTE, "Segmentation fault", False),
        (record("1", "fatal", signature="SIGFPE"), " #4 0x00007f3090e8f541 mlir::limitTileSizes()", True),
        (record("1", "segfault", signature="SIGSEGV"), "ValueError: no such shape", False),
        (record("1", "hang"), "Segmentation fault", False),
    ],
)
def test_a_failure_is_the_pasted_one_by_its_kind_and_its_words(failure, pasted, fits):
    assert is_as_claimed(failure, Claim(error=pasted)) == fits


def test_a_claim_picks_its_own_failure_and_one_that_names_only_a_version_picks_any():
    hangs = judge_for().with_claim(Claim(hangs=True))
    assert (hangs.shows_bug(record("1", "hang")), hangs.shows_bug(FLAGS)) == (True, False)
    assert judge_for().with_claim(Claim(bad="1.0")).shows_bug(FLAGS)
    assert judge_for("Flags").with_claim(Claim(hangs=True)).shows_bug(FLAGS)
