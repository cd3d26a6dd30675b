"""What code from an issue may read: the system's programs and its own environment, and nothing of the user's.

Landlock can only grant, and a grant covers a whole folder. So everything here is a list of what is needed. An
environment may lie in the home folder, beside credentials, so only its parts are granted, and never its parent.
"""

from __future__ import annotations

import os
import pwd
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from glob import escape, glob

from harness.probe.launch import RunSpec
from harness.system.confinement import is_within

SYSTEM = ("/bin", "/sbin", "/lib*", "/usr", "/proc", "/sys", "/nix/store", "/opt/rocm*", "/opt/amdgpu*", "/opt/cuda*")
# /etc also has the settings of pip and uv, which may hold passwords.
IN_ETC = """
    ld.so.* localtime timezone locale.* passwd group nsswitch.conf hosts host.conf resolv.conf gai.conf services
    protocols os-release lsb-release debian_version mime.types fonts terminfo python* gdb OpenCL vulkan
    ssl/certs ssl/openssl.cnf pki/ca-trust pki/tls/certs pki/tls/openssl.cnf crypto-policies
"""
CLOSED_IN_USR = ("/usr/etc", "/usr/local/etc", "/usr/src")  # settings, and where a container keeps its project
IN_ANY_PREFIX = ("bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg")
IN_AN_ENVIRONMENT = ("share", "ssl")  # in a prefix such as ~/.local, these would be the user's own
SEARCH_PATHS = ("PYTHONPATH", "LD_LIBRARY_PATH", "PYTHONPYCACHEPREFIX")
HARNESS = os.path.dirname(os.path.dirname(__file__))


def readable_for(spec: RunSpec) -> tuple[str, ...]:
    """Real paths, each with all below it. Folders that the user put on a search path with --env are among them."""
    interpreters = (spec.python, os.path.realpath(spec.python))
    prefixes = {os.path.dirname(os.path.dirname(python)) for python in interpreters} | set(spec.environment_folders)
    searched = [folder for name in SEARCH_PATHS for folder in spec.env.get(name, "").split(os.pathsep)]
    if "PYTHONUSERBASE" in spec.env:
        searched += _matching(spec.env["PYTHONUSERBASE"], ["lib/python*"])
    linked = [target for folder in spec.env.get("PYTHONPATH", "").split(os.pathsep) for target in _linked_from(folder)]
    return _granted(frozenset(prefixes), frozenset([*searched, *linked, *spec.tool_folders]), _users_folders())


def _users_folders() -> tuple[str, ...]:
    """The home folder that HOME names, and the account's, if it has one."""
    homes = [os.path.expanduser("~")]
    with suppress(KeyError):
        homes.append(pwd.getpwuid(os.getuid()).pw_dir)
    return tuple(map(os.path.realpath, homes))


@cache
def _granted(prefixes: frozenset[str], folders: frozenset[str], users: tuple[str, ...]) -> tuple[str, ...]:
    prefixes |= {sys.prefix, sys.base_prefix}  # the keeper's, and FileCheck's
    wanted = [HARNESS, *folders, *_matching("/etc", IN_ETC.split()), *(path for each in SYSTEM for path in glob(each))]
    closed = [*users, *filter(os.path.exists, CLOSED_IN_USR)]
    for prefix in filter(os.path.isabs, prefixes):
        is_environment = bool(_matching(prefix, ["pyvenv.cfg", "conda-meta"]))
        wanted += _matching(prefix, IN_ANY_PREFIX + IN_AN_ENVIRONMENT if is_environment else IN_ANY_PREFIX)
        closed += map(os.path.realpath, _matching(prefix, ["bin/activate*"]))  # where people export their tokens
    real = {os.path.realpath(path) for path in wanted if os.path.isabs(path) and os.path.exists(path)}
    return tuple(sorted(part for path in real for part in _without(path, closed)))


def _matching(folder: str, patterns: Iterable[str]) -> list[str]:
    return [path for pattern in patterns for path in glob(os.path.join(escape(folder), pattern))]


def _without(path: str, closed: list[str]) -> Iterator[str]:
    """`path`, or else its parts around the closed ones that lie in it, as a home folder below /usr does."""
    if path in closed:
        return
    if not any(is_within(each, (path.rstrip("/"),)) for each in closed):
        yield path
        return
    for entry in _entries(path):
        if not entry.is_symlink():
            yield from _without(entry.path, closed)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


@cache
def _linked_from(folder: str) -> tuple[str, ...]:
    """A build tree's Python files are symbolic links to its source."""
    if not os.path.isabs(folder):
        return ()
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return tuple(path for path in paths if path.endswith((".py", ".so")) and os.path.islink(path))
