from tests.support.wheels import ABORT, CLEAN, make_wheel, project_files


def test_the_users_project_is_built_from_a_copy_and_again_when_it_changes(project):
    make_wheel(project.wheels, "1.0")
    project.write("bug.py", "import mine\nmine.run()\n")
    for name, text in project_files("mine", CLEAN).items():
        project.write(f"mine/{name}", text)
    cells = [project.matrix("--with", "./mine")[0] for _ in range(2)]
    project.write("mine/body.py", ABORT)
    cells += project.matrix("--with", "./mine")
    assert [(cell["outcome"], cell["cached"]) for cell in cells] == [
        ("clean", False),
        ("clean", True),
        ("fatal", False),
    ]
    assert not (project.folder / "mine/litter").exists()
    project.write("mine/body.py", "(")
    assert "does not build" in project.run(*project.matrix_words("--with", "./mine"), status=2).stderr
