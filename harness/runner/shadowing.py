"""Keeps a project's own source from standing in for its builds.

A suite takes along the files that it imports. In a checkout of the package under test those include the package, which
Python would find before the installed one. Every build would then pass or fail alike.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path, PurePosixPath

from harness.model.repros import name_of
from harness.model.suites import SuiteCell, encloses
from harness.probe.launch import RunSpec


def without_source_of_builds(cell: SuiteCell, spec: RunSpec) -> RunSpec:
    if not spec.site_packages:
        return spec
    modules = _installed_modules(spec.site_packages, {build.package for build in cell.builds})
    texts, suite = spec.repro.texts, cell.suite.name
    copies = [
        path.removesuffix("/__init__.py")
        for path in texts
        if _starts_a_module(path, texts) and any(f"/{path}".endswith(f"/{module}") for module in modules)
    ]

    def is_hidden(path: str, copy: str) -> bool:
        is_of_a_suite_inside = encloses(copy, suite) and encloses(suite, path)
        return encloses(copy, path) and not is_of_a_suite_inside

    files = {path: text for path, text in spec.repro.files.items() if not any(is_hidden(path, c) for c in copies)}
    return replace(spec, repro=replace(spec.repro, files=files))


def _installed_modules(site_packages: Path, packages: Collection[str]) -> set[str]:
    """The first file of each, as `toy.py` or `iree/compiler/__init__.py`. A wheel's own `tests` are passed over."""
    files: set[str] = set()
    for listing in site_packages.glob("*.dist-info/RECORD"):
        if name_of(listing.parent.name.partition("-")[0]) in packages:
            files |= {line.partition(",")[0] for line in listing.read_text(errors="replace").splitlines()}
    return {path for path in files if _starts_a_module(path, files) and not path.startswith(("test", "conftest"))}


def _starts_a_module(path: str, files: Collection[str]) -> bool:
    """Whether it is a module, or a package's first file, that lies in no other package."""
    folder = PurePosixPath(path.removesuffix("/__init__.py")).parent
    return path.endswith(".py") and (folder / "__init__.py").as_posix() not in files
