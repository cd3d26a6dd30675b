import subprocess
import sys

from uv import find_uv_bin

from tests.support.project import outcomes, pairs
from tests.support.wheels import ABORT, CLEAN, make_history, make_wheel

FAMILIES = """families:
  toy: {packages: toy, modules: toy, in-step: engine}
  engine: {packages: engine, modules: engine, offers: engine-run}
"""


def test_an_import_is_installed_only_through_the_map_or_like(project):
    make_wheel(project.wheels, "1.0")
    make_history(project.wheels, [CLEAN, CLEAN], name="helper")
    make_wheel(project.wheels, "1.0", name="unused")
    project.write("bug.py", "import toy, helper\n")
    (cell,) = project.matrix(status=1)
    assert (cell["installed"], "--with" in cell["reason"]) == ({"toy": "1.0"}, True)
    uv, venv = [find_uv_bin(), "--no-cache", "--quiet"], project.folder / "venv"
    subprocess.run([*uv, "venv", "--python", sys.executable, venv], check=True)
    subprocess.run(
        [*uv, "pip", "install", "-p", venv, *project.sources, "helper==1.0", "unused"], check=True, env=project.env
    )
    assert project.matrix("--like", "venv")[0]["installed"] == {"toy": "1.0", "helper": "1.0"}
    project.write("matrix.yaml", "imports: {helper: helper}\n")
    assert project.matrix()[0]["installed"] == {"toy": "1.0", "helper": "2.0"}


def test_a_partner_goes_in_step_even_when_all_else_is_held_equal(project):
    for version, body in {"1.0.0": CLEAN, "1.1.0": CLEAN, "1.1.1": CLEAN, "1.2.0": ABORT}.items():
        make_wheel(project.wheels, version, body, requires=[f"dep<={version}"])
        make_wheel(project.wheels, version, name="dep")
    for version in ("1.1.0", "1.2.0", "1.3.0"):
        make_wheel(project.wheels, version, name="engine")
    project.write("matrix.yaml", FAMILIES)
    project.write("bug.py", "import engine, toy\nassert engine.VERSION[:3] == toy.VERSION[:3]\ntoy.run()\n")
    assert outcomes(project.matrix()) == ["unavailable", "clean", "clean", "fatal"]
    assert pairs(project.bisect("--good", "1.1.0", "--bad", "1.2.0")) == [("1.1.1", "1.2.0")]


def test_a_selector_names_extras(project):
    make_wheel(project.wheels, "1.0", requires=["friend; extra == 'cpu'"])
    make_wheel(project.wheels, "1.0", name="friend")
    assert project.matrix(build="toy[cpu]==1.0")[0]["installed"] == {"toy": "1.0", "friend": "1.0"}
