"""The commands in the README and docs/, typed as they stand, on tiny wheels that have the real packages' names."""

import os
import re
import shlex
import subprocess
import sys
from dataclasses import fields
from importlib import import_module
from runpy import run_path

import pytest
from uv import find_uv_bin

from harness.analysis.overview import Overview
from harness.cli.main import COMMANDS, Parser
from harness.config.matrix import json_schema
from harness.model.bisections import Change, Step
from harness.store.codec import RECORD_FIELDS
from harness.store.results import Results
from tests.support.project import PYTHON, ROOT, Project
from tests.support.wheels import ABORT, CLEAN, RAISE, make_wheel

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# What these need cannot be stood in for, so their options are only parsed.
ONLY_PARSED = ("--scheduler", "nightly", "--archive", "example.com", "~/wheels", "llvm-release", "--package python")
ONLY_PARSED += ("--source", "repro-matrix upstream", "trees/", "https://github.com", " --pass")
ONLY_PARSED += ("large/sequence.mlir",)
ONLY_PARSED += ("--suite",)  # it would install pytest
LEAK = "kept = b'x' * 10**8"
# An error serves as the bug wherever it can, since a crash has its native stack taken.
RELEASES = {
    "iree-base-compiler": {"3.2.0": CLEAN, "3.3.0": RAISE, "3.6.0": RAISE, "3.7.0": CLEAN, "3.11.0": CLEAN},
    "circt": {"1.105.0": CLEAN, "1.126.0": RAISE, "1.127.0": CLEAN},
    "msgspec": {"0.14.2": CLEAN, "0.15.0": ABORT, "0.15.1": CLEAN},
    "numpy": {"1.26.4": "print(3.0)", "2.0.0": RAISE, "2.0.1": "print('np.float64(3.0)')"},
    "iree-base-runtime": {"3.4.0": LEAK, "3.6.0": CLEAN, "3.10.0": CLEAN, "3.11.0": LEAK},
}
TOOLS = {"iree-base-compiler": ["iree-opt"]}
MATRIX = f"""
pythons: {PYTHON}
families:
  iree: {{packages: iree-base-compiler, offers: [mlir-bindings, iree-opt]}}
  iree-rt: {{packages: iree-base-runtime}}
  circt: {{packages: circt, offers: mlir-bindings}}
imports: {{numpy: numpy}}
profiles:
  default: {{builds: iree}}
  quick: {{builds: circt}}
bisect: {{repro: get_from_buffer, package: iree}}
"""
SCRIPT = """
from importlib.util import find_spec
for name in ("iree_base_compiler", "circt", "msgspec"):
    find_spec(name) and __import__(name).run()
"""
USES_NUMPY = "import numpy\nnumpy.run()\n"
USES_RUNTIME = "import iree_base_runtime\niree_base_runtime.run()\n"
FILES = {
    "matrix.yaml": MATRIX,
    "my_crash.py": SCRIPT,
    "../my_crash.py": SCRIPT,
    "issue.md": f"```python\n{USES_NUMPY}```\n\nnumpy 2.0.0",
    "my_result.py": USES_NUMPY,
    "leak.py": USES_RUNTIME,
    "old.txt": "circt==1.105.0\nmsgspec==0.14.2\nnumpy==1.26.4\n",
    "new.txt": "circt==1.105.0\nmsgspec==0.14.2\nnumpy==2.0.0\n",
    "benchmarks/large/sessions_etl.py": USES_NUMPY,
    "repros/get_from_buffer.py": SCRIPT,
    "repros/orphan_child.py": SCRIPT,
    "repros/to_host_leak.py": f"# /// script\n# [tool.repro-matrix]\n# needs = 'iree-rt'\n# ///\n{USES_RUNTIME}",
    "repros/zero_width_uitofp.mlir": "// RUN: iree-opt %s\n",
}


def commands(page):
    """Each line of a page's shell blocks that runs the harness, and the harness's own words."""
    for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL):
        for line in block.replace("\\\n", " ").splitlines():
            if found := re.search(rf"(?:nox -s|repro-matrix) ({'|'.join(COMMANDS)})\b(?: -- )?(.*)", line):
                unclosed = found[2].count("'") % 2
                yield (
                    line,
                    [found[1], *shlex.split(found[2].removesuffix("'") if unclosed else found[2], comments=True)],
                )


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """What the pages share, since it is slow to make: the wheels, uv's settings, a cache and an environment."""
    shared = Project(tmp_path_factory.mktemp("docs"))
    for name, releases in RELEASES.items():
        for version, body in releases.items():
            make_wheel(shared.wheels, version, body, name=name, tools=TOOLS.get(name, ()))
    settings = shared.write("uv.toml", f'no-index = true\nfind-links = ["{shared.wheels}"]\n')
    for name in ("UV_NO_CONFIG", "VIRTUAL_ENV", "CONDA_PREFIX"):
        shared.env.pop(name, None)
    shared.env["UV_CONFIG_FILE"] = str(settings)
    uv, venv = [find_uv_bin(), "--no-cache", "--quiet"], shared.folder / "venv"
    subprocess.run([*uv, "venv", "--python", sys.executable, venv], check=True)
    subprocess.run([*uv, "pip", "install", "--python", venv, "circt==1.127.0"], check=True, env=shared.env)
    return shared


