"""Four processes that install into one cache: while it has room, and while it is at its budget."""

from __future__ import annotations

import base64
import hashlib
import random
import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from benchmarks.bench import Bench, Row
from harness.system.threads import map_parallel

PROCESSES = 4
EACH = 3  # new environments for each process, in one round
ROUNDS = 2  # of each kind
ALREADY_THERE = 24
ROOMY = 10**12


def crowded(bench: Bench) -> Iterator[Row]:
    (bench.folder / "wheels").mkdir()
    (bench.folder / "bug.py").write_text("import compiler, arrays\n")
    _wheel(bench.folder / "wheels", "arrays", 1, _modules("arrays", 2500, seed=0))
    releases = iter(range(1, 1000))

    def install(each: int, budget: int) -> float:
        """The seconds until the last process has ended."""
        shares = [[next(releases) for _ in range(each)] for _ in range(PROCESSES)]
        map_parallel(partial(_release, bench.folder / "wheels"), list(chain(*shares)), PROCESSES)
        bench.remove("results", "reports")
        return max(map_parallel(lambda share: _matrix(bench, share, budget), shares, PROCESSES))

    install(ALREADY_THERE // PROCESSES, ROOMY)
    with_room = at_budget = 0.0
    for _ in range(ROUNDS):
        with_room += install(EACH, ROOMY)
        budget = bench.disk(bench.cache)
        at_budget += install(EACH, budget)
        if not 0.8 * budget < (size := bench.disk(bench.cache)) <= budget:
            raise SystemExit(f"the cache takes {size:,} bytes, with a budget of {budget:,}")
    ratio = at_budget / with_room
    work = f"{ROUNDS * PROCESSES * EACH} installs by {PROCESSES} processes, into a cache at its budget"
    yield Row(work, f"{at_budget:.1f} s; with room {with_room:.1f} s", f"{ratio:.2f}x", "1.5x or less", ratio <= 1.5)


def _matrix(bench: Bench, releases: list[int], budget: int) -> float:
    builds = [f"--build=compiler=={number}" for number in releases]
    words = ["bug.py", "--python=3.11", "--no-index", "--find-links=wheels", f"--cache-budget={budget}", *builds]
    seconds, document = bench.harness("matrix", *words)
    if [cell["outcome"] for cell in document["cells"]] != ["clean"] * len(releases):
        raise SystemExit(f"not every cell was clean: {[cell['reason'] for cell in document['cells']]}")
    return seconds


def _release(folder: Path, number: int) -> None:
    """Shaped like a compiler's wheel: one large library and many modules, of which a third never change."""
    files = _modules("compiler", 1000, seed=number) | _modules("compiler/stable", 500, seed=0)
    files["compiler/library.so"] = random.Random(number).randbytes(3000) * 10_000
    _wheel(folder, "compiler", number, files, "Requires-Dist: arrays\n")


def _modules(package: str, count: int, seed: int) -> dict[str, bytes]:
    files = {f"{package}/part{n // 15}/module{n}.py": f"# {package} {seed} {n}\n".encode() * 300 for n in range(count)}
    return {f"{package}/__init__.py": b"", **files}


def _wheel(folder: Path, name: str, version: int, files: dict[str, bytes], requires: str = "") -> None:
    info = f"{name}-{version}.dist-info"
    files[f"{info}/METADATA"] = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}".encode()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    record = [f"{info}/RECORD,,"]
    path = folder / f"{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as wheel:
        for member, content in files.items():
            wheel.writestr(member, content)
            sha256 = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
            record.append(f"{member},sha256={sha256},{len(content)}")
        wheel.writestr(f"{info}/RECORD", "\n".join(record))
