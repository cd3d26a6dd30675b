from harness.analysis.moves import Adviser, Installed, release_of
from harness.analysis.overview import Overview
from harness.model.builds import TREE, Build
from harness.report.advice import consequences, headline, pin_warnings
from tests.support.records import InMemory, record


def runs(package="toy", **rows):
    """For each bug, a character for each of the builds 1, 2, ...: H hangs, a dot is clean, and a space is not run."""
    outcomes = {"H": "hang", ".": "clean"}
    return [
        record(str(number), outcomes[mark], repro=bug, package=package)
        for bug, row in rows.items()
        for number, mark in enumerate(row, 1)
        if mark != " "
    ]


def advised(**rows):
    adviser = Adviser(Overview(InMemory(runs(**rows))))
    return "".join(adviser.for_build("toy", build).target.version for build in adviser.tables["toy"].builds)


def test_a_build_with_no_known_bug_stays_though_less_is_known_of_it():
    assert advised(a="H..", b="H. ", c="HH ") == "223"


def test_no_build_wins_by_being_measured_less_or_by_trading_one_bug_for_another():
    assert advised(a=".H", b=" .H", c=" .H") == "122"
    assert advised(a="H.", b=".H") == "12"


def test_a_downgrade_and_what_it_brings_are_said():
    move = Adviser(Overview(InMemory(runs(a=".H", b=".H", c="H.", d="HH")))).for_build("toy", Build("toy", "2"))
    assert headline(move) == "Downgrade from toy 2 to toy==1. That has 2 known bugs, against 3."
    assert consequences(move) == {"Avoids": ["a", "b"], "Brings": ["c"], "Still has": ["d"]}


def test_a_way_out_of_one_bug_into_two_is_named_and_not_advised():
    overview = Overview(InMemory(runs(a=".H", b="H.", c="H.")))
    adviser, failure = Adviser(overview), record("2", "hang", repro="a")
    move = adviser.for_bug(overview.bug("a").findings["toy"])
    assert (move.stay, move.declined.target.version, consequences(move)["Brings"]) == (True, "1", ["b", "c"])
    assert headline(move).startswith("Stay on toy 2, unless")
    assert adviser.nearest_without("a", [failure], Installed("toy", failure.build)) is None
    assert pin_warnings(adviser.to_pin(failure, move.declined.advice)) == [
        "That is a downgrade from 2.",
        "It brings a known bug: b",
        "It brings a known bug: c",
    ]


def test_a_bugs_view_does_not_say_to_stay_on_a_build_that_its_own_view_leaves():
    overview = Overview(InMemory(runs(a="H. ", b="HH.", c=".H.", d=".H.")))
    adviser = Adviser(overview)
    assert adviser.for_build("toy", Build("toy", "1")).target.version == "3"
    assert headline(adviser.for_bug(overview.bug("a").findings["toy"])).startswith("There are better builds than toy 1")


def test_advice_after_a_few_cells_counts_the_bugs_of_all():
    results = InMemory(runs(a=".H", b="H.", c="H."))
    some = Overview(results, runs(a=".H"))
    assert Adviser(some).for_bug(some.by_bug[0].findings["toy"]).stay


def test_what_has_just_failed_here_outweighs_a_stored_pass():
    adviser = Adviser(Overview(InMemory(runs(a="H.."))))
    move = adviser.for_environment([Installed("toy", Build("toy", "3"), found=frozenset(["a", "new"]))], "3.11")
    assert (move.target.version, move.avoids, move.unknown) == ("2", ["a"], ["new"])
    assert adviser.for_build("toy", Build("toy", "1"), "3.14") is None


def test_families_in_step_move_to_one_version_by_the_bugs_of_both():
    adviser = Adviser(Overview(InMemory([*runs(a="H..."), *runs("runtime", leak="..H")])))
    here = [Installed(name, Build(name, "1")) for name in ("toy", "runtime")]
    assert [adviser.for_environment(some, "3.11").target.version for some in (here[:1], here)] == ["4", "2"]


def test_a_build_tree_is_advised_from_the_releases_around_the_one_that_it_states():
    adviser = Adviser(Overview(InMemory(runs(bug=".H.."))))
    stating = record("build@1a2b", "hang", options=(TREE,), installed={"toy": "2"})
    silent = record("build@1a2b", "hang", options=(TREE,))
    nearest = [
        adviser.nearest_without("bug", [mine], Installed(adviser.setting(mine), release_of(mine), frozenset(["bug"])))
        for mine in (stating, silent)
    ]
    assert [advice.requirement for advice in nearest] == ["toy==3", "toy==4"]
