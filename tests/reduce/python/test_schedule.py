import pytest

from harness.reduce.python.script import Script
from tests.support.reducing import Oracle, reduced, reduced_script

OBJECTS = '''
"""A docstring."""
import dataclasses, json, os
import lib

@dataclasses.dataclass
class Item:
    name: str
    size: int = 3

class Store:
    def __init__(self, prefix, limit=10):
        self.prefix, self.limit = prefix, limit
        self.seen = []
    def call(self, item, *, loud=False):
        if item.size > self.limit:
            raise ValueError(item)
        self.seen.append(item)
        with open(os.devnull) as sink:
            return lib.call(self.prefix + item.name, item.size, mode="fast")
    def report(self):
        return json.dumps([item.name for item in self.seen])

def main():
    store = Store("key-")
    for number in range(9):
        store.call(Item(f"n{number}", size=number))
    print(store.report())

if __name__ == "__main__":
    main()
'''
CHAIN = "import lib\nv0 = 1\n" + "".join(f"v{n + 1} = lib.call(v{n} + {n})\n" for n in range(120)) + "print(v120)\n"
CALLERS = "".join(f"def f{n + 1}(x):\n    return lib.call(f{n}(x) + {n})\n" for n in range(40))
CALLERS = f"import lib\ndef f0(x):\n    return x\n{CALLERS}print(f40(1))\n"
GUARDED = """
import lib
def attempt(value):
    try:
        return lib.call(value).missing
    except AttributeError:
        return None
print(attempt(5))
"""
WRITTEN = """
import lib
def function(name):
    return f"func.func @{name}() {{\\n  %0 = {name}\\n}}"
lib.call("\\n".join(function(name) for name in ("one", "bad", "three")))
"""


@pytest.mark.parametrize(
    ("text", "is_fatal", "call", "most_runs"),
    [
        (OBJECTS, lambda name, size, **_: (name, size) == ("key-n5", 5), 'lib.call("key-n5", 5)', 70),
        (CHAIN, lambda value: value == 47, "lib.call(47)", 30),
        (CALLERS, lambda value: value == 12, "lib.call(12)", 20),
        (GUARDED, lambda value: value == 5, "lib.call(5)", 40),
        (WRITTEN, lambda text: "%0 = bad" in text, 'lib.call("  %0 = bad\\n")', 30),
    ],
    ids=["objects", "chain", "callers", "guarded", "written"],
)
def test_a_script_comes_down_to_its_one_call(text, is_fatal, call, most_runs):
    result, oracle = reduced_script(text, is_fatal)
    assert result == f"import lib\n{call}\n"
    assert len(oracle.bad) + len(oracle.good) <= most_runs
    assert not any(Script(text).names.undefined for text in oracle.bad)


def test_a_test_loses_the_fixture_and_the_parameters_that_it_no_longer_reads():
    fixture = "@fixture\ndef base():\n    return 1\n"
    test = "@mark.parametrize('n', [1, 2])\ndef test_it(base, n):\n    print(base + n)\n    crash()\n"

    def is_whole(text):
        has_base, has_n = "def base" in text or "base" not in text, ("n):" in text) == ("parametrize" in text)
        return "def test_it" in text and "    crash()" in text and has_base and has_n

    assert reduced(fixture + test, Oracle(is_whole), "python") == "def test_it():\n    crash()\n"
