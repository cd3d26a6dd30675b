import pytest

from tests.support.probing import probe
from tests.support.project import PYTHON, pairs
from tests.support.wheels import SEGFAULT, make_history


@pytest.mark.parametrize("words", [["--fail-on", "nan"], ["--good-if", r"^1\.0$"], ["--same-output"]])
def test_wrong_output_is_found_shown_and_checked(project, words):
    make_history(project.wheels, ["print(1.0)", SEGFAULT, "print(1.0)", "print('nan')", "print('nan')"])
    answer = project.bisect("--good", "1.0", "--bad", "5.0", *words)
    assert pairs(answer) == [("3.0", "4.0")]
    assert answer["changes"][0]["difference"].endswith("-1.0\n+nan")
    project.write("repros/new.py", answer["header"] + "\nimport toy\ntoy.run()\n")
    project.write("matrix.yaml", f"pythons: {PYTHON}\nprofiles:\n  default: {{builds: toy>2}}\n")
    cells = project.json("check", *project.sources, "--stacks", "never")["cells"]
    assert [(cell["outcome"], cell["taken_as"]) for cell in cells[:3]] == [("clean", "good"), *[("clean", "bad")] * 2]
    assert "bad from 4.0 to 5.0: wrong on" in (project.folder / "reports/summary.md").read_text()


def test_probe_judges_by_it_too(project):
    assert probe(project, "print('nan')", "--fail-on", "nan", status=1)["outcome"] == "clean"
    assert probe(project, "print('nan')", "--good-if", "nan")["taken_as"] == "good"
