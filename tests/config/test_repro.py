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
