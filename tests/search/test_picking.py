import pytest

from harness.judge import judge_for
from harness.search.picking import Pick, pick, sample
from tests.support.records import record

OUTCOMES = {".": "clean", "e": "error", "r": "error", "S": "segfault", "H": "hang", "-": "unavailable"}


def history(newest_first):
    return [record(f"{99 - n}.0", OUTCOMES[mark], refusal=mark == "r") for n, mark in enumerate(newest_first)]


@pytest.mark.parametrize(
    ("newest_first", "expected"),
    [
        ("..H", Pick(2, sure=True)),
        ("rr-S", Pick(3, sure=True)),  # its flag was renamed since
        ("eeS", Pick(2, sure=True)),  # the fix was a diagnostic
        (".ee.S", Pick(1, sure=True)),  # a regression, and an old build's own trouble
        (".eeS", Pick(1, sure=False)),
        ("..ee", Pick(2, sure=False)),
        ("eee", Pick(0, sure=False)),
        (".-r.", None),
    ],
)
def test_the_failure_that_is_taken_for_the_bug(newest_first, expected):
    assert pick(history(newest_first), judge_for(), described=False) == expected


def test_a_described_bug_is_taken_at_once_and_no_other():
    assert pick(history("Se"), judge_for("some error"), described=True) == Pick(1, sure=True)


@pytest.mark.parametrize("length", [0, 5, 26, 27, 300])
def test_a_sample_is_small_in_order_and_has_both_ends(length):
    builds = list(range(length))
    chosen = sample(builds)
    assert chosen == sorted(set(chosen)) and len(chosen) == min(length, 26)
    assert chosen[:14] == builds[:14] and chosen[-1:] == builds[-1:]
