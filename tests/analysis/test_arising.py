import pytest

from harness.analysis.arising import by_suspicion
from harness.config.matrix import bundled, load_config
from tests.support.records import record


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
