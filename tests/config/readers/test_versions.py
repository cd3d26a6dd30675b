import pytest

from tests.support.issues import IR, fence, read

SCRIPT = fence("import numpy as np\nimport pandas as pd\npd.Series(np.ones(1)).sum()", "python")
COMPILE = [fence(IR, "mlir"), fence("iree-compile a.mlir")]


@pytest.mark.parametrize(
    ("words", "bad", "good"),
    [
        ("pandas 2.1.0", "2.1.0", ""),
        ("It works in pandas 2.0.3 but fails in 2.1.0.", "2.1.0", "2.0.3"),
        ("pandas: fails on 2.1.0, works on 2.0.3", "2.1.0", "2.0.3"),
        ("After upgrading pandas from 2.0.3 to 2.1.0 this raises.", "2.1.0", "2.0.3"),
        ("This does not work with `pandas==2.1.0`. Downgrading to 2.0.3 helps.", "2.1.0", "2.0.3"),
        ("Since pandas v2.1.0 it is so. There was no error in 2.0.3.", "2.1.0", "2.0.3"),
        ("It fails with pandas 2.1.0 on Python 3.10.4 and 3.11.2, and works on Ubuntu 22.04.1.", "2.1.0", ""),
        ("A regression in pandas 2.1.\n\n### Versions\n\npandas : 2.1.4\nnumpy : 1.26.0", "2.1.4", ""),
        ("### pandas version\n\n2.1.0", "2.1.0", ""),
        ("### Python version\n\n3.11.2\n\n### pandas version\n\n2.1.0", "2.1.0", ""),
        (
            "<details>\n\nINSTALLED VERSIONS\n---\npandas_gbq : 0.1.0\npandas      : 2.1.0rc0\n</details>",
            "2.1.0rc0",
            "",
        ),
        (fence("$ pip install numpy==1.26.0 pandas==2.1.0"), "2.1.0", ""),
        (fence("$ pip show pandas\nName: pandas\nVersion: 2.1.0"), "2.1.0", ""),
        (fence(">>> pandas.__version__\n'2.1.0'"), "2.1.0", ""),
        (fence(">>> pd.__version__\n'2.1.0'"), "2.1.0", ""),
        ("| pandas | 2.1.0 |", "2.1.0", ""),
        ("It fails with pandas>=2.1, and is fixed in 2.2.0.", "", ""),
        ("pandas gives the wrong value 1.5.", "", ""),
    ],
)
def test_the_bad_and_the_good_version_are_read_as_people_write_them(words, bad, good):
    claim = read("# A bug in pandas", SCRIPT, words).claim
    assert (claim.package, claim.bad, claim.good) == ("pandas", bad, good)


@pytest.mark.parametrize(
    ("words", "bad"),
    [
        ("IREE compiler version 3.6.0rc20250718 @ af56a47, LLVM version 21.0.0git", "3.6.0rc20250718"),
        ("### Version information\n\n20240226.813", "20240226.813"),
        ("### Version information\n\ncandidate-20240226.813", "20240226.813"),
        ("### Version information\n\nUbuntu 22.04, af56a47", ""),
        (fence("iree-base-compiler   3.4.0\niree-base-runtime    3.4.0"), "3.4.0"),
    ],
)
def test_a_compilers_version(words, bad):
    assert read(*COMPILE, words).claim.bad == bad


@pytest.mark.parametrize(
    "words",
    [
        "Python 3.12.1",
        "python     : 3.12.1.final.0",
        "3.12.1 (main, Jan 1)",
        "/v/lib/python3.12/x",
        "### Python\n\n3.12",
    ],
)
def test_the_python(words):
    assert read(SCRIPT, words).claim.python == "3.12"


def test_the_subject_is_the_package_that_the_report_points_at():
    assert read(SCRIPT).claim.package == ""
    assert read("# np.ones is slow", SCRIPT).claim.package == "numpy"
    assert read(SCRIPT, repository="pandas").claim.package == "pandas"
    traceback = 'Traceback (most recent call last):\n  File "/v/site-packages/pandas/a.py", line 1\nKeyError: 1'
    assert read(SCRIPT, fence(traceback)).claim.package == "pandas"


def test_a_package_that_the_configuration_does_not_know_is_never_the_claims():
    claim = read("# evil crashes", fence("import numpy, evil\nevil.run()"), "pip install evil==1.2.3").claim
    assert (claim.package, claim.bad) == ("", "1.2.3")
