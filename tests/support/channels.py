"""A tiny real conda channel, whose Pythons all start the interpreter that runs the tests."""

import hashlib
import io
import json
import os
import platform
import sys
import tarfile

from tests.support.project import PYTHON

SUBDIR = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}[platform.machine()]
REAL = os.path.realpath(sys.executable)


class Channel:
    def __init__(self, project):
        self.folder = project.folder / "channels/conda-forge"
        self._listed = {}
        self._index()

    def add(self, name, version, files, *, build="0", depends=()):
        """`files` are executable, by their paths in the prefix."""
        facts = {"name": name, "version": version, "build": build, "build_number": 0, "depends": list(depends)}
        facts |= {"subdir": SUBDIR, "timestamp": 1_700_000_000_000}
        paths = [{"_path": path, "path_type": "hardlink"} for path in files]
        info = {"info/index.json": facts, "info/paths.json": {"paths": paths, "paths_version": 1}}
        archive = self.folder / SUBDIR / f"{name}-{version}-{build}.tar.bz2"
        with tarfile.open(archive, "w:bz2") as packed:
            for path, text in {**{path: json.dumps(value) for path, value in info.items()}, **files}.items():
                entry = tarfile.TarInfo(path)
                entry.size, entry.mode = len(text.encode()), 0o755
                packed.addfile(entry, io.BytesIO(text.encode()))
        content = archive.read_bytes()
        self._listed[archive.name] = facts | {"size": len(content), "sha256": hashlib.sha256(content).hexdigest()}
        self._index()
        return archive

    def add_python(self, patch):
        build = f"0_cp{PYTHON.replace('.', '')}" if sys.version_info >= (3, 13) else "0_cpython"
        return self.add("python", f"{PYTHON}.{patch}", {"bin/python": f'#!/bin/sh\nexec {REAL} "$@"\n'}, build=build)

    def _index(self):
        for subdir, packages in ((SUBDIR, self._listed), ("noarch", {})):
            (self.folder / subdir).mkdir(parents=True, exist_ok=True)
            repodata = {"info": {"subdir": subdir}, "packages": packages, "packages.conda": {}}
            (self.folder / subdir / "repodata.json").write_text(json.dumps(repodata))
