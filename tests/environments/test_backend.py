from tests.support.project import PYTHON
from tests.support.wheels import make_wheel


def test_a_repro_runs_only_on_the_pythons_that_it_requires(project):
    make_wheel(project.wheels, "1.0")
    project.write("bug.py", f'# /// script\n# requires-python = "<{PYTHON}"\n# ///\nimport toy\n')
    (cell,) = project.matrix(status=1)
    assert (cell["outcome"], cell["reason"]) == ("unavailable", f"bug requires Python <{PYTHON}")
    assert project.json("probe", "bug.py", "--python", PYTHON, status=125)["obstacle"] == "wrong Python"
    project.write("bug.py", f'# /// script\n# requires-python = ">={PYTHON}"\n# ///\nimport toy\n')
    assert project.matrix()[0]["outcome"] == "clean"
