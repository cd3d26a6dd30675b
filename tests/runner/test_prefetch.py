from tests.support.project import outcomes
from tests.support.wheels import ABORT, CLEAN, make_history, make_wheel


def test_a_fresh_run_counts_only_with_what_resolves_now(project, index):
    make_wheel(project.wheels, "1.0", "import dep; dep.run()", requires=["dep"])
    make_history(project.wheels, [CLEAN, ABORT], name="dep")
    index.uploaded = {"toy-1.0": "2020-01-01", "dep-1.0": "2019-01-01", "dep-2.0": "2019-06-01"}
    assert outcomes(project.matrix()) == ["fatal"]
    index.yanked = {"2.0"}
    (cell,) = project.matrix("--fresh")
    assert (cell["outcome"], cell["installed"]["dep"]) == ("clean", "1.0")
    index.yanked = set()
    assert outcomes(project.matrix("--fresh")) == ["fatal"]
