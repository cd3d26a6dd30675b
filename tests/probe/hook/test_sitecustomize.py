import os
from pathlib import Path

import pytest

from tests.support.probing import probe

DEBIANS_PYTHON = "/usr/bin/python3"


@pytest.mark.skipif(not os.path.exists(DEBIANS_PYTHON), reason="needs the system's Python")
def test_the_systems_python_keeps_its_own_sitecustomize(project):
    code = "import atexit, os, sitecustomize as own; print(own.__file__, flush=True); atexit.register(os.abort)"
    record = probe(project, code, "--python", DEBIANS_PYTHON, "--stacks", "never", status=1)
    assert (record["outcome"], record["phase"]) == ("fatal", "exit")
    if list(Path("/usr/lib").glob("python3*/sitecustomize.py")):
        assert record["stdout"].startswith("/usr/lib/python3")
