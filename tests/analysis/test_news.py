import pytest

from harness.analysis.news import News, news_of_repros, news_of_tests, unchecked_tests
from harness.judge import known_judge
from harness.model.repros import Repro
from tests.support.records import changed, record
from tests.support.suites import history


def kinds(news):
    return [kind for kind, found in vars(news).items() if found]


def news_of(rows, **how):
    """The last ending of each row is tonight's."""
    builds = len(next(iter(rows.values())))
    records = history({"t.py::always": "p" * builds, **rows})
    tonight = [each for each in records if each.version == f"{builds}.0"]
    return kinds(news_of_tests([each for each in records if each not in tonight], tonight, **how))


@pytest.mark.parametrize(
    ("kind", "cases"),
    [
        (["new"], ["pf", "fpf", "fg", "-f", "sf", "p?f", "pm", "~c"]),
        (["known"], ["ff", "pff", "fsf", "f?f", "px"]),
        (["fixed"], ["fp", "mp"]),
        (["flaky"], ["p~", "~f"]),
        (["stopped"], ["ps", "p-"]),
        ([], ["pp", "fpp", "~p", "pss", "p?", "mm"]),
    ],
)
def test_what_is_news_of_a_test(kind, cases):
    assert {endings: news_of({"t.py::a": endings}) for endings in cases} == dict.fromkeys(cases, kind)


def test_with_no_baseline_a_flaky_failure_counts():
    assert news_of({"t.py::a": "~"}, sets_flaky_apart=False) == ["new"]


def test_a_failure_whose_id_holds_the_version_is_not_new_each_night():
    assert "new" not in news_of({"t.py::a[1.0]": "f-", "t.py::a[2.0]": "-f"})
    assert "new" in news_of({"t.py::a[1.0]": "p-", "t.py::a[2.0]": "-f"})


def test_a_file_that_cannot_be_collected_is_new_once():
    assert news_of({"u.py::a": "p-", "u.py": "-f"}) == ["new"]
    assert news_of({"u.py::a": "p--", "u.py": "-ff"}) == ["known"]


def test_what_could_not_run_is_named():
    records = history({"t.py::a": "ps", "t.py::b": "ms"})
    assert list(unchecked_tests(records, News())) == ["t.py::b", "toy 2.0 on Python 3.11.7"]


def test_a_baseline_of_another_python_excuses_nothing():
    old, new = history({"t.py::a": "ff"})
    assert kinds(news_of_tests([changed(old, python="3.13.0")], [new])) == ["new"]


@pytest.mark.parametrize(
    ("before", "now", "surprises", "kind"),
    [
        ({"1.0": "clean"}, "fatal", True, ["new"]),
        ({"1.0": "clean"}, "fatal", False, []),
        ({}, "fatal", True, ["new"]),
        ({"1.0": "hang"}, "fatal", True, ["new"]),
        ({"1.0": "clean", "2.0": "fatal", "4.0": "clean"}, "fatal", True, ["known"]),
        ({"2.0": "fatal", "3.0": "clean"}, "fatal", True, ["new"]),
        ({"1.0": "fatal", "2.0": "inconclusive"}, "clean", True, ["fixed"]),
    ],
)
def test_what_is_news_of_a_repro(before, now, surprises, kind):
    baseline = [record(version, outcome) for version, outcome in before.items()]
    checked = [(record("3.0", now), known_judge(Repro("bug", "bug.py", "", "")))]
    assert kinds(news_of_repros(baseline, checked, lambda _: surprises)) == kind
