from tests.support.project import PYTHON, outcomes
from tests.support.wheels import ABORT, SCRIPT, make_wheel


def test_a_wrong_expectation_fails_the_check_and_changes_no_verdict(corpus):
    assert corpus.json("check", *corpus.sources)["surprises"] == []
    corpus.write("repros/planted.py", SCRIPT.format(builds="toy==3.0"))
    checked = corpus.json("check", *corpus.sources, status=1)
    assert outcomes(checked["cells"]) == ["clean", "fatal", "clean", "clean"]
    assert [found["version"] for found in checked["surprises"]] == ["2.0", "3.0"]


def test_a_malformed_header_does_not_hide_the_rest(corpus):
    corpus.write("repros/broken.py", "\n# /// script\n# dependencies = [\n# ///\n")
    shown = corpus.run("check", *corpus.sources, status=2)
    assert "repros/broken.py:3: the header is not valid TOML" in shown.stderr
    assert "4 runs, as expected." in shown.stdout


def test_a_repro_is_run_or_named(project):
    make_wheel(project.wheels, "1.0", ABORT, tools=["toy-opt"])
    project.write("matrix.yaml", f"pythons: '{PYTHON}'\nextends: bundled\nprofiles: {{default: {{builds: toy}}}}\n")
    for name, tool in {"crash": "toy-opt", "typo": "tyo-opt", "of_iree": "iree-opt"}.items():
        project.write(f"repros/{name}.mlir", f"// RUN: {tool} %s\n")
    shown = project.run("check", *project.sources, "--stacks=never", "--summary=summary.md", status=1).stdout
    assert "1 surprise in 1 run." in shown and "2 repros were not run:" in shown
    assert "of_iree: needs iree-opt, which none" in shown and "typo: this environment has no tyo-opt" in shown
    assert "has no tyo" in (project.folder / "summary.md").read_text()
