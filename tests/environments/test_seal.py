import pytest

from tests.support.caches import READER, SHARED, installed
from tests.support.project import outcomes
from tests.support.wheels import ABORT, CLEAN, make_history, make_wheel


@pytest.mark.parametrize(
    "mischief", ["open(data, 'r+').write('evil')", "os.remove(data)", "open(data[:-8] + 'helper.py', 'a').write('1/0')"]
)
def test_a_repro_that_writes_into_its_environment_corrupts_no_other_cell(project, mischief):
    make_history(project.wheels, [CLEAN] * 3, files=SHARED)
    project.write("bug.py", READER + "import time; time.sleep(0.1)\n" + READER)
    project.write("a_writer.py", f"{READER}import os\ndata = toy.__path__[0] + '/data.txt'\n{mischief}\n")
    assert outcomes(project.matrix("--repro", "a_writer.py", "--repro", "bug.py", "--jobs", "3")) == ["clean"] * 6
    make_wheel(project.wheels, "4.0", files=SHARED)
    assert outcomes(project.matrix("--fresh")) == ["clean"] * 4


@pytest.mark.parametrize("damage", ["overwrite", "delete", "add", "bytecode", "interpreter"])
def test_a_damaged_environment_is_rebuilt(project, damage):
    make_wheel(project.wheels, "1.0", files=SHARED)
    project.write("bug.py", READER)
    project.matrix()
    (helper,) = installed(project, "helper.py")
    if damage == "overwrite":
        helper.write_text("VALUE=1/0\n")
    elif damage == "delete":
        helper.unlink()
    elif damage == "add":
        (helper.parents[1] / "sitecustomize.py").write_text("import os; os.abort()")
    elif damage == "bytecode":
        (compiled,) = installed(project, "__pycache__/helper*")
        compiled.write_bytes(compiled.read_bytes()[:20])
    else:
        (helper.parents[4] / "bin/python").unlink()
    for _ in range(2):
        assert outcomes(project.matrix("--fresh")) == ["clean"]
    assert installed(project, "helper.py")[0].read_text() == "VALUE = 1\n"


def test_a_wheel_whose_own_record_is_wrong_still_runs(project):
    make_wheel(project.wheels, "1.0", ABORT, lie=True)
    assert outcomes(project.matrix()) == ["fatal"]
