from harness.analysis.known.bugs import printed_by
from harness.analysis.known.index import BugIndex
from harness.model.repros import Expectation, Repro
from tests.support import bugs
from tests.support.bugs import EXIT
from tests.support.queries import failing_runs, grade, grades, labelled, without


def strong(matches):
    return [match.title for match in matches if match.strong]


def test_a_text_finds_its_bug(index):
    assert {query: strong(index.search(query)) for query in bugs.STRONG} == bugs.STRONG


def test_a_likeness_is_weak_and_an_unrelated_error_is_nothing(index):
    for query, title in bugs.WEAK.items():
        assert (index.search(query)[0].title, strong(index.search(query))) == (title, []), query
    assert [query for query in bugs.UNRELATED if index.search(query)] == []


def test_the_corpus_says_which_bugs_are_known_measured_or_not(overview):
    expected = Expectation(("toy",), ("fatal",), match="scatter index out of range")
    index = BugIndex.of(overview, [bugs.REPROS[0], Repro("new", "new.py", "", "", expectations=(expected,))])
    assert [bug.title for bug in index.bugs] == [EXIT, "new"]
    assert strong(index.search("scatter index out of range")) == ["new"]


def test_every_failing_run_finds_its_own_bug_first_also_when_left_out(committed):
    overview, index = committed
    runs = failing_runs(overview)
    assert len(runs) > 100
    for run in runs:
        name, text, own = f"{run.repro} on {run.build}", printed_by(run), {overview.title(run)}
        assert grade(index.search(text), own).startswith("first"), name
        if others := without(run, overview, index):
            # A busy run is stopped anywhere, perhaps in frames that every pass has. Those tell no bug.
            allowed = ("first", "listed lower") if run.evidence.proof == "budget" else "first"
            assert grade(others.search(text), own).startswith(allowed), name


def test_peoples_words_find_their_bug_first_and_no_other_strongly(committed):
    found = grades(*committed, "tuning")
    assert {query: result for query, result in found.items() if not result.startswith(("first", "rightly"))} == {}


def test_extra_words_never_remove_a_match(committed):
    _, index = committed
    before = "Hello! Since Tuesday our nightly job fails, and my colleague from Lisbon asked me to report this: "
    for query in labelled("tuning"):
        short, long = index.search(query), index.search(f"{before}{query}. Laptop, Ubuntu 22.04, thanks a lot.")
        assert {match.title for match in short} <= {match.title for match in long}, query
        assert set(strong(short)) <= set(strong(long)), query


def test_a_plain_symptom_lists_the_bugs_that_have_it(committed):
    _, index = committed
    for query, symptom in {"it is stuck": "hang", "bad output": "wrong", "eats all my RAM": "large"}.items():
        matches = index.search(query)
        assert {match.title for match in matches} == {bug.title for bug in index.bugs if symptom in bug.symptoms}
        assert matches and not strong(matches)
