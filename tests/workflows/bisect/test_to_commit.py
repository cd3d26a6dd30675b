"""The real search over made-up histories, in which a commit's cell says how it behaves and nothing is built."""

from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from harness.axes.axis import NoCell
from harness.axes.pairs import Pair, Release
from harness.axes.question import Question
from harness.history.ancestry import Ancestry
from harness.judge import judge_for
from harness.model.builds import Build
from harness.model.errors import Unavailable
from harness.model.families import NO_FAMILY
from harness.model.repros import Cell
from harness.workflows.bisect.bisector import Bisector
from harness.workflows.bisect.to_commit import find_commit
from tests.support.bisecting import REPRO, made_up_session
from tests.support.records import record


def search(parents, ends, changed, broken=(), *, fixed=False, suspects=(), other=()):
    """The `changed` commits behave as the newer release does."""

    def cell(name):
        own = Cell(REPRO, "3.11", Build("toy", name), NO_FAMILY, 1)
        if name in broken:
            raise NoCell(own, Unavailable("does not build", "no build"))
        return own

    def run(own):
        name = own.build.version
        if name in other:
            return record(name, "segfault")
        is_like_newer = name in changed or name == "new"
        return record(name, "clean" if is_like_newer == fixed else "fatal")

    older, newer = (Release(Build("toy", name), cell(name)) for name in ("old", "new"))
    cells = SimpleNamespace(
        pair=Pair(NO_FAMILY, older, newer, fixed, record("new", "fatal"), None, judge_for(), False),
        repository=SimpleNamespace(name="toy", address="toy", messages=lambda commits: dict.fromkeys(commits, "")),
        is_built=lambda _: False,
        cell=cell,
    )
    return find_commit(Bisector(made_up_session(run), Question(), REPRO), cells, Ancestry(parents), ends, suspects)


@st.composite
def histories(draw):
    names = [f"c{n}" for n in range(draw(st.integers(3, 14)))]
    parents = {names[0]: []}
    for n, name in enumerate(names[1:], 1):
        parents[name] = draw(st.lists(st.sampled_from(names[max(0, n - 4) : n]), min_size=1, max_size=3, unique=True))
    parents = dict(reversed(parents.items()))
    ancestry = Ancestry(parents)
    older = draw(st.sampled_from(names[:-1]))
    culprit = draw(st.sampled_from(sorted(ancestry.between(older, names[-1]))))
    changed = {name for name in names if culprit in ancestry.held_by(name)}
    return parents, (older, names[-1]), changed, culprit


@settings(max_examples=50)
@given(histories(), st.booleans(), st.data())
def test_where_all_builds_the_culprit_is_named_whatever_the_merges_and_the_suspects(history, fixed, data):
    parents, ends, changed, culprit = history
    suspects = data.draw(st.lists(st.sampled_from(list(parents)), max_size=3))
    found = search(parents, ends, changed, fixed=fixed, suspects=suspects).culprit
    assert (found.commit, found.untested) == (culprit, ())


@settings(max_examples=50)
@given(histories(), st.booleans(), st.data())
def test_skips_give_an_interval_that_holds_the_culprit_and_no_commit_that_could_be_cleared(history, fixed, data):
    parents, ends, changed, culprit = history
    broken = data.draw(st.sets(st.sampled_from(list(parents)), max_size=4))
    if found := search(parents, ends, changed, broken, fixed=fixed).culprit:
        assert culprit in (found.commit, *found.untested) and set(found.untested) <= broken
    else:
        assert culprit in broken or len(broken) > 1


LINE = {"c2": ["c1"], "c1": ["c0"], "c0": []}


def test_no_commit_is_blamed_where_the_source_does_not_behave_as_the_wheels_do():
    for changed in (set(), set(LINE)):
        found = search(LINE, ("c0", "c2"), changed)
        assert found.culprit is None and "how the wheel was built" in found.notes[0]


def test_a_bug_that_only_the_older_releases_branch_fixed_blames_no_commit():
    found = search({"backport": ["c0"], **LINE}, ("backport", "c2"), set(LINE))
    assert found.culprit is None and "c0..backport" in found.notes[0]


def test_two_branches_that_fail_only_together_blame_their_merge():
    parents = {"merge": ["left", "right"], "left": ["c0"], "right": ["c0"], "c0": []}
    found = search(parents, ("c0", "merge"), {"merge"})
    assert (found.culprit.commit, found.culprit.untested) == ("merge", ()) and "It is a merge" in found.notes[-1]


def test_a_commit_that_crashes_in_another_way_beside_the_culprit_is_not_blamed_alone():
    for fixed in (False, True):
        found = search(LINE, ("c0", "c2"), {"c2"}, fixed=fixed, other={"c1"})
        assert (found.culprit.commit, found.culprit.untested) == ("c2", ("c1",)) and "segfault" in found.notes[-1]
