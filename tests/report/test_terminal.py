from harness.analysis.overview import Overview
from harness.model.builds import Build
from harness.model.judging import Judging, Threshold
from harness.model.repros import Repro
from harness.report.terminal import Terminal
from tests.support.records import record, stored


def shown(results, capsys):
    Terminal().overview(Overview(results))
    return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines() if line.strip()]


def test_an_overview_gives_the_grid_the_finding_the_advice_and_the_workarounds(tmp_path, capsys):
    records = [record("1", "hang"), record("1", "clean", workaround="calm"), record("2", "clean")]
    results = stored(tmp_path, [*records, record("2", "unavailable", "3.13.0", obstacle="no wheel")])
    results.note_history("toy", [Build("toy", "1"), Build("toy", "2")])
    assert shown(results, capsys) == [
        "bug",
        "Python 3.11 3.13",
        "toy 1 hang -",
        "toy 2 clean no wheel",
        "toy 1 hangs on Python 3.11; fixed in 2",
        "Move from toy 1 to toy==2. That has no known bug, against 1. It ran clean on Python 3.11 with toy==2",
        "workaround calm works in 1 of 1 bad cell: calm",
    ]


def test_a_slowdown_is_drawn_as_bars(tmp_path, capsys):
    repro = Repro("bug", "bug.py", "", "", judging=Judging(slower_than=Threshold(2, relative=True)))
    records = [record(str(seconds), "clean", timings=(seconds,) * 3, counts={"clean": 3}) for seconds in (1, 4)]
    lines = shown(stored(tmp_path, records, [repro]), capsys)
    assert lines[3:7] == [
        "toy 4 slow",
        "Time by build: bug, toy, Python 3.11.7; bad over 2 s",
        f"1 {'#' * 10} 1 s",
        f"4 {'#' * 40} 4 s",
    ]
    assert "toy 4 is slow on Python 3.11: 4 s, against 1 s; clean on 1; no later build measured clean" in lines


def test_a_cell_that_cannot_run_says_why(tmp_path, capsys):
    lines = shown(stored(tmp_path, [record("1", "unavailable", reason="it needs a GPU")]), capsys)
    assert lines[2:4] == ["toy 1 n/a [1]", "[1] Cannot run: it needs a GPU"]


def test_of_many_bugs_the_widest_has_the_table_and_each_other_a_line(tmp_path, capsys):
    records = [record("1", "hang" if name == "b" else "clean", repro=name) for name in "abcdefg"]
    records += [record(version, "segfault", repro="wide") for version in "12"]
    lines = shown(stored(tmp_path, records), capsys)
    assert lines[:4] == ["wide", "Python 3.11", "toy 1 segfault", "toy 2 segfault"]
    assert lines[-7:-5] == ["a not seen (clean)", "b hang on toy 1"]
