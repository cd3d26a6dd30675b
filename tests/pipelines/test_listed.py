from harness.pipelines.listed import _done_in, _flag_for, passes_in
from harness.pipelines.pipeline import Pass

LISTING = """builtin.module(
  cse,
  func.func(
    fold{  keep={a,b} inner=x(y,z) note="a}b" },
    any(lower)
  ),
  inline{ }
)

error: what follows (is, no) pass
"""


def test_a_listing_gives_each_pass_with_its_options_and_its_place():
    assert _flag_for(passes_in(LISTING)) == (
        '--pass-pipeline=builtin.module(cse,func.func(fold{keep={a,b} inner=x(y,z) note="a}b"}),'
        "func.func(any(lower)),inline)",
    )
    assert passes_in("builtin.module()\n") == []


def test_the_good_build_still_runs_a_pass_that_only_it_has_and_none_that_only_the_bad_one_has():
    bad, good = ([Pass(name) for name in names] for names in ("abXc", "aNbc"))
    assert _done_in(good, bad) == [0, 1, 3, 3, 4]
