import pytest

from harness.axes.question import Question
from harness.axes.registry import is_about_releases


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        (Question("1.0", "2.0"), True),
        (Question(bad="2024-01-01"), True),
        (Question("old.txt", "new.txt"), False),
        (Question("3.12.1", "3.12.8", "python"), False),
    ],
)
def test_what_no_other_axis_claims_is_about_releases(question, expected):
    assert is_about_releases(question) == expected
