"""Between a confined run and its keeper: the terms that it is given, and the accesses that it tells of."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache

from harness.model.confinement import HERE, HOME, TEMPORARY, Accesses, Confinement
from harness.probe.launch import RunSpec, Stage
from harness.probe.readable import readable_for
from harness.system.child import CannotConfine, Child, scratch_folder
from harness.system.confinement import COPIES, is_within

SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", "/proc", "/sys", "/run", "/var/run")
HARNESS_FOLDERS = (sys.prefix, sys.base_prefix, os.path.dirname(os.path.dirname(__file__)))


@cache
def why_not() -> str | None:
    """Why no run can be confined on this machine, or None if one can. It is found out by trying."""
    try:
        with scratch_folder() as root:
            terms = _terms(Confinement(), str(root), ())
            with Child(["/bin/sh", "-c", ":"], {}, str(root), str(root), None, None, lambda *_: None, terms) as child:
                return None if child.wait(60) == 0 else "a shell did not start under Landlock and seccomp"
    except CannotConfine as cause:
        return cause.why


def terms_of(spec: RunSpec, stage: Stage) -> dict[str, object] | None:
    """As `Child` takes them. Every run starts from these, so an issue's code never has the home in view."""
    confinement = spec.confinement
    if spec.repro.issue:
        confinement = (confinement or Confinement()).for_a_stranger()
    if confinement is None:
        return None
    readable = readable_for(spec) if confinement.hides_home else None
    return _terms(confinement, str(stage.root), _system(spec), readable)


def as_a_strangers(spec: RunSpec) -> RunSpec:
    """For code from an issue. Its PATH keeps only the folders whose programs it could start."""
    env, readable = dict(spec.env), readable_for(spec)
    if "PATH" in env:
        folders = (folder for folder in env["PATH"].split(os.pathsep) if os.path.isabs(folder))
        env["PATH"] = os.pathsep.join(each for each in folders if is_within(os.path.realpath(each), readable))
        env["PATH"] = env["PATH"] or os.defpath
    return replace(spec, env=env, confinement=(spec.confinement or Confinement()).for_a_stranger())


def _terms(
    confinement: Confinement, scratch: str, system: tuple[str, ...], readable: tuple[str, ...] | None = None
) -> dict[str, object]:
    return {
        "readable": readable,
        "scratch": os.path.realpath(scratch),
        "outputs": [os.path.realpath(folder) for folder in confinement.outputs],
        "system": list(system),
        "hidden": sorted(confinement.hidden),
        "peers": None if confinement.peers is None else sorted(confinement.peers),
        "sees_reads": confinement.sees_reads or bool(confinement.hidden),
    }


def _system(spec: RunSpec) -> tuple[str, ...]:
    """The folders of the machine's programs and of the environment, which any run reads."""
    environment = os.path.dirname(os.path.dirname(spec.python))
    folders = [*SYSTEM_FOLDERS, *HARNESS_FOLDERS, environment, *spec.environment_folders]
    return tuple({*folders, *map(os.path.realpath, folders)} - {"", "/"})


def without_copies(output: str, stage: Stage) -> str:
    """What a run printed, with the paths that it would have printed had it not been confined."""
    return output.replace(f"{os.path.realpath(stage.root)}/{COPIES}/", "/")


def accesses_of(notes: Mapping[str, list[str]], spec: RunSpec, stage: Stage) -> Accesses:
    assert spec.confinement
    root, system = os.path.realpath(stage.root), _system(spec)
    ours = (f"{root}/hook", f"{root}/bin", *map(os.path.realpath, spec.confinement.outputs))

    def paths(field: str) -> list[str]:
        own = (path for path in notes.get(field, ()) if not is_within(path, ours) and "/__pycache__" not in path)
        return [_by_hand(path, root) for path in own]

    # Python looks at each folder on the way to its own, and any program at devices.
    on_the_way = {_by_hand(path, root) for path in _ancestors([root, *system])}
    read = {path for path in paths("read") if path not in on_the_way and not _is_device(path)}
    ports = frozenset(notes.get("ports", ()))
    return Accesses(
        written=frozenset(paths("written")),
        appended=frozenset(paths("appended")),
        deleted=frozenset(paths("deleted")),
        created=frozenset(paths("created")),
        listed=Counter(path for path in paths("listed") if not _is_device(path)),
        read=frozenset(read),
        ports=ports,
        peers=frozenset(notes.get("peers", ())) - ports,  # a client may try before its own server listens
        refused=frozenset(notes.get("refused", ())) - ports,
        uncompiled=frozenset(filter(None, map(_source_of, notes.get("uncompiled", ())))),
        is_whole="overflowed" not in notes,
    )


def _by_hand(path: str, root: str) -> str:
    for folder, name in ((f"{root}/work", HERE), (f"{root}/home", HOME), (f"{root}/tmp", TEMPORARY), (root, "..")):
        if is_within(path, (folder,)):
            return name + path.removeprefix(folder)
    return path


def _ancestors(folders: Iterable[str]) -> set[str]:
    found = {"/"}
    for folder in folders:
        while folder not in found:
            found.add(folder)
            folder = os.path.dirname(folder)
    return found


def _is_device(path: str) -> bool:
    return is_within(path, ("/dev",)) and not path.startswith("/dev/shm/")


def _source_of(bytecode: str) -> str | None:
    """`a/__pycache__/b.cpython-311.pyc.140` is of `a/b.py`. pytest's own kind of bytecode is of no use to Python."""
    before, _, after = bytecode.partition("/__pycache__/")
    mirrored, _, name = after.rpartition("/")  # PYTHONPYCACHEPREFIX has the source's whole path below it
    if ".pyc" not in name or "-pytest" in name:
        return None
    folder = f"/{mirrored}" if mirrored else before
    return f"{folder}/{name.partition('.')[0]}.py"
