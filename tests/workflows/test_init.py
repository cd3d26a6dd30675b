import json
import re
import subprocess
import sys

from ruamel.yaml import YAML

from tests.support.project import PYTHON, ROOT
from tests.support.wheels import make_wheel


def written_by_init(project):
    return json.loads(project.run("init", "--json").stdout)["written"]


def test_it_overwrites_nothing_and_the_action_checks_what_it_wrote(project):
    make_wheel(project.wheels, "1.0")
    project.write("pyproject.toml", '[project]\nname = "Toy"\n')
    assert len(written_by_init(project)) == 3
    example = project.write("repros/example.py", "import toy\n1/0\n")
    assert written_by_init(project) == [] and example.read_text() == "import toy\n1/0\n"

    (project.folder / "tmp/repro-matrix").symlink_to(sys.prefix)
    step = YAML(typ="safe").load(ROOT / "action.yml")["runs"]["steps"][-1]["run"]
    env = project.env | {"RUNNER_TEMP": str(project.folder / "tmp"), "GITHUB_STEP_SUMMARY": "summary"}
    env["ARGUMENTS"] = f"--no-index --find-links wheels --python {PYTHON} --build 'toy >= 1'"
    assert subprocess.run(["bash", "-e", "-c", step], cwd=project.folder, env=env).returncode == 1
    assert re.search(r"# 1 surprise(.|\n)*\| toy +\| 1.0 +\| error", (project.folder / "summary").read_text())


def test_the_workflow_of_a_subfolder_is_at_the_top_of_the_repository(project):
    (project.folder / ".git").mkdir()
    written = json.loads(project.run("init", "qa/my: bugs", "--json").stdout)["written"]
    assert written[-1] == ".github/workflows/repros-qa-my-bugs.yml"
    step = YAML(typ="safe").load(project.folder / written[-1])["jobs"]["check"]["steps"][-1]
    assert step["with"] == {"working-directory": "qa/my: bugs"}
