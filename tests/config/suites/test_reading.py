from pathlib import Path

import pytest

from harness.config.suites.reading import load_suite
from harness.model.errors import BadInput
from harness.model.settings import Staging

RUN = "// RUN: toy-opt %s\n"


@pytest.fixture
def load(project, monkeypatch):
    monkeypatch.chdir(project.folder)

    def load(path, files):
        for name, text in files.items():
            project.write(name, text)
        return load_suite(Path(path), Staging())

    return load


def test_pytests_suite_takes_its_settings_conftests_imports_and_headers(load):
    files = {
        "app/pyproject.toml": "[tool.pytest.ini_options]\n",
        "app/conftest.py": "import numpy",
        "app/helpers.py": "",
        "app/tests/unit/test_a.py": "# /// script\n# dependencies = ['attrs']\n# ///\nimport helpers, toy",
        "app/tests/unit/data.bin": "",
    }
    suite = load("app/tests/unit", files | {"app/unused.py": "", "app/tests/other/test_b.py": ""})
    assert (suite.root, suite.name, suite.has_pytest) == ("app", "tests/unit", True)
    assert {f"app/{name}" for name in suite.repro.texts} == files.keys()
    assert (suite.repro.imports, suite.repro.requirements) == (("numpy", "toy"), ("attrs",))
    assert load("app/tests/unit", {"app/helpers.py": "0"}).repro.digest != suite.repro.digest


def test_lits_suite_follows_its_config_and_each_files_conditions(load):
    config = "config.suffixes = ['.mlir']\nconfig.excludes = ['old']\nconfig.available_features.add('cpu')\n"
    config += "config.substitutions.append(('%opt', 'toy-opt -x'))\nconfig.substitutions.append(('%gone', find()))"
    files = {
        "lit.cfg.py": config,
        "plain.mlir": "// RUN: %opt %s\n// REQUIRES: cpu, !gpu",
        "expected.mlir": RUN + "// XFAIL: *",
        "gpu.mlir": RUN + "// REQUIRES: cpu, \\\n// REQUIRES: gpu",
        "not_here.mlir": RUN + "// UNSUPPORTED: gpu || cpu",
        "computed.mlir": "// RUN: %gone %s",
        "empty.mlir": "",
        "other.ll": RUN,
        "old/a.mlir": RUN,
        "off/lit.local.cfg": "config.unsupported = True",
        "off/a.mlir": RUN,
    }
    suite = load("t", {f"t/{name}": text for name, text in files.items()})
    assert list(suite.lit) == ["t/expected.mlir", "t/plain.mlir"] and suite.xfails == {"t/expected.mlir"}
    assert suite.lit["t/plain.mlir"].words() == ["toy-opt", "-x", "plain.mlir"] and not suite.has_pytest
    reasons = {
        "computed": "%gone",
        "empty": "no RUN line",
        "gpu": "REQUIRES: gpu",
        "not_here": "UNSUPPORTED",
        "off/a": "local",
    }
    assert list(suite.not_run) == [f"t/{name}.mlir" for name in reasons]
    assert all(why in suite.not_run[f"t/{name}.mlir"] for name, why in reasons.items())


def test_a_folder_may_have_both_kinds(load):
    suite = load("t", {"t/test_a.py": "", "t/test_b.py": "# RUN: %python %s", "t/Inputs/c.mlir": RUN, "t/d.mlir": ""})
    assert list(suite.lit) == ["t/test_b.py"] and not suite.not_run and "--ignore=t/test_b.py" in suite.repro.command


@pytest.mark.parametrize(("path", "message"), [("no", "no file or folder"), ("t", "no tests"), ("a.py::b", "--repro")])
def test_what_is_no_suite_is_refused(load, path, message):
    with pytest.raises(BadInput, match=message):
        load(path, {"t/notes.txt": ""})
