import json

import pytest

from harness.config.matrix import bundled, load_config
from harness.workflows.triage.suspects import by_suspicion
from tests.support.project import pairs
from tests.support.records import record
from tests.support.wheels import CLEAN, make_history, make_wheel


def raised_in(*files):
    frames = "".join(f'  File "<env>/lib/site-packages/{file}", line 1, in f\n    f()\n' for file in files)
    return {"stderr": f'Traceback (most recent call last):\n  File "bug.py", line 1, in <module>\n{frames}Error: no\n'}


@pytest.mark.parametrize(
    ("evidence", "first"),
    [
        (raised_in("pandas/core/frame.py", "sklearn/base.py"), ["scikit-learn", "pandas"]),
        (raised_in("numpy/testing/utils.py"), ["pandas", "numpy"]),  # the repro's own check
        ({"python_stack": 'Thread 1\n  File "sklearn/svm.py", line 3 in fit'}, ["scikit-learn", "pandas"]),
        ({"stack": "#0 add (_umath.so)", "libraries": ("numpy/core/_umath.so",)}, ["numpy", "pandas"]),
    ],
)
def test_the_package_is_the_one_in_whose_code_the_failure_arises(evidence, first):
    config = load_config(bundled("matrix.yaml"))
    families = [config.family_of(name) for name in ("pandas", "numpy", "scikit-learn")]
    ranked = by_suspicion(families, record("1", "error", **evidence), config, None)
    assert [family.name for family in ranked[:2]] == first


def test_a_package_that_explains_nothing_gives_way_to_the_next(quick):
    """It is kit that raises, at what zoo 2.0 hands it."""
    make_wheel(quick.wheels, "1.0", "import zoo\nassert zoo.VERSION == '1.0'", name="kit")
    make_history(quick.wheels, [CLEAN, CLEAN], name="zoo")
    quick.write("bug.py", "import kit, zoo\nkit.run()\n")
    done = quick.triage("bug.py")
    found = json.loads(done.stdout)
    assert "No build of kit is good" in done.stderr
    assert (pairs(found)[0], found["pin"][0]) == (("1.0", "2.0"), "zoo==1.0")


def test_after_many_builds_with_none_good_the_other_packages_are_only_named(quick, monkeypatch):
    monkeypatch.setattr("harness.workflows.triage.window.MOST_BEFORE_ANOTHER_PACKAGE", 1)
    make_wheel(quick.wheels, "1.0", "import zoo\nassert zoo.VERSION == '1.0'", name="kit")
    make_history(quick.wheels, [CLEAN, CLEAN], name="zoo")
    quick.write("bug.py", "import kit, zoo\nkit.run()\n")
    assert "the search did not go on to zoo" in quick.triage("bug.py", status=1).stderr
