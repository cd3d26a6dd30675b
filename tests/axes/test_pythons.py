import pytest

from harness.axes.pythons import what_else_differs, with_gaps
from harness.model.builds import Wheel
from tests.support.channels import Channel
from tests.support.project import PYTHON
from tests.support.wheels import make_wheel


@pytest.fixture
def words(project):
    channel = Channel(project)
    for patch in (90, 92):
        channel.add_python(patch)
    make_wheel(project.wheels, "1.0")
    return ["bisect", "--repro=bug.py", "--package=python", "--with=toy", *project.sources]


def test_each_end_runs_on_its_own_release_with_the_same_packages(project, words):
    answer = project.json(*words, f"--good={PYTHON}.90", f"--bad={PYTHON}.92", status=1)
    assert "The bad end is not bad" in answer["answer"]
    ran = {(probe["python"], probe["python_from"], probe["installed"]["toy"]) for probe in answer["probes"]}
    assert ran == {(f"{PYTHON}.90", "conda-forge", "1.0"), (f"{PYTHON}.92", "conda-forge", "1.0")}


@pytest.mark.parametrize(
    ("bad", "cause"), [(".91", "is not on this machine"), (".92t", "free-threaded"), ("x", "not a release")]
)
def test_a_bound_that_cannot_be_had_is_refused(project, words, bad, cause):
    assert cause in project.run(*words, f"--good={PYTHON}.90", f"--bad={PYTHON}{bad}", status=2).stderr


def test_a_release_that_its_maker_lacks_still_has_a_place():
    assert with_gaps(["3.12.8", "3.13.1", "3.13.3"]) == ["3.12.8", "3.13.0", "3.13.1", "3.13.2", "3.13.3"]


def test_one_release_with_a_wheel_for_each_python_is_not_called_the_same():
    def wheel(name, version, tag):
        return Wheel(name, version, f"{name}-{version}-{tag}.whl", "")

    pure = wheel("pure", "1", "py3-none-any")
    before = [pure, wheel("native", "1", "cp311-cp311-linux"), wheel("old", "1", "cp311-cp311-linux")]
    after = [pure, wheel("native", "1", "cp312-abi3-linux"), wheel("old", "2", "cp312-cp312-linux")]
    assert [line.partition(": ")[2] for line in what_else_differs(before, after)] == ["old 1 vs 2.", "native 1."]
    assert what_else_differs([pure], [pure]) == ["Every package is the same on both."]
