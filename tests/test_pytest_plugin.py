import sys
from xml.etree import ElementTree

from tests.support.project import PYTHON
from tests.support.wheels import SCRIPT


def test_pytest_collects_one_test_for_each_cell(corpus):
    corpus.write("repros/planted.py", SCRIPT.format(builds="toy>=2.0,<4"))
    words = ["-p", "harness.pytest_plugin", "repros/planted.py", "--junit-xml=out.xml", "-k", "not 4.0"]
    corpus.run(*words, f"--matrix={' '.join(corpus.sources)}", command=[sys.executable, "-m", "pytest"], status=1)
    cases = ElementTree.parse(corpus.folder / "out.xml").iter("testcase")
    failed = {case.get("name"): case.find("failure") is not None for case in cases}
    assert failed == {f"toy-1.0-py{PYTHON}": False, f"toy-2.0-py{PYTHON}": False, f"toy-3.0-py{PYTHON}": True}
