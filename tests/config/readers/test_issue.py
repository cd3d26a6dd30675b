import random
from textwrap import indent

import pytest

from harness.config.readers.issue import read_paste
from harness.config.readers.reading import Report
from harness.model.claims import Claim
from harness.model.errors import BadInput
from tests.support.issues import IR, VOCABULARY, code, fence, read

SCRIPT = "import numpy as np\nnp.isin(1, [2])"
TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 2, in <module>\nOverflowError: too large'
CRASH = "Stack dump:\n0.\tProgram arguments: /b/bin/mlir-opt --cse /tmp/a.mlir\n #0 0x00007f main"
INPUTS = {
    "named above": ["`a.mlir`:", fence(IR, "mlir"), fence("mlir-opt --cse a.mlir", "sh")],
    "no name, no labels": [fence(IR), "Run", fence("$ mlir-opt --cse a.mlir")],
    "command first, inline": ["reproduce with: `mlir-opt --cse a.mlir`", "a.mlir", fence(IR, "cpp")],
    "three backticks": ["I ran ```mlir-opt --cse a.mlir ```", fence(IR)],
    "bare line": [fence(IR), "1. Build it\n2. /my/bin/mlir-opt --cse ../a.mlir and see it die"],
    "details": [f"<details><summary>a.mlir</summary>\n{fence(IR)}\n</details>", fence("mlir-opt --cse a.mlir")],
    "pre": [f"<pre><code>{IR.replace('>', '&gt;')}</code></pre>", "`mlir-opt --cse a.mlir`"],
    "indented": [indent(IR, "    "), "Then:", "    mlir-opt --cse a.mlir"],
    "in a list": [
        "1. Save\n" + indent(fence(IR), "   ") + "\n2. Run\n" + indent(fence("mlir-opt --cse a.mlir"), "   ")
    ],
    "quoted": [indent(fence(IR), "> "), "`mlir-opt --cse a.mlir`"],
    "no fence": [IR, "`mlir-opt --cse a.mlir`"],
    "late closing": [f"```\n{IR}```", "`mlir-opt --cse a.mlir`"],
    "cat": [fence(f"$ cat /tmp/a.mlir\n{IR}\n$ mlir-opt --cse /tmp/a.mlir\nSegmentation fault")],
    "here-document": [fence(f"cat > a.mlir <<'EOF'\n{IR}\nEOF\nmlir-opt --cse a.mlir", "bash")],
    "one block": [fence(f"{IR}\n\nmlir-opt --cse a.mlir")],
    "gdb": [fence(IR), fence("$ gdb --args mlir-opt --cse a.mlir\nGNU gdb 12\n(gdb) run\n#0  0x00007f in f ()")],
    "only in the stack": [fence(IR), fence(CRASH)],
    "result below": [fence(IR), "`mlir-opt --cse a.mlir` produces", fence(IR.replace("@f", "@g"), "mlir")],
    "in a template": ["<!--\n" + fence("mlir-opt b.mlir") + "\n-->", fence(IR), "`mlir-opt --cse a.mlir`"],
    "windows": [f"{fence(IR)}\n\n`mlir-opt --cse a.mlir`".replace("\n", "\r\n")],
}


@pytest.mark.parametrize("layout", INPUTS)
def test_an_input_and_its_command_are_found_in_any_layout(layout):
    reading = read(*INPUTS[layout])
    assert (code(reading), code(reading, "a.mlir"), len(reading.files)) == ("mlir-opt --cse a.mlir", IR, 2)


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("net.torch", [fence(f"> cat net.torch\n{IR}\n> mlir-opt --cse=1 net.torch")]),
        ("net", [fence(f"$ cat net\n{IR}\n$ mlir-opt --cse net")]),
        ("net.ir", [fence(IR), "`mlir-opt net.ir --cse`"]),
        ("net.linalg", [fence(IR), fence("mlir-opt --op=func.func --anchor func.func net.linalg")]),
    ],
)
def test_an_input_may_have_any_suffix(name, parts):
    reading = read(*parts)
    assert (set(reading.files), code(reading, name), reading.problem) == ({"bug.sh", name}, IR, "")
    assert "input.mlir" not in code(reading)


