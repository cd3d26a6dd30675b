from tests.support.project import PYTHON, outcomes


def test_a_script_of_the_standard_library_needs_no_build(project):
    project.write("bug.py", "import os\nos.abort()\n")
    cells = project.json("matrix", "--repro=bug.py", f"--python={PYTHON}", "--stacks=never", "--no-index")["cells"]
    assert (outcomes(cells), cells[0]["package"], cells[0]["installed"]) == (["fatal"], "python", {})
