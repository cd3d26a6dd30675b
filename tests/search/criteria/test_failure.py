import pytest

from tests.support.wheels import ABORT, CLEAN, RAISE, SEGFAULT, make_history


@pytest.mark.parametrize(
    ("bodies", "words", "expected"),
    [
        ([RAISE, "{}[0]", ABORT, ABORT], [], ("2.0", "3.0", [])),
        ([CLEAN, "{}[0]", RAISE, RAISE], [], ("1.0", "3.0", ["2.0"])),
        (
            [CLEAN, f"print('clue', flush=True); {SEGFAULT}", RAISE, "exit('clue')"],
            ["--match", "cl.e"],
            ("1.0", "2.0", []),
        ),
    ],
    ids=["errors are good if the good end is one", "an error needs its signature", "match overrides"],
)
def test_what_counts_as_the_same_bug(project, bodies, words, expected):
    make_history(project.wheels, bodies)
    (change,) = project.bisect("--good", "1.0", "--bad", "4.0", *words)["changes"]
    assert (change["good"], change["bad"], change["untested"]) == expected
