from harness.config.matrix import bundled, load_config
from harness.model.workarounds import FlagChange, ListedFlags, WorkaroundFlags, changes_to_try, keeps_apart

WORKAROUND_FLAGS = WorkaroundFlags(
    (ListedFlags(("--level=2",)), ListedFlags(("--target=b",), "--target=a"), ListedFlags(("--on",))), ("--target",)
)


def tried(*flags, workaround_flags=WORKAROUND_FLAGS):
    return list(map(str, changes_to_try(workaround_flags, [flags])))


def test_each_own_flag_is_left_out_and_each_listed_flag_replaces_its_namesake():
    assert tried("--target=a", "-level=3", "--on") == [
        "leave out -level=3",
        "leave out --on",
        "use --level=2 in place of -level=3",
        "use --target=b in place of --target=a",
    ]
    assert tried("-target=c") == ["add --level=2", "add --on"]


def test_a_flag_is_not_parted_from_its_value():
    assert tried("--level", "3", "--x", "@more") == ["leave out --x", "add --on"]


def test_two_ways_to_compile_that_a_repro_compares_do_not_become_one():
    calls = [("--target=a",), ("--target=a", "--fast")]
    assert not keeps_apart(FlagChange(drop=("--fast",)), calls)
    assert keeps_apart(FlagChange(add=("--on",)), calls)


def test_a_gpus_bug_is_not_avoided_by_compiling_for_something_else_or_less_far():
    iree = load_config(bundled("matrix.yaml")).families["iree"].workaround_flags
    flags = ["--iree-hal-target-device=hip", "--iree-hip-target=gfx942", "--compile-to=hal", "--iree-input-type=torch"]
    changes = changes_to_try(iree, [flags])
    assert changes and not any(change.drop or "cpu" in str(change) or "vmvx" in str(change) for change in changes)
