"""What pytest needs of a suite: its root, its settings, and every file that the tests may use."""

from __future__ import annotations

import re
import sys
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from harness.config.bundle import Bundle
from harness.config.header import find_block, parse_header
from harness.config.kinds.pytest import RULES
from harness.config.repro import identified
from harness.model.repros import DEFAULT_BUDGET, Repro
from harness.model.settings import Staging

MAX_FILES, MAX_BYTES = 20_000, 200_000_000
OPTIONS = ("-q", "--tb=native", "--disable-warnings", "--rootdir=.", "--confcutdir=.")
# In the order in which pytest looks for them, each with what it must hold to count.
SETTINGS = {
    "pytest.toml": "",
    ".pytest.toml": "",
    "pytest.ini": "",
    ".pytest.ini": "",
    "pyproject.toml": r"^\[tool\.pytest\b",
    "tox.ini": r"^\[pytest\]",
    "setup.cfg": r"^\[tool:pytest\]",
}


def settings_file(path: Path) -> Path | None:
    """The nearest one at or above an absolute path."""
    for folder in (path, *path.parents):
        for name, section in SETTINGS.items():
            file = folder / name
            if file.is_file() and re.search(section, file.read_text(errors="replace"), re.MULTILINE):
                return file
    return None


def has_tests(files: Sequence[Path], settings: Path | None) -> bool:
    """Whether pytest may find any among a folder's files. A conftest.py or a setting can make it take any file."""
    if any(re.fullmatch(r"test_.*\.py|.*_test\.py|conftest\.py", file.name) for file in files):
        return True
    is_widened = settings and re.search("python_files|doctest", settings.read_text(errors="replace"))
    return bool(is_widened) and any(file.suffix == ".py" for file in files)


def read_tests(path: Path, root: Path, name: str, of_lit: Collection[str], staging: Staging) -> Repro:
    """The repro that runs pytest on `path`, from `root`. The files `of_lit` are not for it to collect."""
    bundle = Bundle(root, "", (MAX_FILES, MAX_BYTES))
    above = [folder / "conftest.py" for folder in path.parents if folder.is_relative_to(root)]
    above += [folder / "__init__.py" for folder in path.parents if folder.is_relative_to(root) and folder != root]
    for each in [path, *filter(Path.is_file, above), *filter(None, [settings_file(path)]), *staging.files]:
        bundle.add(each)

    repro = Repro(name, "", "", "", form="pytest", rules=RULES, arguments=staging.arguments, budget=0)
    for file, text in list(bundle.files.items()):
        if file.endswith(".py") and "/// script" in text and (root / file).is_relative_to(path):
            repro = _with_header(repro, root / file, text, bundle)
    filename = next(file for file in bundle.files if (root / file).is_relative_to(path))
    ignored = [f"--ignore={file}" for file in of_lit if file.endswith(".py")]
    target = f"./{name}" if name.startswith("-") else name
    repro = replace(
        repro,
        filename=filename,
        source=bundle.files.pop(filename),
        files=bundle.files,
        command=("python", "-m", "pytest", *OPTIONS, *(word.replace("%", "%%") for word in (*ignored, target))),
        budget=repro.budget or DEFAULT_BUDGET,
        imports=tuple(sorted(n for n in bundle.mentions.imports if n.partition(".")[0] not in sys.stdlib_module_names)),
        tools=tuple(sorted(bundle.mentions.tools)),
    )
    return identified(repro, [repro.source])


def _with_header(repro: Repro, path: Path, text: str, bundle: Bundle) -> Repro:
    """What any file's header asks for, the whole suite gets."""
    header = parse_header(find_block(str(path), re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff")), "#"))
    settings = header.tool.repro_matrix
    for name in settings.files:
        bundle.add(path.parent / name)
    return replace(
        repro,
        requirements=tuple(dict.fromkeys([*repro.requirements, *header.dependencies])),
        needs=tuple(dict.fromkeys([*repro.needs, *settings.needs])),
        budget=max(repro.budget, settings.timeout),
        memory_mb=max(repro.memory_mb, settings.memory_mb),
    )
