"""Pinned requirements, uv.lock, pylock.toml and a virtual environment's folder, each as a snapshot."""

from __future__ import annotations

import json
import re
import tomllib
from collections import defaultdict, deque
from collections.abc import Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import Any

from packaging.markers import Marker
from packaging.pylock import Pylock, PylockValidationError
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from harness.config.fields import read_limited
from harness.model.errors import BadInput
from harness.model.snapshots import Pin, Snapshot
from harness.system.files import local_path

MAX_LOCK_BYTES = 30_000_000
MAX_DEPTH = 10
Table = dict[str, Any]
Route = frozenset[str]  # the markers on one chain of dependencies, which must all hold
# These say where pip would look, and the harness follows the user's own settings for that.
_SOURCE_OPTIONS = re.compile(
    r"(-[if]|--(extra-)?index-url|--find-links|--no-index|--trusted-host|--pre|--prefer-binary|--require-hashes"
    r"|--(no|only)-binary)\b"
)


def read_snapshot(path: Path) -> Snapshot:
    if path.is_dir():
        return _of_environment(path)
    text = _text(path)
    if not re.search(r"^(\[\[packages?\]\]|lock-version *=)", text, re.MULTILINE):
        pins = tuple(_of_requirements(path, text))
    else:
        try:
            document = tomllib.loads(text)
            pins = tuple(_of_pylock(path, document) if "lock-version" in document else _of_uv_lock(path, document))
        except (PylockValidationError, ValueError) as error:
            raise BadInput(f"{path}: not a valid lock file: {error}") from None
        except (KeyError, TypeError, AttributeError):
            raise BadInput(f"{path}: neither a uv.lock nor a pylock.toml. Export it as pinned requirements.") from None
    if not pins:
        raise BadInput(f"{path}: it pins no package.")
    return Snapshot(path.name, pins)


