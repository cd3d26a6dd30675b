import json
import re
import shutil
import subprocess
import sys

from ruamel.yaml import YAML

from tests.support.project import PYTHON, ROOT
from tests.support.wheels import ABORT, CLEAN, make_wheel


def written_by_init(project):
    return json.loads(project.run("init", "--json").stdout)["written"]


def test_it_overwrites_nothing_and_the_action_checks_what_it_wrote(project):
    make_wheel(project.wheels, "1.0")
    project.write("pyproject.toml", '[project]\nname = "Toy"\n')
    assert len(written_by_init(project)) == 3
    example = project.write("repros/example.py", "import toy\n1/0\n")
    assert written_by_init(project) == [] and example.read_text() == "import toy\n1/0\n"

    (project.folder / "tmp/repro-matrix").symlink_to(sys.prefix)
    step = YAML(typ="safe").load(ROOT / "action.yml")["runs"]["steps"][1]["run"]
    env = project.env | {"RUNNER_TEMP": str(project.folder / "tmp"), "GITHUB_STEP_SUMMARY": "summary"}
    env["ARGUMENTS"] = f"--no-index --find-links wheels --python {PYTHON} --build 'toy >= 1'"
    assert subprocess.run(["bash", "-e", "-c", step], cwd=project.folder, env=env).returncode == 1
    assert re.search(r"# 1 surprise(.|\n)*\| toy +\| 1.0 +\| error", (project.folder / "summary").read_text())


def test_the_workflow_of_a_subfolder_is_at_the_top_of_the_repository(project):
    (project.folder / ".git").mkdir()
    written = json.loads(project.run("init", "qa/my: bugs", "--json").stdout)["written"]
    assert written[-1] == ".github/workflows/repros-qa-my-bugs.yml"
    step = YAML(typ="safe").load(project.folder / written[-1])["jobs"]["check"]["steps"][3]
    assert step["with"]["working-directory"] == "qa/my: bugs"


def test_the_workflow_fails_only_on_the_night_that_brings_a_failure(project):
    """Each night has a new runner, but for the folder that the workflow keeps."""
    project.run("init", "--package", "toy")
    project.write("repros/example.py", "import toy\ntoy.run()\n")
    steps = YAML(typ="safe").load(project.folder / ".github/workflows/repros.yml")["jobs"]["check"]["steps"]
    _, restore, first_night, action, save, _ = steps
    _, check, post = YAML(typ="safe").load(ROOT / "action.yml")["runs"]["steps"]
    assert restore["with"]["path"] == save["with"]["path"] == "${{ runner.temp }}/results"
    assert save["with"]["key"].startswith(restore["with"]["restore-keys"]) and "open-issue" not in action["with"]
    project.write("bin/gh", '#!/bin/sh\n{ echo "$@"; cat; } > posted\n').chmod(0o755)

    def night(number, **releases):
        for version, body in releases.items():
            make_wheel(project.wheels, version.removeprefix("v"), body)
        runner = project.folder / f"runner {number}"
        runner.mkdir()
        (runner / "repro-matrix").symlink_to(sys.prefix)
        if number > 1:
            shutil.copytree(project.folder / f"runner {number - 1}/results", runner / "results")
        arguments = action["with"]["arguments"].replace("${{ runner.temp }}", str(runner))
        env = project.env | {
            "RUNNER_TEMP": str(runner),
            "GITHUB_STEP_SUMMARY": str(runner / "summary"),
            "PATH": f"{project.folder / 'bin'}:{project.env['PATH']}",
            "ARGUMENTS": f"{arguments} --no-index --find-links wheels --python {PYTHON} --build toy@latest",
        }
        statuses = [
            subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], cwd=project.folder, env=env).returncode
            for step in (first_night, check, post)
        ]
        return statuses, (runner / "summary").read_text()

    assert night(1, v1=CLEAN) == ([0, 0, 0], "# Nothing new fails.\n") and not (project.folder / "posted").exists()
    statuses, summary = night(2, v2=ABORT, v3=ABORT)
    assert statuses == [0, 1, 0] and re.search(r"(?s)broke in toy 2, after 1.*Bug report 1.*toy\.run\(\)", summary)
    assert re.match(
        r"(?s)issue create .*: 1 new failure --body-file.*broke in", (project.folder / "posted").read_text()
    )
    assert night(3, v4=ABORT) == ([0, 0, 0], "# Nothing new fails, 1 known.\n")
    assert night(4, v5=CLEAN)[1].startswith("# Nothing new fails, 1 fixed.")
