from tests.support.probing import probe


def test_a_source_build_is_reached_only_through_env(project):
    project.write("build/bindings.py", "")
    project.env["PYTHONPATH"] = "build"
    assert "ModuleNotFoundError" in probe(project, "import bindings", status=125)["signature"]
    assert probe(project, "import bindings", "--env", "PYTHONPATH")["outcome"] == "clean"