def _text(path: Path) -> str:
    try:
        return read_limited(path, MAX_LOCK_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput(f"{path}: not readable as text. Save it as UTF-8.") from None


def _of_requirements(path: Path, text: str, depth: int = 0) -> Iterator[Pin]:
    seen: dict[tuple[str, tuple[str, ...]], Pin] = {}
    for number, line in _logical_lines(text):
        where = f"{path}:{number}"
        included = re.fullmatch(r"(?:-r|--requirement)[ =]*(.+)", line)
        if included:
            if depth >= MAX_DEPTH:
                raise BadInput(f"{where}: files include each other more than {MAX_DEPTH} deep.")
            other = path.parent / included[1]
            yield from _of_requirements(other, _text(other), depth + 1)
        elif not _SOURCE_OPTIONS.match(line):
            pin = _of_line(where, line, path.parent)
            if seen.setdefault((pin.package, pin.markers), pin) != pin:
                raise BadInput(f"{where}: {pin.package} is pinned twice, differently.")
            yield pin


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Joined at a backslash, without comments and hashes."""
    joined, start = "", 0
    for number, line in enumerate([*text.splitlines(), ""], 1):
        if not joined:
            start = number
        line = re.sub(r"(^|\s)#.*", "", line).strip()
        if line:
            joined += line.removesuffix("\\") + " "
        if not line.endswith("\\"):
            whole = re.sub(r"\s--hash[= ]\S+", "", joined).strip()
            if whole:
                yield start, whole
            joined = ""


def _of_line(where: str, line: str, base: Path) -> Pin:
    if local := re.fullmatch(r"(?:-e|--editable)[ =]*(.+)|([./].*|file:.*)", line):
        place = local[1] or local[2]
        egg = re.search(r"[#&]egg=([\w.-]+)", place)
        return Pin(canonicalize_name(egg[1]) if egg else place, "", place=_place(place, base))
    try:
        requirement = Requirement(line)
    except InvalidRequirement:
        raise BadInput(f"{where}: '{line[:80]}' is not a requirement such as name==1.2.") from None
    package = canonicalize_name(requirement.name)
    markers = (str(requirement.marker),) if requirement.marker else ()
    if requirement.url:
        return Pin(package, "", markers, _place(requirement.url, base))
    exact = [
        part.version for part in requirement.specifier if part.operator in ("==", "===") and "*" not in part.version
    ]
    if not exact:
        raise BadInput(f"{where}: {package} is not pinned to one version. Save the environment with pip freeze.")
    return Pin(package, exact[0], markers)


def _place(location: str, base: Path) -> str:
    path = local_path(location.partition("#")[0])
    return str((base / path).resolve()) if path else location


def _of_pylock(path: Path, document: dict[str, Any]) -> Iterator[Pin]:
    lock = Pylock.from_dict(document)
    for package in lock.packages:
        marker = str(package.marker or "")
        if re.search(r"\b(extras|dependency_groups)\b", marker):
            groups = {"extras": frozenset[str](), "dependency_groups": frozenset(lock.default_groups or ())}
            if not Marker(marker).evaluate(groups, context="lock_file"):
                continue
            marker = ""
        source = package.directory or package.archive or package.vcs
        place = None
        if source:
            location = source.path or getattr(source, "url", None) or ""  # a directory has no url
            place = _place(location, path.parent)
        yield Pin(package.name, str(package.version or ""), (marker,) if marker else (), place)


def _of_uv_lock(path: Path, document: dict[str, Any]) -> Iterator[Pin]:
    """What `uv sync` installs: the project, and what it and its `dev` group reach, under the markers on the way."""
    packages = document["package"]
    routes = _routes(packages, _roots(document))
    for number, package in enumerate(packages):
        if number not in routes or "virtual" in package["source"]:
            continue
        markers: tuple[str, ...] = ()
        if all(routes[number]):  # a route with no marker installs it everywhere
            markers = tuple(" and ".join(sorted(route)) for route in routes[number])
        kind, location = next(iter(package["source"].items()))
        place = None if kind == "registry" else _place(location, path.parent)
        yield Pin(package["name"], package.get("version", ""), markers, place)


def _roots(document: Table) -> list[int]:
    """The project, or else the members of its workspace, or else every package. Each is a place in the lock's list."""
    project, members = [], []
    for number, package in enumerate(document["package"]):
        source = package["source"]
        if source.get("editable") == "." or source.get("virtual") == ".":
            project.append(number)
        if package["name"] in document.get("manifest", {}).get("members", ()):
            members.append(number)
    return project or members or list(range(len(document["package"])))


def _routes(packages: list[Table], roots: list[int]) -> dict[int, list[Route]]:
    """Each way in which a package is reached from the roots, by its place in the lock's list."""
    routes: dict[int, list[Route]] = defaultdict(list)
    followed: dict[tuple[int, str], list[Route]] = defaultdict(list)
    pending = deque((root, "", Route()) for root in roots)
    while pending:
        number, extra, route = pending.popleft()
        # A route with all the markers of an earlier one adds nothing. This also ends every cycle.
        if any(earlier <= route for earlier in followed[number, extra]):
            continue
        followed[number, extra].append(route)
        routes[number].append(route)
        for dependency in _dependencies(packages[number], extra, is_root=number in roots):
            onward = route | {f"({dependency['marker']})"} if "marker" in dependency else route
            for other in _meant_by(dependency, packages):
                for wanted_extra in ("", *dependency.get("extra", ())):
                    pending.append((other, wanted_extra, onward))
    return routes


def _dependencies(package: Table, extra: str, *, is_root: bool) -> list[Table]:
    if extra:
        return list(package.get("optional-dependencies", {}).get(extra, []))
    dependencies = list(package.get("dependencies", []))
    if is_root:
        dependencies += package.get("dev-dependencies", {}).get("dev", [])
    return dependencies


def _meant_by(dependency: Table, packages: list[Table]) -> Iterator[int]:
    """A dependency gives a version and a source only where the lock has several packages of its name."""
    given = [key for key in ("version", "source") if key in dependency]
    for number, package in enumerate(packages):
        if package["name"] == dependency["name"] and all(package.get(key) == dependency[key] for key in given):
            yield number


def _of_environment(folder: Path) -> Snapshot:
    sites = sorted(folder.glob("lib/python*/site-packages"))
    if not sites:
        raise BadInput(f"{folder} is neither a virtual environment nor a lock file.")
    found = (each for each in distributions(path=[str(sites[-1])]) if each.read_text("METADATA"))
    pins = {pin.package: pin for pin in map(_of_distribution, found) if pin.package != "pip"}
    return Snapshot(folder.resolve().name, tuple(pins.values()), sites[-1].parent.name.removeprefix("python"))


def _of_distribution(distribution: Distribution) -> Pin:
    modules = set()  # and tools, which a repro names in the same way
    for file in distribution.files or ():
        top_module = file.parts[0].partition(".")[0]
        if file.parent.name == "bin" and file.parts[0] == "..":
            modules.add(file.name)
        elif file.suffix in (".py", ".so") and top_module.isidentifier():
            modules.add(top_module)
    origin = json.loads(distribution.read_text("direct_url.json") or "{}")
    # A wheel is that version wherever it came from. A folder or a checkout may hold anything.
    place = _place(origin["url"], Path()) if "dir_info" in origin or "vcs_info" in origin else None
    required = [text for text in distribution.requires or () if not re.search(r"\bextra *==", text)]
    needs = [re.split(r"[^\w.-]", text)[0] for text in required]
    name = canonicalize_name(distribution.name)
    if place:  # an editable install lists none of its modules
        modules.add(name.replace("-", "_"))
    return Pin(name, distribution.version, (), place, tuple(sorted(modules)), tuple(map(canonicalize_name, needs)))
