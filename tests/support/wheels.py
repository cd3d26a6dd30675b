"""Tiny real wheels."""

import base64
import hashlib
import re
import zipfile
from pathlib import Path

CLEAN = "pass"
ABORT = "import os; os.abort()"
SEGFAULT = "import ctypes; ctypes.string_at(0)"
DEADLOCK = "import threading; lock = threading.Lock(); lock.acquire(); lock.acquire()"
RAISE = "raise ValueError('planted')"


def make_wheel(
    folder, version, body=CLEAN, *, name="toy", tag="py3-none-any", requires=(), files=None, tools=(), lie=False
):
    """A package whose `run()` executes `body`. With `lie`, its RECORD has wrong hashes."""
    module = name.replace("-", "_")
    info = f"{module}-{version}.dist-info"
    metadata = [f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}", *(f"Requires-Dist: {r}" for r in requires)]
    metadata += [f"Provides-Extra: {extra}" for extra in re.findall(r"extra == '(\w+)'", " ".join(requires))]
    contents = {
        f"{module}/__init__.py": f"VERSION = {version!r}\ndef run():\n    exec({body!r}, globals())\n",
        f"{info}/METADATA": "\n".join(metadata) + "\n",
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nGenerator: tests\nRoot-Is-Purelib: true\nTag: {tag}\n",
        f"{info}/entry_points.txt": "[console_scripts]\n" + "".join(f"{tool} = {module}:run\n" for tool in tools),
        **(files or {}),
    }
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{module}-{version}-{tag}.whl"
    record = []
    with zipfile.ZipFile(path, "w") as wheel:
        for member, content in contents.items():
            data = content.encode() if isinstance(content, str) else content
            wheel.writestr(zipfile.ZipInfo(member), data, zipfile.ZIP_DEFLATED)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data + b"?" * lie).digest()).decode().rstrip("=")
            record.append(f"{member},sha256={digest},{len(data)}")
        wheel.writestr(zipfile.ZipInfo(f"{info}/RECORD"), "\n".join([*record, f"{info}/RECORD,,"]) + "\n")
    return path


def make_history(folder, bodies, **details):
    """Versions 1.0, 2.0, ... with these bodies."""
    return [make_wheel(folder, f"{number}.0", body, **details) for number, body in enumerate(bodies, 1)]


def every(nth, counter):
    """Fails on each `nth` run: flaky, but the same each time."""
    return f"import os\nwith open({str(counter)!r}, 'ab', 0) as f: f.write(b'x'); f.tell() % {nth} or os.abort()"


SCRIPT = """# /// script
# [tool.repro-matrix]
# bug = "The planted abort"
# needs = "toy"
# workarounds = {{skip = "Do less", hope = "Hope"}}
# [[tool.repro-matrix.expect]]
# builds = "{builds}"
# outcome = "fatal"
# ///
import sys, toy
"skip" in sys.argv or toy.run()
"""


def project_files(name, body, version="0.1"):
    """A project that builds itself with nothing installed, and writes into its own folder as setuptools does."""
    backend = f"""
import sys
sys.path.insert(0, {str(Path(__file__).parents[2])!r})
from tests.support.wheels import make_wheel
def build_wheel(folder, *_, **__):
    open("litter", "w").close()
    compile(open("body.py").read(), "body.py", "exec")
    return make_wheel(folder, {version!r}, open("body.py").read(), name={name!r}).name
"""
    settings = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    return {"pyproject.toml": settings, "backend.py": backend, "body.py": body}
