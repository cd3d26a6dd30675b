import pytest

from harness.pipelines.dumps import Modules, Times
from harness.pipelines.pipeline import Pass
from harness.pipelines.tools import NotPrinted

RESOURCES = '\n{-#\n  dialect_resources: { builtin: { w: "0x04" } }\n#-}\n'


def dump(when, title, text=""):
    return f"// -----// IR Dump {when} {title} //----- //\n{text}\n\n".encode()


@pytest.mark.parametrize("size", [1, 7, 10_000])
def test_modules_keep_their_resources_and_lose_warnings_in_either_form_of_heading(size):
    first, second = "#map = x\nmodule {\n  a\n}\n", f"module {{\n  b\n}}\n{RESOURCES}"
    stream = b"a.mlir:1:1: warning: early\n" + b"".join(
        [
            dump("After", "CSE (cse) ('func.func' operation: @f)", f"{first}\nwarning: see\nfunc {{\n}}"),
            dump("After", "Fold: fold{a=1   b={x,y} } ('vm.module' operation)", second),
            dump("After", "Outer (outer) ('builtin.module' operation)", second),
        ]
    )
    modules = Modules()
    for start in range(0, len(stream), size):
        modules.feed(stream[start : start + size])
    assert [(each, text()) for each, text in modules.finish()] == [
        (Pass("cse", operation="func.func"), first),
        (Pass("fold", "{a=1 b={x,y}}", operation="vm.module"), second),
    ]


def test_weights_count_once_towards_the_limit(monkeypatch):
    monkeypatch.setattr("harness.pipelines.dumps.MOST_BYTES", 1500)
    modules = Modules()
    for number in range(20):
        modules.feed(dump("After", "P (p)", f"module {{\n  {'0' * 1000}\n  op{number}\n}}"))
    assert len(modules.finish()) == 20
    with pytest.raises(NotPrinted, match="too large"):
        modules.feed(dump("After", "P (p)", f"module {{\n  {'1' * 1000}\n}}"))


def test_a_pass_has_its_own_time_even_if_it_never_ends():
    times = Times(iter([0, 1, 3, 10, 11, 12, 42]).__next__)
    for when, name in [
        ("Before", "outer"),
        ("Before", "inner"),
        ("After", "inner"),
        ("After", "outer"),
        ("Before", "last"),
    ]:
        times.feed(dump(when, f"P ({name})"))
    times.feed(b"")
    assert times.seconds == {"outer": 3, "inner": 7, "last": 30}


def test_the_time_of_printing_is_not_that_of_the_pass_around_it():
    times = Times(iter([0, 0, 0, 1, 50, 52]).__next__)
    inner = dump("After", "P (inner)", "module {}")
    for data in [dump("Before", "P (outer)"), dump("Before", "P (inner)"), inner[:-9], inner[-9:], b""]:
        times.feed(data)
    assert times.seconds == {"outer": 2, "inner": 1}
