from harness.analysis.by_build import build_tables
from harness.analysis.moves import best_move, nearest_without
from harness.analysis.overview import Overview
from harness.model.builds import TREE, Build
from tests.support import bugs
from tests.support.bugs import EXIT, FLIP, STALE, VIEW
from tests.support.records import record


def test_one_best_version_for_the_page_and_for_affected(tmp_path):
    overview = Overview(bugs.measure(tmp_path))
    tables = build_tables(overview)
    table = tables["toy"]
    best = table.best("3.11")
    assert best.requirements == ["toy==5.0"]
    assert [table.titles(best.build, state, "3.11") for state in ("bad", "unknown")] == [[STALE], []]
    assert table.titles(Build("toy", "3.0"), "bad") == [EXIT]
    assert set(table.titles(Build("toy", "3.0"), "unknown")) == {STALE, VIEW}
    move = best_move(record("2.0", "hang"), [EXIT, VIEW, "never stored"], overview, tables)
    assert (move.advice, move.avoids, move.remain) == (best.requirements, [EXIT, VIEW], [STALE])
    assert move.unknown == ["never stored"]
    stay = best_move(record("5.0", "error"), [FLIP], overview, tables)
    assert (stay.installed, stay.avoids, stay.remain) == (True, [], [STALE, FLIP])
    assert best_move(record("2.0", "hang", "3.14.0"), [EXIT], overview, tables) is None


def test_a_build_tree_is_advised_from_the_releases_around_the_one_that_it_states(tmp_path):
    overview = Overview(bugs.measure(tmp_path))
    stating = record("build@1a2b", "hang", repro="lend", options=(TREE,), installed={"toy": "3.0"})
    silent = record("build@1a2b", "hang", repro="lend", options=(TREE,))
    assert [nearest_without([mine], EXIT, overview) for mine in (stating, silent)] == ["toy==5.0", "toy==6.0"]
    move = best_move(silent, [EXIT], overview, build_tables(overview))
    assert (move.requirement, move.installed, move.avoids) == ("toy==5.0", False, [EXIT])
