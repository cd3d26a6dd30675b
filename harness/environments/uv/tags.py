"""Which of a build's wheels an interpreter can install, decided from file names alone."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from packaging import tags
from packaging.utils import parse_wheel_filename

from harness.model.builds import Build, Interpreter, Wheel
from harness.model.errors import Inconclusive, Unavailable
from harness.model.versions import version_of
from harness.system.files import local_path, sha256_of
from harness.system.machine import platform_name


@cache
def _ranks(interpreter: Interpreter) -> dict[tags.Tag, int]:
    version = version_of(interpreter.version).release[:2]
    name = f"cp{version[0]}{version[1]}"
    native = tags.cpython_tags(version, [name + interpreter.abi]) if interpreter.implementation == "cpython" else ()
    return {tag: rank for rank, tag in enumerate([*native, *tags.compatible_tags(version, name)])}


def best_wheel(wheels: tuple[Wheel, ...], interpreter: Interpreter) -> Wheel | None:
    ranks = _ranks(interpreter)
    fitting = []
    for wheel in wheels:
        _, _, build_number, offered = parse_wheel_filename(wheel.filename)
        fits = [ranks[tag] for tag in offered if tag in ranks]
        if fits and interpreter.satisfies(wheel.requires_python):
            fitting.append(((not wheel.yanked, -min(fits), build_number), wheel))
    return max(fitting, key=lambda pair: pair[0])[1] if fitting else None


def wheel_for(build: Build, interpreter: Interpreter) -> Wheel:
    """The wheel to install. A local one is hashed, since it may be rebuilt under the same name."""
    wheel = best_wheel(build.wheels, interpreter)
    if wheel is None and build.doubt:
        raise Inconclusive(build.doubt)
    if wheel is None:
        where = f"for Python {interpreter.minor} on {platform_name()}" if build.wheels else "at all, only source"
        raise Unavailable(f"no wheel: {build} has none {where}", "no wheel")
    path = local_path(wheel.url)
    return replace(wheel, sha256=sha256_of(path)) if path and not wheel.sha256 else wheel


def is_for_this_machine(wheel: Wheel) -> bool:
    return any(tag.platform in _platforms() for tag in parse_wheel_filename(wheel.filename)[3])


@cache
def _platforms() -> set[str]:
    return {"any", *tags.platform_tags()}
