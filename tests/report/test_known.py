import pytest

from harness.model.builds import Build
from harness.model.repros import Expectation, Repro
from harness.report.known import Index
from harness.report.overview import Overview
from tests.report import bugs
from tests.report.bugs import CHECK, EXIT, EXITING, FLIP, ILLEGAL, INTERPRETER, LEND, VIEW, stack
from tests.support.records import record, stored


@pytest.fixture(scope="module")
def overview(tmp_path_factory):
    return Overview(bugs.measure(tmp_path_factory.mktemp("results")))


@pytest.fixture(scope="module")
def index(overview):
    return Index.of(overview)


def strong(matches):
    return [match.title for match in matches if match.strong]


def toys(*versions):
    return [Build("toy", version) for version in versions]


def test_a_text_finds_its_bug(index):
    assert {query: strong(index.search(query)) for query in bugs.STRONG} == bugs.STRONG


def test_a_likeness_is_weak_and_an_unrelated_error_is_nothing(index):
    for query, title in bugs.WEAK.items():
        assert (index.search(query)[0].title, strong(index.search(query))) == (title, []), query
    assert [query for query in bugs.UNRELATED if index.search(query)] == []


def test_a_failure_is_known_by_two_kinds_of_evidence(index):
    hang = record("2.0", "hang", phase="exit", signature="deadlock", stack=stack(EXITING))
    assert strong(index.recognise(hang)) == []
    (match,) = index.recognise(hang, bad=toys("4.0"), good=toys("1.0", "5.0"))
    assert (match.title, match.strong, match.evidence) == (EXIT, True, ("frames", "window"))
    assert strong(index.recognise(hang, LEND)) == [EXIT]
    wrong = record("6.0", "error", signature="AssertionError")
    assert strong(index.recognise(wrong, CHECK.format("flip"), good=toys("5.0"))) == [FLIP]


def test_outcome_window_and_boilerplate_make_no_known_bug(index):
    window = {"bad": toys("4.0"), "good": toys("1.0", "5.0")}
    assert index.recognise(record("2.0", "hang", phase="exit", signature="deadlock"), "import other", **window) == []
    wrong = record("6.0", "error", signature="AssertionError")
    assert index.recognise(wrong, CHECK.format("roll"), good=toys("5.0")) == []
    elsewhere = record("2.0", "hang", phase="exit", signature="deadlock", stack=stack(["a", "b", "c", *INTERPRETER]))
    assert [match.doubt for match in index.recognise(elsewhere, LEND, **window)] == ["that bug has other frames"]


def test_another_operation_window_or_symptom_is_a_doubt(index):
    def ask(version, operation="view", outcome="error", **window):
        failure = record(version, outcome, signature=ILLEGAL.format(operation))
        return index.recognise(failure, f"%5 = toy.aten.{operation} %4", **window)

    assert strong(ask("2.0", good=toys("4.0"))) == [VIEW]
    assert strong(ask("2.0", "cumsum", good=toys("4.0"))) == []
    assert ask("5.0")[0].doubt == "toy 5.0 does not have that bug"
    assert ask("2.0", good=toys("1.0"))[0].doubt == "toy 1.0 has that bug, and passes this"
    assert ask("2.0", outcome="fatal")[0].doubt == "that bug has not been seen as fatal"


def test_the_corpus_says_which_bugs_are_known_measured_or_not(overview):
    expected = Expectation(("toy",), ("fatal",), match="scatter index out of range")
    index = Index.of(overview, [bugs.REPROS[0], Repro("new", "new.py", "", "", expectations=(expected,))])
    assert [entry.title for entry in index.entries] == [EXIT, "new"]
    assert strong(index.search("scatter index out of range")) == ["new"]


def test_a_message_that_several_bugs_give_is_evidence_of_none(tmp_path):
    said = "comparison of tensors stopped at the first element"
    repros = [Repro(name, f"{name}.py", CHECK.format(name), "") for name in ("flip", "roll")]
    runs = {"1": {"outcome": "clean"}, "2": {"outcome": "error", "signature": said}}
    records = [record(version, repro=repro.name, **fields) for repro in repros for version, fields in runs.items()]
    index = Index.of(Overview(stored(tmp_path, records, repros)))
    assert index.recognise(records[1], CHECK.format("sort"), good=toys("1")) == []
    assert strong(index.recognise(records[1], CHECK.format("roll"), good=toys("1"))) == ["roll"]
