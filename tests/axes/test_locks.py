import json

from tests.support.project import PYTHON
from tests.support.wheels import ABORT, CLEAN, make_history, make_wheel, project_files

RUN_ALL = """import importlib.util
for name in "abcdef":
    if importlib.util.find_spec(name):
        importlib.import_module(name).run()
"""


def between(project, old, new, *words, script=RUN_ALL, status=0):
    for name, text in (("old.txt", old), ("new.txt", new), ("bug.py", script)):
        project.write(name, text if name == "bug.py" else text.replace(" ", "\r\n"))
    usual = ["--repro=bug.py", f"--python={PYTHON}", "--stacks=never", *project.sources]
    return project.run("bisect", "--good=old.txt", "--bad=new.txt", *usual, *words, "--json", status=status)


def guilty(done):
    return [(change["bad_package"], change["good"], change["bad"]) for change in json.loads(done.stdout)["changes"]]


def test_two_that_fail_only_together_are_both_named_and_narrowed(project):
    for name in "abd":
        make_history(project.wheels, [CLEAN] * 3, name=name)
    together = f"import a\nif a.VERSION >= '2': exec({ABORT!r})"
    make_history(project.wheels, [CLEAN, CLEAN, together], name="c")
    done = between(project, "a==1.0 b==1.0 c==1.0 d==1.0", "a==3.0 b==3.0 c==3.0 d==3.0")
    assert guilty(done) == [("a", "1.0", "2.0"), ("c", "2.0", "3.0")]
    assert "only together" in done.stdout


def test_a_mix_that_cannot_be_installed_is_not_blamed(project):
    """Release 2.0 of `a` breaks beside any `b` but its own, and says so in its metadata."""
    for version in ("1.0", "2.0"):
        make_wheel(
            project.wheels,
            version,
            f"import b\nb.VERSION == VERSION or exec({ABORT!r})",
            name="a",
            requires=[f"b=={version}"],
        )
        make_wheel(project.wheels, version, name="b")
    make_history(project.wheels, [CLEAN, CLEAN, ABORT, ABORT], name="c")
    make_wheel(project.wheels, "2.0", name="c", requires=["gone"])
    done = between(project, "a==1.0 b==1.0 c==1.0", "a==2.0 b==2.0 c==4.0")
    assert guilty(done) == [("c", "1.0", "3.0")]
    assert "Untested: 2.0" in done.stdout


def test_an_added_or_a_removed_package_can_be_the_cause(project):
    make_history(project.wheels, [CLEAN, CLEAN], name="a")
    make_wheel(project.wheels, "1.0", ABORT, name="b")
    assert guilty(between(project, "a==1.0", "a==2.0 b==1.0")) == [("b", "absent", "1.0")]
    assert guilty(between(project, "a==1.0 b==1.0", "a==2.0", script="import a, b")) == [("b", "1.0", "absent")]


def test_a_local_entry_is_held_or_refused_by_name(project):
    make_history(project.wheels, [CLEAN, ABORT], name="a")
    for name, text in project_files("mine", "import a; a.run()").items():
        project.write(f"mine/{name}", text)
    script = "import mine; mine.run()"
    assert guilty(between(project, "a==1.0 -e./mine", "a==2.0 -e./mine", script=script)) == [("a", "1.0", "2.0")]
    assert "./mine is local or editable" in between(project, "a==1.0", "a==2.0 -e./mine", status=2).stderr
