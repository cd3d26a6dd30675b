from tests.support.wheels import make_wheel

COUNT_RUNS = "import os; open({!r}, 'a').write('x')"


def test_repeats_are_real_runs_and_disagreement_is_shown(project):
    counter = str(project.folder / "runs")
    make_wheel(
        project.wheels, "1.0", COUNT_RUNS.format(counter) + f"\nif os.path.getsize({counter!r}) % 3 == 0: os.abort()"
    )
    project.matrix()
    (cell,) = project.matrix("--repeat", "6", "--jobs", "1")
    assert (cell["outcome"], cell["counts"]) == ("fatal", {"clean": 4, "fatal": 2})
    assert (project.folder / "runs").read_text() == "x" * 7
    assert "fatal 2/7" in (project.folder / "reports/compatibility.md").read_text()