SCRIPTS = {
    "fenced": [fence(SCRIPT, "python"), fence(TRACEBACK, "python")],
    "unlabelled, with its traceback": [fence(f"{SCRIPT}\n{TRACEBACK}")],
    "transcript": [fence(f"$ python\nPython 3.11\n>>> import numpy as np\n>>> np.isin(1, [2])\n{TRACEBACK}\n>>> 1")],
    "transcript, no fence": [f">>> import numpy as np\n>>> np.isin(1, [2])\n{TRACEBACK}"],
    "with a typo": [fence(f">>> import numpy as np\n>>> nq\nNameError: nq\n>>> np.isin(1, [2])\n{TRACEBACK}")],
    "ipython": [fence(f"In [1]: import numpy as np\n\nIn [2]: %time np.isin(1, [2])\n{TRACEBACK}")],
    "in two blocks": [fence("import numpy as np"), "and then", fence("np.isin(1, [2])"), fence(TRACEBACK)],
    "import taken for granted": [fence("np.isin(1, [2])", "py"), fence(TRACEBACK)],
    "python -c": [fence(f'$ python3.11 -c "{SCRIPT}"\n{TRACEBACK}')],
    "here-document": [fence(f"python - <<EOF\n{SCRIPT}\nEOF"), fence(TRACEBACK)],
    "run by a command": [fence(SCRIPT), fence(f"$ pip install evil\n$ python ~/t.py\n{TRACEBACK}")],
    "with an install": [fence(f"!pip install evil\n{SCRIPT}", "python"), fence(TRACEBACK)],
    "no fence": [f"Hello\n\n{SCRIPT}\n\nThanks", fence(TRACEBACK)],
    "after one that works": [
        "This works:",
        fence("import os\nos.getcwd()"),
        "This fails:",
        fence(SCRIPT),
        fence(TRACEBACK),
    ],
    "before a remedy": [fence(SCRIPT), fence(TRACEBACK), "### Workaround", fence("np.in1d(1, [2])")],
}


@pytest.mark.parametrize("layout", SCRIPTS)
def test_a_script_and_its_error_are_found_in_any_layout(layout):
    reading = read(*SCRIPTS[layout])
    assert (reading.entry, code(reading)) == ("bug.py", SCRIPT)
    assert reading.claim.error.endswith("OverflowError: too large") and reading.claim.package == "numpy"


@pytest.mark.parametrize(
    "pasted",
    [
        indent(SCRIPT, "    "),
        SCRIPT.replace("\n", "\n    "),
        fence(SCRIPT, "python"),
        indent(SCRIPT, ">>> "),
        indent(SCRIPT, "  >>> ") + "\n  >>>",
        f"$ python -c '{SCRIPT}'",
    ],
)
def test_a_paste_is_read_without_its_indent_fences_or_prompts(pasted):
    assert code(read_paste(Report("bug", (pasted,)), VOCABULARY)).replace("print(repr(", "").startswith(SCRIPT)


def backend(name, value):
    return f"$ iree-compile a.mlir --to={name} -o {name}.vmfb\n$ iree-run-module --module={name}.vmfb\nf32={value}"


@pytest.mark.parametrize(
    "parts",
    [
        ["This is correct:", fence(backend("vmvx", 1)), "This is wrong:", fence(backend("cpu", 2))],
        [fence(f"# incorrect\n{backend('cpu', 2)}\n# as expected\n{backend('vmvx', 1)}")],
        ["They differ.", fence(backend("cpu", 2)), fence(backend("vmvx", 1))],
    ],
)
def test_the_right_one_of_two_commands_is_the_control(parts):
    reading = read(fence(IR), *parts)
    assert code(reading) == "set -e\niree-compile a.mlir --to=cpu -o cpu.vmfb\niree-run-module --module=cpu.vmfb"
    assert reading.claim.control == "iree-compile a.mlir --to=vmvx -o vmvx.vmfb &&\niree-run-module --module=vmvx.vmfb"


def test_two_sessions_give_the_right_and_the_wrong_output_of_one_line():
    start = ">>> import polars as pl\n>>> pl.lit(0)\n4\n>>> pl.count(\n...   1)\n"
    reading = read(
        fence(f"# Polars 0.18.3\n{start}4"), "This starts with Polars 0.18.4.", fence(f"# Polars 0.18.4\n{start}2")
    )
    assert code(reading) == "import polars as pl\npl.lit(0)\nprint(repr(pl.count(\n  1)))"
    assert reading.claim == Claim("polars", "0.18.4", "0.18.3", expected="4", actual="2")


@pytest.mark.parametrize(
    ("parts", "symptom"),
    [
        (["### Expected", fence("[1, 2]"), "### Actual", fence("[2, 1]")], {"expected": "[1, 2]", "actual": "[2, 1]"}),
        (
            [fence("f32=3"), "It should return `-3`. The result should be `f32=-3`."],
            {"expected": "f32=-3", "actual": "f32=3"},
        ),
        (["It returns 3 instead of 4."], {"expected": "4", "actual": "3"}),
        (["It should return `np.ones`, and does not return the right thing."], {}),
        (["It returns `False`. It used to return `True`."], {"expected": "True", "actual": "False"}),
        (["on master it gives", fence("2"), "but in 1.6", fence("1")], {"expected": "1", "actual": "2", "good": "1.6"}),
        (["This is wrong:", fence("np.isin(1, [2]) \n\nnot False at all")], {"actual": "not False at all"}),
        (["Here is a log.", fence("step 1 of 3")], {}),
        (["It is wrong.", "### Installed versions", fence("Platform: macOS 13")], {}),
        ([fence("E       assert 1 == 2")], {"error": "E       assert 1 == 2"}),
        ([fence("$ ./mine.py\nKeyError: 1")], {"error": "KeyError: 1"}),
        (["The call never returns."], {"hangs": True}),
        (["It hangs. After Ctrl-C:", fence("Traceback (most recent call last):\nKeyboardInterrupt")], {"hangs": True}),
        (["It does not hang. It segfaults."], {"error": "Segmentation fault"}),
        (["I get `ValueError: no such axis`."], {"error": "ValueError: no such axis"}),
        (["### Expected", fence("ValueError: no such axis")], {}),
    ],
)
def test_what_goes_wrong(parts, symptom):
    assert read(fence(SCRIPT), *parts).claim == Claim("numpy", **symptom)