@pytest.fixture
def reader(project, installed):
    """A folder with what the pages take their reader to have, and no results."""
    project.env = installed.env | {"HOME": str(project.folder)}
    for name, text in FILES.items():
        project.write(name, text)
    for name in ("results", "old-results", "shard-2", "shard-3", "path/to"):
        (project.folder / name).mkdir(parents=True)
    for name in (".venv", "path/to/.venv"):
        (project.folder / name).symlink_to(installed.folder / "venv")
    return project


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands(page))], ids=lambda page: page.name)
def test_the_commands_of_a_page_work(reader, page, monkeypatch):
    monkeypatch.chdir(reader.folder)
    monkeypatch.setenv("HOME", str(reader.folder))
    for line, words in commands(page):
        if page.name == "corpus.md" or any(mark in line for mark in ONLY_PARSED):
            parser = Parser(allow_abbrev=False)
            import_module(f"harness.cli.{words[0]}").configure(parser)
            assert parser.parse_known_args(words[1:])[1] == [], line
        else:
            reader.run(*(PYTHON if word in ("3.11", "3.12", "3.13") else word for word in words))


def test_the_files_that_the_examples_run_are_in_the_repository():
    named = {name for name in FILES if name.startswith(("repros/", "benchmarks/"))}
    assert [name for name in named if not (ROOT / name).is_file()] == []


def test_the_example_of_load_records_prints_what_its_page_says(monkeypatch, capsys):
    page = (ROOT / "docs/results.md").read_text()
    code, printed = re.search(r"```python\n(.*?)```\s*```text\n(.*?)```", page, re.DOTALL).groups()
    monkeypatch.chdir(ROOT)
    exec(code, {})
    assert capsys.readouterr().out == printed


def anchors(file):
    headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_link_between_the_pages_leads_somewhere():
    broken = []
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            file = page.parent / target if target else page
            if not file.exists() or (anchor and anchor not in anchors(file)):
                broken.append(f"{page.name}: {target}#{anchor}")
    assert not broken, broken


def unnamed(names, *pages):
    """Those that stand in no code span of the pages."""
    spans = " ".join(span for page in pages for span in re.findall(r"`([^`\n]+)`", page.read_text()))
    return sorted(set(names) - set(re.findall(r"[\w-]+", spans)))


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_and_option_is_named(command):
    parser = Parser(add_help=False)
    import_module(f"harness.cli.{command}").configure(parser)
    options = [option for action in parser._actions for option in action.option_strings]
    assert unnamed([command], ROOT / "docs/commands.md") == unnamed(options, *PAGES) == []


def test_every_stored_field_and_key_is_named():
    schema = json_schema()
    keys = [key for section in (schema, *schema["$defs"].values()) for key in section["properties"]]
    assert unnamed(keys, ROOT / "docs/configuration.md") == []
    assert unnamed(RECORD_FIELDS, ROOT / "docs/results.md") == []
    assert unnamed([field.name for field in (*fields(Change), *fields(Step))], ROOT / "docs/bisect.md") == []


@pytest.mark.parametrize(("script", "culprit"), [("my_crash.py", True), ("typo.py", False)])
def test_the_git_bisect_recipe_names_a_commit_and_stops_at_a_typo(reader, script, culprit):
    recipe = re.search(r"```sh\ngit bisect start.*\n((?:.*\n)+?)```", (ROOT / "docs/commands.md").read_text())[1]
    reader.write("../my_crash.py", f"exec(open({str(reader.folder / 'code.py')!r}).read())")
    commit = "git add code.py; git -c user.name=t -c user.email=t@example.org commit -qm"
    history = "".join(f"echo '{code}' > code.py; {commit} step{n}; " for n, code in enumerate(["0", "1", "1/0", "2/0"]))
    steps = f"git init -q; {history} git bisect start HEAD HEAD~3; {recipe.replace('my_crash.py', script)}"
    env = reader.env | {"PATH": f"{os.path.dirname(sys.executable)}:{reader.env['PATH']}"}
    done = subprocess.run(["sh", "-c", steps], cwd=reader.folder, env=env, capture_output=True, text=True)
    assert bool(re.search(r"is the first bad commit(.|\n)*step2", done.stdout)) == (done.returncode == 0) == culprit
    assert culprit or "first bad commit" not in done.stdout


def test_the_tables_of_the_readme_and_the_corpus_are_those_of_the_committed_results():
    writer, overview = run_path(str(ROOT / "docs/corpus_tables.py")), Overview(Results(ROOT / "results"))
    for path in writer["PAGES"]:
        page = path.read_text()
        emptied = re.sub(r"(?s)(written by nox -s docs -->\n).*?(<!-- end -->)", r"\1\2", page)
        assert emptied != page
        assert writer["filled"](emptied, overview) == page, "run nox -s docs"
