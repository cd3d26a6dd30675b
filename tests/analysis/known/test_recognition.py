from harness.analysis.known.index import BugIndex
from harness.analysis.known.recognition import matches_of, recognise
from harness.analysis.overview import Overview
from harness.model.bisections import Change
from harness.model.builds import Build
from harness.model.repros import Repro
from tests.support.bugs import CHECK, EXIT, EXITING, FLIP, ILLEGAL, INTERPRETER, LEND, REPROS, VIEW, stack
from tests.support.records import record, stored


def strong(matches):
    return [match.title for match in matches if match.strong]


def toys(*versions):
    return [Build("toy", version) for version in versions]


def test_frames_tell_a_bug_and_a_scripts_words_do_so_only_with_the_window(index):
    hang = record("2.0", "hang", phase="exit", signature="deadlock", stack=stack(EXITING))
    (match,) = matches_of(index, hang, bad=toys("4.0"), good=toys("1.0", "5.0"))
    assert (match.title, match.strong, match.evidence) == (EXIT, True, ("frames", "window"))
    wrong = record("6.0", "error", signature="assert [1] == [2]")
    assert strong(matches_of(index, wrong, CHECK.format("flip"))) == []
    assert strong(matches_of(index, wrong, CHECK.format("flip"), good=toys("5.0"))) == [FLIP]


def test_outcome_window_and_boilerplate_make_no_known_bug(index):
    window = {"bad": toys("4.0"), "good": toys("1.0", "5.0")}
    assert matches_of(index, record("2.0", "hang", phase="exit", signature="deadlock"), "import other", **window) == []
    wrong = record("6.0", "error", signature="assert [1] == [2]")
    assert strong(matches_of(index, wrong, CHECK.format("roll"), good=toys("5.0"))) == []
    elsewhere = record("2.0", "hang", phase="exit", signature="deadlock", stack=stack(["a", "b", "c", *INTERPRETER]))
    assert [match.doubt for match in matches_of(index, elsewhere, LEND, **window)] == ["that bug has other frames"]


def test_another_operation_window_or_symptom_is_a_doubt(index):
    def ask(version, operation="view", outcome="error", **window):
        failure = record(version, outcome, signature=ILLEGAL.format(operation))
        return matches_of(index, failure, f"%5 = toy.aten.{operation} %4", **window)

    assert strong(ask("2.0", good=toys("4.0"))) == [VIEW]
    assert strong(ask("2.0", "cumsum", good=toys("4.0"))) == []
    assert ask("5.0")[0].doubt == "toy 5.0 does not have that bug"
    assert ask("2.0", good=toys("1.0"))[0].doubt == "toy 1.0 has that bug, and passes this"
    assert ask("2.0", outcome="fatal")[0].doubt == "that bug has another symptom"


def test_a_message_that_several_bugs_give_is_evidence_of_none(tmp_path):
    said = "comparison of tensors stopped at the first element"
    repros = [Repro(name, f"{name}.py", CHECK.format(name), "") for name in ("flip", "roll")]
    runs = {"1": {"outcome": "clean"}, "2": {"outcome": "error", "signature": said}}
    records = [record(version, repro=repro.name, **fields) for repro in repros for version, fields in runs.items()]
    index = BugIndex.of(Overview(stored(tmp_path, records, repros)))
    assert matches_of(index, records[1], CHECK.format("sort"), good=toys("1")) == []


def test_a_recognised_bug_brings_its_links_and_workarounds(overview):
    hang = record("2.0", "hang", phase="exit", signature="deadlock", stack=stack(EXITING))
    (found,) = recognise(overview, REPROS, hang, "", [Change("1.0", "2.0", good_package="toy", bad_package="toy")])
    assert (found.match.title, found.match.strong, found.links) == (EXIT, True, REPROS[0].links)
    assert [workaround.summary for workaround in found.workarounds] == ["Collect first"]
