import pytest

from harness.analysis.suites.failures import description_of, failure_key, tally_of
from tests.support.suites import of_test


def raising(message, test="t.py::a", **fields):
    stdout = f'Traceback (most recent call last):\n  File "t.py", line 1, in a\n    run()\n{message}'
    headline = message.partition("\n")[0]
    return of_test("1.0", test, "f", signature=headline, exception=headline.partition(":")[0], stdout=stdout, **fields)


@pytest.mark.parametrize(
    ("message", "removed"),
    [
        ("ToolError: failed\niree-compile: Unknown command line argument '--a-b=c'. Did you mean '--d'?", "flag --a-b"),
        ("ToolError: failed\nerror: unrecognized arguments: --fast", "flag --fast"),
        ("AttributeError: module 'toy' has no attribute 'old'", "name old"),
        ("ImportError: cannot import name 'old' from 'toy'", "name old"),
        ("TypeError: run() got an unexpected keyword argument 'fast'", "argument fast"),
    ],
)
def test_what_a_build_refuses_is_named_as_removed(message, removed):
    assert description_of(raising(message, refusal=True), worked_before=True) == f"the {removed} was removed"
    assert "removed" not in description_of(raising(message), worked_before=True)


def test_a_wrapped_compiler_error_is_known_by_its_diagnostic():
    one, same, other = (
        raising(f"ToolError: Error invoking the compiler\nDiagnostics:\n/a/b/{file}:1:2: error: {words}")
        for file, words in [("x", "bad op 1"), ("y", "bad op 2"), ("x", "bad type")]
    )
    assert failure_key(one) == failure_key(same) != failure_key(other)


def test_a_tests_own_parameter_does_not_set_its_failure_apart():
    neg, sub = (raising(f"ValueError: no op {name}", f"t.py::a[{name}-f32]") for name in ("neg", "sub"))
    assert failure_key(neg) == failure_key(sub) != failure_key(raising("ValueError: no op neg"))


def test_what_is_not_implemented_is_told_from_wrong_and_from_other_errors():
    messages = ["NotImplementedError: no f8", "AssertionError: Arrays are not equal", "ValueError: no f8"]
    assert tally_of(map(raising, messages)) == "1 error, 1 unsupported, 1 wrong"
