import pytest

from harness.config.corpus import find_repro, load_corpus
from harness.model.errors import BadInput
from tests.support.project import outcomes
from tests.support.wheels import ABORT, CLEAN, make_history


def test_a_folder_is_run_by_its_one_entry_point(project):
    project.write("report/helper.py", "")
    project.write("report/input.mlir", "module {}")
    main = project.write("report/main.py", "import helper\n")
    repro = find_repro(str(main.parent), project.folder / "repros", "--repro")
    assert (repro.name, repro.filename, set(repro.files)) == ("report", "main.py", {"helper.py", "input.mlir"})
    project.write("report/other.py", "")
    with pytest.raises(BadInput, match=r"several files that could be run: main\.py, other\.py"):
        find_repro(str(main.parent), project.folder / "repros", "--repro")
    with pytest.raises(BadInput, match="has no file to run"):
        find_repro(str(project.wheels), project.folder / "repros", "--repro")


def test_a_corpus_has_subfolders_and_their_helpers_are_no_repros(project):
    for name, text in {
        "a/main.py": "import helper",
        "a/helper.py": "",
        "b/c/go.sh": "cat in.mlir",
        "b/c/in.mlir": "",
    }.items():
        project.write(f"repros/{name}", text)
    repros, errors = load_corpus(project.folder / "repros")
    assert ([repro.name for repro in repros], errors) == (["a", "go.sh"], [])


def test_a_command_arguments_and_variables_reach_the_build(project):
    make_history(
        project.wheels, [CLEAN, f"import os, sys\nif os.environ.get('MODE') in sys.argv: {ABORT}"], tools=["toy-opt"]
    )
    words = [
        word
        for word in project.matrix_words("--env", "MODE=hard", "--env", "MY_TOKEN=hunter2")
        if word not in ("--repro", "bug.py")
    ]
    assert outcomes(project.json(*words, "--run", "toy-opt hard | cat")["cells"]) == ["clean", "fatal"]
    assert '"fatal"' in project.run(*words, "--repro", "bug.py", "--json", "--", "--flag", "hard").stdout
    assert "MODE=hard" in project.stored_text() and "hunter2" not in project.stored_text()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("steps.sh", "#!/bin/sh\niree-opt \\\n  --cse\n"),
        ("input.mlir", "// RUN: iree-opt \\\n// RUN:   %s\nmodule {}\n"),
        ("test_it.py", "import toy\ndef test_it():\n    toy.run()\n"),
    ],
)
def test_a_file_is_run_alike_however_it_was_saved(load, name, text):
    def how(repro):
        return repro.form, repro.command, repro.tools, repro.imports

    for saved in ("\ufeff" + text, text.replace("\n", "\r\n"), text.replace("\n", "\r")):
        assert how(load(saved, name)) == how(load(text, name))
    assert how(load(text, name.upper())) == how(load(text, name))


def test_pytest_is_given_a_name_that_it_collects_and_an_empty_file_is_noticed(load):
    assert load("def test_it(): pass", "Checks.PY").words()[-1] == "Checks.py"
    assert "is empty" in load("\n").notices[0]