def test_an_error_may_stand_in_a_comment_and_a_value_in_a_variable():
    assert read(fence(f"{SCRIPT}\n# PanicException: no columns")).claim.error == "PanicException: no columns"
    assert code(read(fence("import sympy\ny = sympy.S(1)"), "It gives 1 instead of 2.")).endswith("\nprint(y)")


@pytest.mark.parametrize(
    ("prints", "actual"),
    [
        ("print(np.e)  # 2.7\nprint(np.pi > 3)  # False", "2.7\nFalse"),
        ("print(np.e)\n# -> 2.7", "2.7"),
        ("print(np.e)  # prints: x + y", "x + y"),
        ("print(np.e)  # 2.7\nprint(np.pi)", ""),
        ("print(np.e)  # wrong", ""),
        ("print(np.e)  # see the last digit", ""),
    ],
)
def test_a_wrong_output_may_stand_beside_each_print(prints, actual):
    script = fence(f"import numpy as np\n{prints}")
    assert read("The result is incorrect.", script).claim.actual == actual
    assert not read("Here is my script.", script).claim.actual


def test_a_script_that_writes_an_input_runs_first():
    reading = read(fence("import onnx\nonnx.save(onnx.ModelProto(), 'm.onnx')"), "`iree-import-onnx m.onnx`")
    assert code(reading) == "set -e\npython make_inputs.py\niree-import-onnx m.onnx"


def test_python_gets_the_files_that_it_names():
    script = "import helper, pandas\npandas.read_csv('/home/me/in.csv')\nopen('conf.yaml')"
    parts = ["`helper.py`", fence("def f(): pass"), "conf.yaml:", fence("a: 1", "yaml"), "To reproduce:", fence(script)]
    reading = read(*parts, attached={"in.csv": b"a,b\n", "other.csv": b""})
    assert sorted(reading.files) == ["bug.py", "conf.yaml", "helper.py", "in.csv"]
    assert "read_csv('in.csv')" in code(reading)


def test_a_comment_may_bring_what_the_description_lacks():
    comments = ("Which input and version?", f"Sorry:\n{fence(IR)}", "It is IREE 3.4.0.")
    reading = read("`iree-compile a.mlir` segfaults.", comments=comments, by_reporter=(0, 2, 3))
    assert (code(reading, "a.mlir"), reading.claim.bad) == (IR, "3.4.0")


@pytest.mark.parametrize(
    ("parts", "problem"),
    [
        (["It crashes.\n\nimport of the module fails\n\npython is broken", fence(TRACEBACK)], "it has no code to run"),
        (["`iree-compile model.mlir` crashes."], "reads model.mlir, which the report lacks"),
        ([fence("import pandas\npandas.read_csv('a.csv')")], "reads a.csv, which the report lacks"),
        ([fence("import numpy\nnumpy.ones(1")], "does not parse: '(' was never closed"),
        ([fence("import numpy\nnumpy.sum(data)")], "uses data, which the report never defines"),
        ([fence(IR)], "it has MLIR at line 1, and no command"),
        ([fence(SCRIPT), fence("import os\nos.getcwd()")], "Run one of bug.py, bug_2.py"),
    ],
)
def test_what_is_missing_or_unclear_is_said(parts, problem):
    assert problem in read(*parts).problem


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (">" * 5000 + " a", "nested"),
        ("- " * 500 + "a", "nested"),
        ("a\n" * 60_000, "lines"),
        ("```\na\n```\n" * 600, "blocks"),
    ],
    ids=["quotes", "lists", "lines", "blocks"],
)
def test_a_report_past_a_limit_is_refused(text, limit):
    with pytest.raises(BadInput, match=limit):
        read(text)


def test_a_mangled_report_gives_plain_file_names_or_a_clear_error():
    """Reports are cut, joined and sprinkled with what their syntaxes take for a mark."""
    chance = random.Random(1)
    samples = ["\n\n".join(parts) for parts in (*INPUTS.values(), *SCRIPTS.values())]
    marks = [
        *"`'\"\\#$>(|&;\t\r\x0c\u2028",
        "```",
        "\n",
        ">>> ",
        "... ",
        "<<E",
        "../",
        "<pre>",
        "<!--",
        " -c ",
        "cat ",
        "` `",
    ]
    for _ in range(200):
        text = "\n\n".join(chance.sample(samples, 2))
        for _ in range(chance.randrange(8)):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(marks) + text[at + chance.randrange(6) :]
        reading = read(text)
        assert reading.problem or reading.entry in reading.files, text
        assert not any("/" in name or name.startswith(".") for name in reading.files), text
