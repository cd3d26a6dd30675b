from tests.support.findings import advice_for, finding, finding_of
from tests.support.records import record


def fixes(*records, history=(), held=()):
    found = finding_of(*records, history=history, held=held)
    advice = advice_for(found)
    return [build.version for build in found.fixed_in], advice and advice.requirements


def test_a_plain_fix_is_claimed_with_the_whole_environment_that_ran():
    runs = [record("2", "clean", f"3.{n}.0", installed={"toy": "2", "a": "1", "b": str(n)}) for n in (9, 10)]
    pins = ["toy==2", "a==1", 'b==10; python_version == "3.10"', 'b==9; python_version == "3.9"']
    assert fixes(record("1", "fatal", "3.9.0"), record("1", "fatal", "3.10.0"), *runs) == (["2"], pins)


def test_a_pass_counts_only_for_the_runs_behind_it():
    rare = record("1", "fatal", counts={"fatal": 1, "clean": 9})
    assert fixes(rare, record("2", "clean")) == ([], None)
    assert fixes(rare, record("2", "clean", counts={"clean": 30})) == (["2"], ["toy==2"])
    assert fixes(record("1", "fatal", "3.11.2"), record("2", "clean", "3.11.7")) == ([], None)


def test_a_bug_is_not_fixed_while_one_of_its_repros_or_pythons_shows_it():
    assert fixes(record("1", "fatal"), record("1", "fatal", repro="other"), record("2", "clean"))[0] == []
    newer_python = [record(version, "fatal", "3.13.0") for version in "13"]
    assert fixes(record("1", "fatal"), record("2", "clean"), *newer_python)[0] == []


def test_neither_an_earlier_release_nor_another_package_nor_a_refusal_is_the_fix():
    backport, earlier = record("1.2.9", "fatal", released="2024-05"), record("1.3.0", "clean", released="2024-03")
    assert fixes(backport, earlier)[0] == []
    assert fixes(record("1", "fatal"), record("2", "clean"), held=[record("1", "clean", held=True)])[0] == []
    assert fixes(record("1", "fatal"), record("2", "error", refusal=True)) == ([], None)
    assert fixes(record("1", "fatal"), record("2", "error", diagnostic=True)) == (["2"], None)


def test_a_window_knows_the_clean_build_on_each_side_and_which_is_its_fix():
    first, second = finding(". H H.H .").windows
    assert [standing.build.version for standing in first.standings] == ["3", "4", "5"]
    assert (first.before.standing.build.version, first.before.gap, first.fix.version) == ("1", 1, "6")
    assert (second.after.standing.build.version, second.after.gap, second.fix) == ("9", 1, None)
