"""Many edits at once must compute what the script did, and must not each have it analysed again."""

import pytest

from harness.reduce.python import inlining, script
from harness.reduce.python.script import python_pass

STEP = "def step(x):\n    return x + 1\n"
BOX = "class Box{0}:\n    def __init__(self, size):\n        self.size = size + 1\nbox{0} = Box{0}({0})\n"
SHAPES = {
    "variables": (inlining.variables, "v0 = 1\n", "v{1} = v{0} + {0}\n", "result = v40\n"),
    "aliases": (inlining.variables, "v0 = []\n", "v{1} = v{0}\nv{1}.append({0})\n", "result = v40\n"),
    "one helper": (inlining.functions, f"{STEP}result = 0\n", "result = step(step(result)) * {0} % 7\n", ""),
    "a chain": (
        inlining.functions,
        "def f0():\n    return 1\n",
        "def f{1}():\n    return f{0}() + {0}\n",
        "result = f40()\n",
    ),
    "locals": (
        inlining.functions,
        "result = []\n",
        "def f{0}(x):\n    y = x + 1\n    return lambda: y\nresult.append(f{0}({0}))\n",
        "result = [f() for f in result]\n",
    ),
    "objects": (inlining.objects, "", BOX, "result = [box1.size, box2.size, box39.size]\n"),
}


def result_of(text):
    exec(text, scope := {})
    return scope["result"]


@pytest.mark.parametrize(("find", "start", "each", "end"), SHAPES.values(), ids=SHAPES)
def test_forty_sites_are_inlined_in_a_few_commits(find, start, each, end, monkeypatch):
    text = start + "".join(each.format(number, number + 1) for number in range(40)) + end
    commits, commit = [], script.Script.commit
    monkeypatch.setattr(script.Script, "commit", lambda self: commits.append(commit(self)))
    kind = python_pass("", find, 0, set())
    inlined = kind.edit(text, kind.sites(text))
    assert result_of(inlined) == result_of(text)
    assert len(kind.sites(inlined)) < 5 and len(commits) < 10
