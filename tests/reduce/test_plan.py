import re
from types import SimpleNamespace

from harness.reduce import registry
from harness.reduce.candidate import Candidate
from harness.reduce.language import Language
from harness.reduce.plan import Tools, reduce_all
from harness.reduce.problem import Problem
from tests.support.reducing import Oracle, reduced


def test_ir_that_the_build_cannot_read_is_reduced_by_parts_blocks_and_lines():
    function = "func @{0}() {{\n  a\n  {0}\n}}\n"
    parts = [function.format("one"), function.format("two") + function.format("bad"), function.format("four")]
    text = "// RUN: opt %s\n" + "// -----\n".join(parts)
    oracle = Oracle(lambda text: "  bad" in text and text.count("{") == text.count("}") > 0)
    result = reduced(text, oracle, "mlir", printer=lambda texts, generic: [None] * len(texts))
    assert result == "// RUN: opt %s\nfunc @bad() {\n  bad\n}\n"
    assert all(text.startswith("// RUN: opt %s\n") for text in oracle.bad)


def test_python_that_does_not_parse_here_or_is_nested_too_deeply_is_reduced_by_lines():
    for odd in ("print 'old'\n", "x = " + "+".join(["y"] * 900) + "\n"):
        assert reduced(f"a = 1\n{odd}b = 2\n", Oracle(lambda text, odd=odd: odd in text), "python") == odd


def test_a_script_keeps_the_run_line_and_the_check_that_it_needs():
    text = "# RUN: python %s | FileCheck %s\n# CHECK: one\nprint('one')\n# CHECK: two\nprint('two')\n"
    oracle = Oracle(lambda text: "| FileCheck" in text and text.count("two") == 2)
    assert reduced(text, oracle, "python") == '# RUN: python %s | FileCheck %s\n# CHECK: two\nprint("two")\n'


def test_other_files_and_requirements_are_dropped_or_reduced():
    helper = "def used():\n    return 1\ndef also():\n    return used()\ndef idle():\n    return 2\n"
    files = {"f.py": "from helper import used\nused()\n", "helper.py": helper, "notes.txt": "a\n", "blob": "\0\n\0\n"}

    def shows(candidate):
        texts = candidate.files
        is_whole = "used()" in texts["f.py"] and "def used" in texts.get("helper.py", "")
        return is_whole and "blob" in texts and "b==1" in candidate.requirements

    oracle = SimpleNamespace(shows_bug=shows, passes=lambda _: True)
    problem = Problem(Candidate("f.py", files, ("a", "b==1", "c")), oracle)
    reduce_all(
        problem, Tools("python", unused=lambda candidate: [text for text in candidate.requirements if text != "c"])
    )
    assert problem.best.files == {"f.py": files["f.py"], "helper.py": "def used():\n    pass\n", "blob": "\0\n\0\n"}
    assert problem.best.requirements == ("b==1", "c")


def test_a_language_in_the_registry_gets_its_files_and_the_strings_that_look_like_it(monkeypatch):
    def keep_only_the_verb(code, context):
        return bool(code.first(["SELECT\n"]))

    sql = Language("sql", (".sql",), keep_only_the_verb, is_exhaustive=True, telltale=re.compile("SELECT"))
    monkeypatch.setattr(registry, "LANGUAGES", [*registry.LANGUAGES, sql])
    files = {"f.py": 'print("""SELECT a\nFROM b\n""")\n', "query.sql": "SELECT c FROM d\n"}
    oracle = SimpleNamespace(
        shows_bug=lambda candidate: "".join(candidate.files.values()).count("SELECT") == 2, passes=lambda _: True
    )
    problem = Problem(Candidate("f.py", files), oracle)
    reduce_all(problem, Tools("python"))
    assert problem.best.files == {"f.py": 'print("SELECT\\n")\n', "query.sql": "SELECT\n"}
