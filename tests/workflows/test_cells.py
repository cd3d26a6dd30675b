from tests.support.wheels import CLEAN, make_history, make_wheel


def test_a_companion_is_its_newest_release_not_after_the_build(project):
    make_history(project.wheels, [CLEAN] * 3)
    for version in ("1.0", "1.5", "3.1"):
        make_wheel(project.wheels, version, name="friend")
    project.write("matrix.yaml", "families:\n  toys:\n    packages: toy\n    companions: {pair: friend}\n")
    project.write("bug.py", '# /// script\n# [tool.repro-matrix]\n# needs = "pair"\n# ///\nimport friend\n')
    assert [cell["installed"]["friend"] for cell in project.matrix()] == ["1.0", "1.5", "1.5"]
