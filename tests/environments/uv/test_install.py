import random

from tests.support.project import outcomes
from tests.support.wheels import CLEAN, make_history, make_wheel


def test_a_big_wheel_that_several_new_environments_need_is_downloaded_once(project, index):
    make_wheel(project.wheels, "1.0", name="big", files={"big/blob": random.Random(0).randbytes(26_000_000)})
    make_history(project.wheels, [CLEAN] * 4, requires=["big"])
    project.use(index)
    project.matrix()
    project.run("cache", "--prune", "0")
    index.requests.clear()
    assert outcomes(project.matrix("--repeat", "2")) == ["clean"] * 4
    assert sum("/big-1.0" in path for path in index.requests) == 1
