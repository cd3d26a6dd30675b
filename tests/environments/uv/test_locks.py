from tests.support.project import outcomes
from tests.support.wheels import ABORT, CLEAN, make_history, make_wheel


def test_a_lock_is_resolved_again_only_when_asked(project):
    make_wheel(project.wheels, "1.0", requires=["dep"])
    make_wheel(project.wheels, "1.0", name="dep")
    project.matrix()
    make_wheel(project.wheels, "2.0", name="dep")
    assert project.matrix()[0]["installed"]["dep"] == "1.0"
    assert project.matrix("--fresh")[0]["installed"]["dep"] == "2.0"
    assert project.matrix("--with", "dep<2")[0]["installed"]["dep"] == "1.0"


def test_dependencies_resolve_as_of_the_build_or_the_record_says_why_not(project, index):
    make_history(project.wheels, [CLEAN] * 3, requires=["dep"])
    make_history(project.wheels, [CLEAN] * 2, name="dep")
    index.uploaded = {"toy-1.0": "2019-01-01", "toy-2.0": "2020-06-02", "toy-3.0": "2022-01-01"}
    index.uploaded |= {"dep-1.0": "2020-06-01", "dep-2.0": "2021-01-01"}
    cells = project.matrix()
    assert [cell["installed"]["dep"] for cell in cells] == ["2.0", "1.0", "2.0"]
    assert [cell["resolved_as_of"] for cell in cells] == [None, "2020-06-03T12:00:00Z", "2022-01-02T12:00:00Z"]
    assert "the date was dropped" in cells[0]["lock_note"]
    assert project.matrix("--with", "dep==2.0")[1]["resolved_as_of"] == "2021-01-02T12:00:00Z"


def test_a_failed_install_keeps_the_versions_that_were_locked(project, index):
    make_wheel(project.wheels, "1.0", requires=["dep"])
    make_wheel(project.wheels, "1.0", name="dep")
    project.matrix()
    project.run("cache", "--prune", "0")
    make_wheel(project.wheels, "2.0", name="dep")
    index.faults["file"] = 503
    project.matrix("--repeat", "2", status=1)
    index.faults.clear()
    assert project.matrix("--repeat", "2")[0]["installed"]["dep"] == "1.0"


def test_a_wheel_rebuilt_on_a_page_with_no_hashes_is_a_new_build(project, index):
    project.sources = ["--no-index", "--find-links", f"{index.url}/page"]
    make_wheel(project.wheels, "1.0", ABORT)
    assert [project.matrix()[0]["cached"] for _ in range(2)] == [False, True]
    make_wheel(project.wheels, "1.0")
    assert outcomes(project.matrix()) == ["clean"]
    assert ",1.0,clean" in (project.folder / "reports/compatibility.csv").read_text()


def test_the_harnesss_own_pytest_is_todays_and_changes_nothing_else(project, index):
    make_wheel(project.wheels, "1.0", requires=["dep"])
    make_history(project.wheels, [CLEAN] * 2, name="dep")
    make_history(project.wheels, [CLEAN] * 2, name="pytest", requires=["dep"])
    index.uploaded = dict.fromkeys(["toy-1.0", "dep-1.0", "pytest-1.0"], "2020-01-01")
    index.uploaded |= dict.fromkeys(["dep-2.0", "pytest-2.0"], "2024-01-01")
    project.write("test_it.py", "def test_it(): pass\n")
    (cell,) = project.matrix("--repro", "test_it.py", status=1)  # this pytest is only a name
    assert cell["installed"] == {"toy": "1.0", "dep": "1.0", "pytest": "2.0"}


def test_a_requirement_is_overridden_only_where_it_cannot_be_met(project):
    project.write("matrix.yaml", "families: {toys: {packages: toy, overrides: dep}}")
    make_wheel(project.wheels, "1.0", requires=["dep<=2"])
    make_wheel(project.wheels, "2.0", requires=["dep<=1"])
    make_wheel(project.wheels, "1.0", name="dep", tag="cp27-cp27mu-linux_x86_64")
    for version in ("2.0", "3.0"):
        make_wheel(project.wheels, version, name="dep")
    cells = project.matrix()
    assert [(cell["installed"]["dep"], "overridden" in cell["lock_note"]) for cell in cells] == [
        ("2.0", False),
        ("3.0", True),
    ]
