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

from harness.cli.main import COMMANDS, Parser
from harness.config.matrix import json_schema
from harness.model.bisections import Change, Step
from harness.model.records import Record
from tests.support.project import PYTHON, ROOT
from tests.support.wheels import ABORT, CLEAN, make_wheel

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# What these need cannot be stood in for, so their options are only parsed.
ONLY_PARSED = ("--scheduler", "nightly", "--archive", "example.com", "~/wheels", "llvm-release", "--package python")
RELEASES = {
    "iree-base-compiler": {"3.2.0": CLEAN, "3.3.0": ABORT, "3.6.0": ABORT, "3.7.0": CLEAN},
    "circt": {"1.105.0": CLEAN, "1.126.0": ABORT, "1.127.0": CLEAN},
    "msgspec": {"0.14.2": CLEAN, "0.15.0": ABORT, "0.15.1": CLEAN},
    "numpy": {"1.26.4": "print(3.0)", "2.0.1": "print('np.float64(3.0)')"},
    "iree-base-runtime": {"3.4.0": "kept = b'x' * 10**8", "3.6.0": CLEAN},
}
MATRIX = f"""
pythons: {PYTHON}
families:
  iree: {{packages: iree-base-compiler, offers: mlir-bindings}}
  iree-rt: {{packages: iree-base-runtime}}
  circt: {{packages: circt, offers: mlir-bindings}}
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


@pytest.fixture
def reader(project):
    """A folder with what the pages take their reader to have."""
    for name, releases in RELEASES.items():
        for version, body in releases.items():
            make_wheel(project.wheels, version, body, name=name)
    project.write("matrix.yaml", MATRIX)
    for name in ("my_crash.py", "../my_crash.py", "repros/get_from_buffer.py"):
        project.write(name, SCRIPT)
    project.write("my_result.py", "import numpy\nnumpy.run()\n")
    project.write("leak.py", "import iree_base_runtime\niree_base_runtime.run()\n")
    project.write("old.txt", "circt==1.105.0\nmsgspec==0.14.2\n")
    project.write("new.txt", "circt==1.105.0\nmsgspec==0.15.0\n")
    project.write("uv.toml", 'no-index = true\nfind-links = ["wheels"]\n')
    del project.env["UV_NO_CONFIG"]
    project.env["UV_CONFIG_FILE"] = str(project.folder / "uv.toml")
    uv = [find_uv_bin(), "--no-cache", "--quiet"]
    for venv in (project.folder / ".venv", project.folder / "path/to/.venv"):
        subprocess.run([*uv, "venv", "--python", sys.executable, venv], check=True)
        subprocess.run([*uv, "pip", "install", "--python", venv, "circt==1.127.0"], check=True, env=project.env)
    for name in ("results", "old-results", "shard-2", "shard-3"):
        (project.folder / name).mkdir()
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
            reader.run(*(PYTHON if word in ("3.11", "3.13") else word for word in words))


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
    assert unnamed([field.name for field in fields(Record)], ROOT / "docs/results.md") == []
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


def test_the_tables_of_the_corpus_are_those_of_the_committed_results():
    page = (ROOT / "docs/corpus.md").read_text()
    filled = run_path(str(ROOT / "docs/corpus_tables.py"))["filled"]
    assert filled(re.sub(r"(?m)^\|.*\n", "", page), ROOT / "results") == page, "run nox -s docs"
