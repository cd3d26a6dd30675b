import pytest

from tests.support.wheels import ABORT, CLEAN, make_wheel

DAYS = {"1.2.0": "01-01", "1.2.1": "02-01", "1.3.0": "03-01", "1.3.1": "04-01", "1.2.2": "05-01", "1.3.2": "06-01"}


@pytest.mark.parametrize(
    ("failing", "words", "expected"),
    [
        (["1.2.2", "1.3.2"], ["--bad", "1.2.2"], [("1.2.1", "1.2.2"), (None, "1.3.2")]),
        (["1.2.0", "1.2.1", "1.2.2"], ["--bad", "1.2.0", "--good", "1.3.2"], [("1.3.0", "1.2.1")]),
        (["1.2.1", "1.3.0", "1.3.1"], ["--good", "1.2.0", "--bad", "1.3.1"], [("1.2.0", "1.2.1")]),
        (["1.3.0", "1.3.1"], ["--good", "1.2.0", "--bad", "1.3.1"], [("1.2.2", "1.3.0")]),
        (["1.2.2"], ["--bad", "1.2.2", "--good", "1.3.1"], []),
    ],
    ids=["bug backported", "fix not backported", "fix backported", "bug not backported", "given an earlier release"],
)
def test_a_backport_makes_no_false_edge(project, index, failing, words, expected):
    for version, day in DAYS.items():
        make_wheel(project.wheels, version, ABORT if version in failing else CLEAN)
        index.uploaded[f"toy-{version}"] = f"2024-{day}"
    changes = project.bisect(*words, status=int(not expected))["changes"]
    assert [(change["good"], change["bad"]) for change in changes] == expected
