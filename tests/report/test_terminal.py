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
        "3.11 3.13",
        "toy 1 hang -",
        "+ calm clean -",
        "toy 2 clean unavailable",
        "toy: bad on 1: hang on 3.11; fixed in 2",
        "toy: Move from toy 1 to toy==2. That has no known bug, against 1. It ran clean on Python 3.11 with toy==2",
        "workaround calm works in 1 of 1 bad cell: calm",
        "1 cell unavailable: no wheel for that Python",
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
