from harness.builds.edges import edge_builds, telling_pythons
from harness.model.builds import Build
from harness.model.repros import Expectation, Repro
from tests.support.project import PYTHON
from tests.support.wheels import ABORT, CLEAN, make_history

HISTORY = [Build("toy", f"{n}.0") for n in range(1, 10)]
PYTHONS = ["3.9", "3.10", "3.11", "3.12", "3.13"]


def repro(*expectations, **fields):
    return Repro("bug", "bug.py", "", "", expectations=expectations, **fields)


def majors(builds):
    return [int(build.version[0]) for build in builds]


def test_both_sides_of_each_edge_are_chosen_but_not_a_build_that_fails_for_another_reason():
    window = Expectation(("toy>=3,<=6",), ("fatal",))
    assert majors(edge_builds(repro(window), HISTORY, PYTHONS)) == [2, 3, 6, 7]
    too_old = Expectation(("toy<=2",), ("error",), unrelated=True)
    assert majors(edge_builds(repro(window, too_old), HISTORY, PYTHONS)) == [3, 6, 7]
    assert majors(edge_builds(repro(Expectation(("toy",), ("fatal",))), HISTORY, PYTHONS)) == [1]


def test_pythons_cost_cells_only_where_the_header_tells_them_apart():
    anywhere, late = Expectation(("toy",), ("fatal",)), Expectation(("toy",), ("hang",), python=">=3.12")
    assert telling_pythons(repro(anywhere), PYTHONS, HISTORY, bool) == ["3.11"]
    assert telling_pythons(repro(anywhere), PYTHONS, HISTORY, lambda python: python < "3.11") == ["3.10"]
    assert telling_pythons(repro(late), PYTHONS, HISTORY, bool) == ["3.11", "3.13"]
    assert telling_pythons(repro(late), PYTHONS, HISTORY, bool, wide=True) == PYTHONS
    assert telling_pythons(repro(late, memory_mb=1000), PYTHONS, HISTORY, bool, wide=True) == ["3.11", "3.13"]


def test_a_python_on_which_every_build_fails_for_another_reason_is_left_out():
    bug = Expectation(("toy",), ("hang",), python=">=3.10")
    too_old = Expectation(("toy",), ("error",), python="<3.10", unrelated=True)
    assert telling_pythons(repro(bug), PYTHONS, HISTORY, bool) == ["3.9", "3.11"]
    assert telling_pythons(repro(bug, too_old), PYTHONS, HISTORY, bool) == ["3.11"]
    assert telling_pythons(repro(too_old), ["3.9"], HISTORY, bool) == ["3.9"]


def test_a_profile_runs_a_known_bug_at_its_edges_and_a_new_one_on_its_own_builds(project):
    make_history(project.wheels, [CLEAN, CLEAN, CLEAN, ABORT, ABORT, ABORT])
    header = "# /// script\n# [[tool.repro-matrix.expect]]\n# builds = 'toy>=4'\n# outcome = 'fatal'\n# ///\n"
    project.write("repros/known.py", header + "import toy; toy.run()")
    project.write("repros/new.py", "import toy; toy.run()")
    project.write("repros/whole.py", header + "import toy; toy.run()")
    profile = "{edges: true, in-full: whole, builds: [toy==1.0, toy@latest]}"
    project.write("matrix.yaml", f"pythons: ['{PYTHON}']\nprofiles: {{default: {profile}}}\n")
    cells = project.json("matrix", "--no-index", f"--find-links={project.wheels}", "--stacks=never")["cells"]
    chosen = {name: [cell["version"] for cell in cells if cell["repro"] == name] for name in ("known", "new")}
    assert chosen == {"known": ["3.0", "4.0", "6.0"], "new": ["1.0", "6.0"]}
    assert sorted(cell["version"] for cell in cells if cell["repro"] == "whole") == ["1.0", "3.0", "4.0", "6.0"]
