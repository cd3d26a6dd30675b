from tests.support.wheels import CLEAN, make_history, make_wheel


def test_a_companion_is_its_newest_release_not_after_the_build(project):
    make_history(project.wheels, [CLEAN] * 3)
    for version in ("1.0", "1.5", "3.1"):
        make_wheel(project.wheels, version, name="friend")
    project.write("matrix.yaml", "families:\n  toys:\n    packages: toy\n    companions: {pair: friend}\n")
    project.write("bug.py", '# /// script\n# [tool.repro-matrix]\n# needs = "pair"\n# ///\nimport friend\n')
    assert [cell["installed"]["friend"] for cell in project.matrix()] == ["1.0", "1.5", "1.5"]


def test_a_build_with_no_companion_or_without_a_wanted_extra_gives_no_verdict(project):
    make_wheel(project.wheels, "1.0")
    make_wheel(project.wheels, "2.0", requires=["friend; extra == 'social'"])
    make_wheel(project.wheels, "2.0", name="friend")
    project.write("matrix.yaml", "families:\n  toys:\n    packages: toy\n    companions: {pair: friend}\n")
    for line, obstacle in {
        'tool.repro-matrix.needs = "pair"': "no companion",
        'dependencies = "toy[social]"': "no extra",
    }.items():
        project.write("bug.py", f"# /// script\n# {line}\n# ///\nimport friend\n")
        assert [(cell["outcome"], cell["obstacle"]) for cell in project.matrix()] == [
            ("unavailable", obstacle),
            ("clean", None),
        ]
