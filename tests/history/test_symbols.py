from harness.history.symbols import MOST_NAMED, compare, shared
from harness.model.commits import Symbols


def test_the_interpreters_names_and_the_stacks_libraries_come_first_and_the_rest_are_counted():
    noise = {f"_ZNSt6vector{n}" for n in range(40)}
    older = {"_core": {"PyGone"}, "_other": set()}
    newer = {"_core": {"zeta", "Py_Initialize", "_ZN4llvm1fEv", *noise}, "_other": {"PyAlpha", "_ZNSs5clearEv"}}
    found = compare(older, newer, set(), "#5 ?? (_core.cpython-311.so)")
    assert found.added[:4] == ("Py_Initialize", "zeta", "_ZN4llvm1fEv", "PyAlpha")
    assert (len(found.added), found.more_added, found.removed) == (MOST_NAMED, 45 - MOST_NAMED, ("PyGone",))
    assert found.lines[0] == "newly imported: Py_Initialize, zeta, PyAlpha and 42 more"


def test_only_loaded_libraries_count_and_a_renamed_one_brings_only_what_is_new():
    older, newer = {"_old": {"kept"}, "_idle": set()}, {"_new": {"kept", "fresh"}, "_idle": {"unused"}}
    found = compare(older, newer, {"_new", "libc"}, "")
    assert (found.added, found.removed) == (("fresh",), ())
    assert compare(older, newer, {"libc"}, "").added == ("fresh", "unused")


def test_what_all_vendors_gained_comes_first():
    assert shared([Symbols(("a", "b")), Symbols(("c", "b"))]).added == ("b", "a", "c")


def test_a_symbol_that_moves_when_a_library_is_split_or_merged_has_not_changed():
    whole, split = {"_core": {"moved", "gone"}}, {"_core": {"fresh"}, "libsupport": {"moved"}}
    found, back = compare(whole, split, set(), ""), compare(split, whole, set(), "")
    assert (found.added, found.removed) == (back.removed, back.added) == (("fresh",), ("gone",))
