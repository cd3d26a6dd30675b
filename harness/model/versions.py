"""How versions, of packages and of Python, are read and put in order."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache

from packaging.version import InvalidVersion, Version

from harness.model.digests import digest

Order = tuple[int, Version, str, tuple[int, ...], str, str]

AFTER_EVERY_RELEASE = Version("999999999999")

_COUNTER = re.compile(r"(?:build|b|r|rev|post|dev|git|d|nightly|ci|local|patch|dirty)?(?P<number>\d*)")
# A commit as `git describe` writes it, which may be as short as four digits. `gcc12` is a compiler.
_DESCRIBED = re.compile(r"(?!gcc\d\d?$)g[0-9a-f]{4,40}")


@cache
def _parse(text: str) -> Version | None:
    is_free_threaded_python = re.fullmatch(r"3[\d.]+t", text)
    try:
        return Version(text.removesuffix("t") if is_free_threaded_python else text)
    except InvalidVersion:
        return None


def is_version(text: str | None) -> bool:
    """False for a mere label, such as a folder's name."""
    return _parse(text or "0") is not None


@cache
def version_of(text: str | None) -> Version:
    """A version that sorts. A Python's `t` is passed over. A label sorts first, and equals only itself."""
    return _parse(text or "0") or Version(f"0+label{digest(text)}")


def release_of_tree(stated: str | None) -> Version:
    """A build tree that states no version is taken as the newest there is."""
    return version_of(stated) if stated and is_version(stated) else AFTER_EVERY_RELEASE


@cache
def history_order(era: int, version: str | None, released: str | None) -> Order:
    """Position in a family's history. A `+commit` part says nothing about order, so it comes last."""
    if version and not is_version(version):
        return era, Version("0"), "", natural_order(version), released or "", version
    parsed, local = version_of(version), local_part(version)
    return era, version_of(parsed.public), local.variant, local.numbers, released or "", parsed.local or ""


def natural_order(label: str) -> tuple[int, ...]:
    """Sorts as people do: `build-9` before `build-10`, and `build@1a2b` before both."""
    key: list[int] = []
    for token in re.findall(r"[0-9]+|.", label):
        if "0" <= token[0] <= "9":
            key += [ord("0"), int(token)]
        elif token == "@":
            key.append(0)
        else:
            key.append(ord(token))
    return tuple(key)


@dataclass(frozen=True)
class LocalPart:
    """What follows the `+` of a version: which `variant` it is, and its place among that variant's builds."""

    variant: str = ""
    numbers: tuple[int, ...] = ()


@cache
def local_part(version: str | None) -> LocalPart:
    """`+cu121` and `+rocm6.1` are variants, `+build.9` and `+9.g112a` are numbered, and `+g112a` is neither."""
    if not is_version(version):
        return LocalPart()
    words: list[str] = []
    numbers: list[int] = []
    parts = (version_of(version).local or "").split(".")
    for part, following in zip(filter(None, parts), [*parts[1:], ""], strict=False):
        counter = _COUNTER.fullmatch(part)
        is_distance = part.isdigit() and _DESCRIBED.fullmatch(following)  # the commits since the tag
        if _is_commit(part) and not is_distance:
            break
        # The 1 of `rocm6.1` belongs to the variant's name.
        continues_a_name = part.isdigit() and words and words[-1][-1].isdigit() and not (numbers or is_distance)
        if not counter or continues_a_name:
            words.append(part)
        elif counter["number"]:
            numbers.append(int(counter["number"]))
    return LocalPart(".".join(words), tuple(numbers))


def _is_commit(part: str) -> bool:
    """Digits alone are a commit only if there are too many for a build's number, and they are no date."""
    if part.isdigit():
        return len(part) >= 7 and not re.fullmatch(r"20\d\d[01]\d[0-3]\d(\d\d){0,3}", part)
    if re.fullmatch(r"(git|d)20\d{6}", part):
        return False
    return bool(_DESCRIBED.fullmatch(part) or re.fullmatch(r"(git|sha)?[0-9a-f]{7,40}", part))


@cache
def minor_of(python: str) -> str:
    """3.11 for 3.11.7, and 3.13t for the free-threaded 3.13.0t."""
    short = ".".join(python.removesuffix("t").split(".")[:2])
    return f"{short}t" if python.endswith("t") else short


def python_order(python: str) -> tuple[Version, str]:
    return version_of(python.removesuffix("t")), python
