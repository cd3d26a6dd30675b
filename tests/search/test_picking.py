import pytest

from harness.judge import judge_for
from harness.search.picking import Pick, pick, sample
from tests.support.records import record

OUTCOMES = {".": "clean", "e": "error", "r": "error", "d": "error", "S": "segfault", "H": "hang", "-": "unavailable"}


def history(newest_first):
    return [
        record(f"{99 - n}.0", OUTCOMES[mark], refusal=mark == "r", diagnostic=mark == "d")
        for n, mark in enumerate(newest_first)
    ]


@pytest.mark.parametrize(
    ("newest_first", "expected"),
    [
        ("..H", Pick(2, sure=True)),
        ("rr-S", Pick(3, sure=True)),  # its flag was renamed since
        ("eeS", Pick(2, sure=True)),  # the fix was a diagnostic
        (".ee.S", Pick(1, sure=True)),  # a regression, and an old build's own trouble
        ("..ee", Pick(2, sure=True)),  # a newer clean build counts too
        ("dd..S", Pick(4, sure=True)),  # the input went out of date, after its crash was fixed
        (".d.H", Pick(3, sure=True)),
        ("dd..", Pick(0, sure=False)),  # so far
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


def test_a_diagnostic_is_the_bug_once_no_build_is_left_to_crash():
    assert pick(history("dd.."), judge_for(), described=False, is_whole=True) == Pick(0, sure=True)
