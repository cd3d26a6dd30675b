from harness.analysis.known.index import BugIndex
from harness.model.repros import Expectation, Repro
from tests.support import bugs
from tests.support.bugs import EXIT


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
