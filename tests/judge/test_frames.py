import re

import pytest

from harness.judge.frames import first_thread, parse_frame, threads_in, top_frames
from harness.store.results import Results
from tests.support.project import ROOT


def stack(*frames):
    return "Thread 1\n" + "\n".join(f"#{number} {frame}" for number, frame in enumerate(frames))


@pytest.mark.parametrize(
    "line",
    [
        "#3 void mlir::Op<int, std::pair<a, b> >::erase(bool) const (libIR.so)",
        "#3 mlir::(anonymous namespace)::Op::erase.part.0 (libIR.so)",
        "#3 mlir::Op::erase@@VERSION_1",
        "#3  0x00007f3a0003 in mlir::Op::erase (this=0x55d0) at /src/lib/Op.cpp:31",
        "#3  mlir::Op::erase () from /lib/libIR.so",
        "    frame #3: 0x00007f3a0003 libIR.so`mlir::Op::erase + 12",
        "    #3 0x7f3a0003 in mlir::Op::erase /src/lib/Op.cpp:31:7",
        " #3 0x00007f3a0003 mlir::Op::erase Op.cpp:0:0",
        " #3 0x00007f3a0003 mlir::Op::erase(bool) (/lib/libIR.so+0x1234)",
    ],
)
def test_every_tools_frame_gives_the_same_name(line):
    frame = parse_frame(line)
    assert (frame.number, frame.name) == (3, "mlir::Op::erase")


@pytest.mark.parametrize(
    "line", ["#1 ?? (x.so)", "#1 0x00007f3a", "#1 0x7f (/lib/x.so+0x12)", "#1 <signal handler called>"]
)
def test_a_frame_with_no_name_is_noise_to_everyone(line):
    assert parse_frame(line).is_waiting_or_dying


def test_each_tier_of_noise_holds_the_one_before_it():
    def tiers(function):
        frame = parse_frame(f"#0 {function} (x.so)")
        return [frame.is_waiting_or_dying, frame.is_routine, frame.is_shared_by_bugs]

    assert tiers("__GI_raise") == [True, True, True]
    assert tiers("_PyEval_EvalFrameDefault") == [False, True, True]
    assert tiers("pybind11::cpp_function::dispatcher(_object*)") == [False, False, True]
    assert tiers("take_gil") == [False, False, False]


def test_a_frame_knows_whose_library_it_is_in():
    frames = first_thread(stack("a (libc.so.6)", "b (libpython3.11.so.1.0)", "c(int) (libtoy.so)"))
    assert [frame.is_in_system_library for frame in frames] == [True, False, False]
    assert [frame.is_in_interpreter for frame in frames] == [False, True, False]


def test_threads_are_told_apart_whatever_their_titles():
    text = "Process 1\nThread 1\n#0 a\n#1 b\nThread 2\n#0 c\n\n# a comment\nProcess 2\nThread 1\n#0 d"
    assert [[frame.name for frame in thread] for thread in threads_in(text)] == [["a", "b"], ["c"], ["d"]]
    assert first_thread("no stack") == []


def test_top_frames_pass_over_waiting_and_missing_symbols():
    first = stack("__futex_wait (libc.so.6)", "?? (x.so)", "void mlir::Op<int>::f(int) const (x.so)", "g.part.0 (y)")
    assert top_frames(f"{first}\nThread 2\n#0 other (z)", 3) == ["mlir::Op", "g"]


def test_a_return_type_is_not_taken_for_the_function():
    returning = "std::enable_if<std::is_same<A, B>::value, void>::type"
    frames = stack(f"{returning[:30]} (x.so)", f"{returning} mlir::walk<int, long>(int) (x.so)")
    assert top_frames(frames) == ["mlir::walk"]


def test_stored_signatures_follow_from_their_stacks():
    records = Results(ROOT / "results").records
    named = [record for record in records if re.match(r"(SIG[A-Z]+|deadlock) in ", record.verdict.signature or "")]
    assert len(named) > 20
    for record in named:
        assert record.verdict.signature.partition(" in ")[2] == " < ".join(top_frames(record.evidence.stack))
