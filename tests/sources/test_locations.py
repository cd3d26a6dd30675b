import pytest

from tests.support.project import outcomes
from tests.support.server import Index
from tests.support.wheels import CLEAN, make_history, make_wheel


@pytest.mark.parametrize(
    "setting", ["UV_DEFAULT_INDEX", "PIP_INDEX_URL", "named", "uv.toml", "pip.conf", "PIP_FIND_LINKS"]
)
def test_a_private_index_works_and_its_credentials_stay_secret(project, index, setting):
    make_history(project.wheels, ["import os; exit(str(os.environ))", CLEAN], requires=["dep"])
    make_wheel(project.wheels, "1.0", name="dep")
    index.login = "me:hunter2"
    private = index.url.replace("//", "//me:hunter2@")
    del project.env["UV_DEFAULT_INDEX"]
    if setting == "named":
        project.env |= {"UV_DEFAULT_INDEX": f"my-own={index.url}/simple"}
        project.env |= {"UV_INDEX_MY_OWN_USERNAME": "me", "UV_INDEX_MY_OWN_PASSWORD": "hunter2"}
    elif setting == "uv.toml":
        del project.env["UV_NO_CONFIG"]
        project.write("uv.toml", f'[[index]]\nurl = "{private}/simple"\ndefault = true\n')
    elif setting == "pip.conf":
        project.env["PIP_CONFIG_FILE"] = str(project.write("pip.conf", f"[global]\nindex_url = {private}/simple\n"))
    elif setting == "PIP_FIND_LINKS":
        project.env |= {setting: f"{private}/page", "PIP_NO_INDEX": "1"}
    else:
        project.env[setting] = f"{private}/simple"
    shown = [project.run(*project.matrix_words("--json", build="toy==1.0"))]
    assert '"outcome": "error"' in shown[0].stdout
    index.faults["file"] = 403
    shown.append(project.run(*project.matrix_words(), status=1))
    assert "inconclusive" in project.stored_text()
    assert "127.0.0.1" not in project.stored_text()
    cached = [path.read_text() for path in project.folder.glob("cache/l*/*.json")]
    assert "hunter2" not in "".join([project.stored_text(), *cached, *(run.stdout + run.stderr for run in shown)])


@pytest.mark.parametrize(("setting", "versions"), [("UV_INDEX", ["2.0"]), ("PIP_EXTRA_INDEX_URL", ["1.0", "2.0"])])
def test_an_extra_index_hides_the_default_one_for_uv_and_adds_to_it_for_pip(project, index, setting, versions):
    make_wheel(project.wheels, "1.0")
    make_wheel(project.wheels, "1.0", name="dep")
    extra = Index(make_wheel(project.folder / "extra", "2.0", requires=["dep"]).parent)
    project.env[setting] = f"{extra.url}/simple"
    if setting.startswith("PIP"):
        project.env["PIP_INDEX_URL"] = project.env.pop("UV_DEFAULT_INDEX")
    cells = project.matrix()
    extra.stop()
    assert [cell["version"] for cell in cells] == versions
    assert cells[-1]["installed"] == {"toy": "2.0", "dep": "1.0"}


def test_an_index_may_say_that_it_lacks_a_package_with_another_status(project, index):
    make_wheel(project.wheels, "1.0", requires=["dep"])
    make_wheel(project.wheels, "1.0", name="dep")
    picky = Index(project.wheels)
    picky.faults["listing"] = 403
    del project.env["UV_NO_CONFIG"]
    project.write("uv.toml", f'[[index]]\nurl = "{picky.url}/simple"\nignore-error-codes = [403]\n')
    assert outcomes(project.matrix()) == ["clean"]
    picky.stop()
