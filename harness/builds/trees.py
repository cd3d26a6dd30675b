"""Reads a build tree: where a family's files lie in it, and the stamp that tells it from a rebuilt one."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from glob import glob
from pathlib import Path

from harness.environments.inventory import installed_in
from harness.model.builds import Build, BuildTree
from harness.model.digests import digest
from harness.model.families import Family, TreeLayout
from harness.model.versions import is_version, python_order, version_of

# What a tree's programs may load or read as they run, beside its tools, its packages and its shared libraries.
SUPPORT_FOLDERS = ("lib", "lib64", "libexec", "share")
_SHARED_LIBRARY = re.compile(r"\.so(\.\d[\w.]*)?$")
_EXTENSION_MODULE = re.compile(r"(?P<module>.*)\.(?:abi3|cpython-3(?P<minor>\d+t?)[^./]*)\.so")


def layout_of(family: Family) -> TreeLayout:
    return family.tree or TreeLayout()


def holds(folder: str, family: Family) -> bool:
    return bool(_tool_folders(folder, family) or _package_folders(folder, family))


def name_for(folder: str, taken: Collection[str]) -> str:
    """The folder's own name. Every checkout has a `build`, so one that is taken gets the folders above it too."""
    parts = Path(folder).parts
    endings = (os.path.join(*parts[-length:]) for length in range(1, len(parts)))
    return next((name for name in endings if name not in taken), folder)


def read_build(folder: str, name: str, family: Family, libraries: tuple[str, ...]) -> Build:
    layout, packages = layout_of(family), _package_folders(folder, family)
    scripts = {tool: module for tool, module in layout.scripts.items() if any(_has_module(p, module) for p in packages)}
    tree = BuildTree(
        folder=folder,
        shown=_shown(folder, name),
        stamp="",
        tools=tuple(_tool_folders(folder, family)),
        packages=tuple(packages),
        libraries=libraries,
        scripts=scripts,
        version=_stated_version(packages, family),
    )
    files = _files(tree)
    modules = [path for path in files if path.startswith(tuple(packages))]
    tree = replace(
        tree,
        stamp=_stamp(files),
        pythons=_built_for(modules),
        stable_modules=tuple(path for path in modules if path.endswith(".abi3.so")),
        outside=_outside(folder, files),
    )
    # The stamp is part of the name, so that the records of a tree that has since been rebuilt are another build's.
    version = f"{name}@{tree.stamp[:8]}"
    return Build(family.packages[-1], version, era=len(family.packages) - 1, source="folder", tree=tree)


def has_changed(tree: BuildTree) -> bool:
    return _stamp(_files(tree)) != tree.stamp


def shared_libraries(folder: str) -> tuple[str, ...]:
    """A tool may load one from anywhere in its tree, and be rebuilt without changing itself."""
    return tuple(path for path in _walk(folder, follow_links=False) if _SHARED_LIBRARY.search(path))


def is_program(folder: str, name: str) -> bool:
    path = os.path.join(folder, name)
    return os.path.isfile(path) and os.access(path, os.X_OK)


def _find(folder: str, patterns: Iterable[str]) -> list[str]:
    names = [name for pattern in patterns for name in sorted(glob(pattern, root_dir=folder))]
    return [path for name in names if os.path.isdir(path := os.path.normpath(os.path.join(folder, name)))]


def _has_module(folder: str, module: str) -> bool:
    path = os.path.join(folder, *module.split("."))
    return os.path.isdir(path) or os.path.isfile(f"{path}.py")


def _tool_folders(folder: str, family: Family) -> list[str]:
    places = _find(folder, layout_of(family).tools)
    return [place for place in places if any(is_program(place, tool) for tool in family.offers)]


def _package_folders(folder: str, family: Family) -> list[str]:
    places = _find(folder, layout_of(family).python)
    return [place for place in places if any(_has_module(place, module) for module in family.modules)]


def _shown(folder: str, name: str) -> str:
    """As answers name it. They are stored and shared, so it says nothing of the folders above the current one."""
    path = Path(folder)
    return str(path.relative_to(Path.cwd())) if Path.cwd() in path.parents else name


def _walk(top: str, *, follow_links: bool) -> Iterator[str]:
    """Every file but those that only the build system or Python's compiler reads and writes."""
    seen = set()
    for folder, folders, files in os.walk(top, followlinks=follow_links):
        if follow_links:
            if (real := os.path.realpath(folder)) in seen:  # a link may lead back up
                folders.clear()
                continue
            seen.add(real)
        folders[:] = sorted(name for name in folders if name not in ("CMakeFiles", "__pycache__", ".git"))
        yield from (os.path.join(folder, name) for name in files)


def _files(tree: BuildTree) -> list[str]:
    """All that a run may depend on. Logs and test results are left out, so running a tree's tests is no rebuild."""
    files = set(tree.libraries)
    for folder in tree.tools:
        names = glob("*", root_dir=folder)
        files.update(path for name in names if os.path.isfile(path := os.path.join(folder, name)))
    for folder in (*tree.packages, *_find(tree.folder, SUPPORT_FOLDERS)):
        files.update(_walk(folder, follow_links=True))
    return sorted(files)


def _stamp(files: list[str]) -> str:
    """From the files' metadata, since a tree holds gigabytes. Links are followed: CMake links to Python sources.

    The time of the last status change moves even when a file is replaced by one of the same size and date.
    """
    facts = []
    for path in files:
        with suppress(OSError):
            stat = os.stat(path)
            facts.append((path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
    return digest(facts)


def _built_for(files: list[str]) -> tuple[str, ...]:
    """The Pythons that have every extension module. Empty if no module is tied to one."""
    by_module: dict[str, set[str]] = {}
    stable = set()
    for found in filter(None, map(_EXTENSION_MODULE.fullmatch, files)):
        if found["minor"]:
            by_module.setdefault(found["module"], set()).add(f"3.{found['minor']}")
        else:
            stable.add(found["module"])
    tied = [pythons for module, pythons in by_module.items() if module not in stable]
    if not tied:
        return ()
    # A tree that was configured again for another Python may keep modules that only the former one had.
    return tuple(sorted(set.intersection(*tied) or set.union(*tied), key=python_order))


def _stated_version(packages: list[str], family: Family) -> str | None:
    installed = installed_in(packages)
    for package in family.packages:
        if package in installed:
            return installed[package]
    name = layout_of(family).version_file
    for folder in packages if name else ():
        with suppress(OSError):
            text = Path(folder, name or "").read_text(errors="replace")
            found = re.search(r"""^(?:VERSION|__version__) *= *["']([^"']+)""", text, re.MULTILINE)
            if found and is_version(found[1]):
                return version_of(found[1]).base_version  # a release is made from its last candidate, unchanged
    return None


def _outside(folder: str, files: list[str]) -> tuple[str, ...]:
    """The folders beyond the tree that its messages may name: its sources, and wherever its links lead."""
    found = {os.path.dirname(os.path.realpath(path)) for path in files if os.path.islink(path)}
    found |= {os.path.realpath(parent) for parent in set(map(os.path.dirname, files))}
    with suppress(OSError):
        settings = Path(folder, "CMakeCache.txt").read_text(errors="replace")
        found.update(re.findall(r"^(?:CMAKE_HOME_DIRECTORY:INTERNAL|\w+_SOURCE_DIR:STATIC)=(/.+)$", settings, re.M))
    tops = [os.path.realpath(folder), "/usr/lib", "/usr/bin", "/lib", "/bin"]
    known = len(tops)
    for path in sorted(found):
        if not any(Path(path).is_relative_to(top) for top in tops):
            tops.append(path)
    return tuple(tops[known:])
