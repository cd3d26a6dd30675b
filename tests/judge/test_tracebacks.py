import traceback

from harness.judge.failures import are_alike, are_related
from harness.judge.tracebacks import last_traceback
from harness.model.records import Evidence, Record
from harness.probe.verdict import verdict_of


def printed(error):
    try:
        raise error
    except Exception:
        return traceback.format_exc()


def raised(error):
    printed(error)
    return error


def failure(*inside):
    verdict = verdict_of(Evidence(1, stderr=printed(ExceptionGroup("tasks", inside))))
    return Record("bug", "3.11", "toy", "1.0", verdict)


def test_groups_with_different_exceptions_inside_are_different_failures():
    one, other = failure(KeyError("no")), failure(raised(ValueError("no")))
    assert (one.verdict.signature, other.verdict.exception) == (
        "ExceptionGroup[KeyError]: 'no'",
        "ExceptionGroup[ValueError]",
    )
    assert not are_alike(one, other) and not are_related(one, other)


def test_order_number_and_nesting_do_not_matter():
    key, value = raised(KeyError("a")), raised(ValueError("b"))
    assert are_alike(failure(key, value), failure(value, ExceptionGroup("inner", [value, key]), key))


def test_an_exception_after_a_group_is_the_last():
    text = printed(ExceptionGroup("tasks", [KeyError()])) + "\nDuring handling:\n\n" + printed(OSError("later"))
    assert last_traceback(text).headline == "OSError: later"


def test_a_message_that_begins_on_the_next_line_is_in_the_headline():
    frames = 'Traceback (most recent call last):\n  File "bug.py", line 3, in <module>\n    check()\n'
    found = last_traceback(frames + "AssertionError: \nArrays are not equal\n\nMismatched elements: 1 / 3\n")
    assert (found.exception, found.headline) == ("AssertionError", "AssertionError: Arrays are not equal")
    assert last_traceback(frames + "AssertionError\nprinted at exit\n").headline == "AssertionError"
