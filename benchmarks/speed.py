"""The harness beside a plain noxfile, beside bisecter, and beside the bare scripts."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.bench import NOX, ROOT, Bench, Row, require_same, speedup
from harness.model.versions import minor_of
from harness.system.machine import cores

REPRO = str(ROOT / "repros/get_from_buffer.py")
TORCH_REPROS = ["conv2d", "resnet18", "multihead_attention", "turbine_linear"]


def _cells(versions: list[str], pythons: list[str], repros: list[str]) -> list[str]:
    builds = [f"--build=iree-base-compiler=={version}" for version in versions]
    return [*builds, *(f"--python={python}" for python in pythons), *(f"--repro={repro}" for repro in repros)]


def _require_stacks(records: list[dict[str, Any]]) -> None:
    """A run that skipped its evidence would flatter the harness."""
    for record in records:
        if record["outcome"] != "clean" and not record["stack"]:
            raise SystemExit(f"{record['repro']} on {record['version']}: {record['stack_source'] or record['reason']}")


def small(bench: Bench) -> Iterator[Row]:
    versions, pythons = ["3.2.0", "3.3.0", "3.6.0", "3.7.0"], ["3.11", "3.13"]
    found = [os.path.dirname(bench.python(python)) for python in pythons]
    harness_path = bench.env["PATH"]
    bench.env["PLAN"] = json.dumps({"pythons": pythons, "versions": versions, "repro": REPRO})
    shutil.copy(Path(__file__).with_name("plain_noxfile.py"), bench.folder / "noxfile.py")
    verdicts: list[dict[str, str]] = []

    def baseline(*flags: str) -> float:
        bench.remove("verdicts")
        (bench.folder / "verdicts").mkdir()
        path = os.pathsep.join([harness_path.partition(os.pathsep)[0], *found, harness_path])
        seconds, _ = bench.timed("env", f"PATH={path}", *NOX, "--error-on-missing-interpreters", *flags)
        verdicts.append({file.name: file.read_text() for file in (bench.folder / "verdicts").iterdir()})
        return seconds

    def ours(*flags: str, anew: bool = True) -> float:
        if anew:
            bench.remove("results", "reports")
        seconds, document = bench.harness("matrix", *_cells(versions, pythons, ["get_from_buffer"]), *flags)
        if not flags:
            _require_stacks(document["cells"])
        mine = {f"{cell['version']} {minor_of(cell['python'])}": cell["outcome"] for cell in document["cells"]}
        for theirs in verdicts:
            require_same("verdicts", mine, theirs)
        return seconds

    cold = baseline()
    yield speedup("8 cells, empty cache", ours(), cold, "serial nox", 4.5)
    serial, parallel = baseline("-r"), baseline("-r", "-j", "2")
    pairs = [(ours("--stacks=never"), ours()) for _ in range(5)]
    bare, warm = (median(times) for times in zip(*pairs, strict=True))
    yield speedup("8 cells, warm", warm, serial, "serial nox", 22)
    yield speedup("8 cells, warm", warm, parallel, "nox -j 2", 8)
    unchanged = median(ours(anew=False) for _ in range(5))
    yield speedup("8 cells, nothing changed", unchanged, serial, "serial nox", 50)
    yield _cost_of_stacks("8 cells", warm, bare)

    def crash(*flags: str) -> float:
        bench.remove("results", "reports")
        seconds, document = bench.harness("matrix", *_cells(["3.6.0"], ["3.13"], ["get_from_buffer"]), *flags)
        if not flags:
            _require_stacks(document["cells"])
        return seconds

    pairs = [(crash(), crash("--stacks=never")) for _ in range(5)]
    yield _cost_of_stacks("1 crashing cell", *(median(times) for times in zip(*pairs, strict=True)))


def _cost_of_stacks(work: str, seconds: float, bare: float) -> Row:
    measured = f"{seconds:.2f} s; --stacks never {bare:.2f} s"
    return Row(f"{work}, with stacks", measured, f"{seconds / bare:.2f}x", "1.5x or less", seconds <= 1.5 * bare)


def bisect(bench: Bench) -> Iterator[Row]:
    versions = [f"3.{minor}.0" for minor in range(1, 7)]
    runs = []
    for _ in range(4):
        bench.remove("results", "reports")
        runs.append(bench.harness("bisect", "--good", versions[0], "--bad", versions[-1], "--python", "3.11"))
        _require_stacks([probe for probe in runs[-1][1]["probes"] if probe["version"] == versions[-1]])
    del runs[0]  # it filled the cache

    for version in versions:
        bench.timed("uv", "venv", "--python", bench.python("3.11"), version)
        install = ["uv", "pip", "install", "--python", f"./{version}", "--compile-bytecode"]
        bench.timed(*install, f"iree-base-compiler=={version}")
    wrapper = bench.folder / "try.sh"
    wrapper.write_text(f'#!/bin/sh\ntimeout 30 "./$1/bin/python" "{REPRO}" || exit 1\n')
    wrapper.chmod(0o755)
    start, _ = bench.timed("bisecter", "start", ",".join(versions))
    search, output = bench.timed("bisecter", "run", wrapper)
    first_bad = max(versions, key=output.rfind)
    require_same("first bad build", {answer["changes"][0]["bad"] for _, answer in runs}, {first_bad})
    yield speedup("bisect 3.1.0 to 3.6.0, warm", median(s for s, _ in runs), start + search, "bisecter", 13)


def torch(bench: Bench) -> Iterator[Row]:
    words = _cells(["3.6.0", "3.7.0", "3.8.0"], ["3.13"], TORCH_REPROS)
    bench.harness("matrix", *words)
    bench.remove("cache/envs", "results", "reports")
    seconds, document = bench.harness("matrix", *words)
    _require_stacks(document["cells"])
    floor = sum(_bare_run(bench, cell) for cell in document["cells"]) / cores()
    ratio = seconds / floor
    measured = f"{seconds:.1f} s; floor {floor:.1f} s"
    yield Row("12 torch cells, new environments", measured, f"{ratio:.2f}x", "1.1x or less", ratio <= 1.1)


def _bare_run(bench: Bench, cell: dict[str, Any]) -> float:
    """The script alone, in the environment that the harness left warm."""
    for ready in bench.cache.glob("envs/*/ready.json"):
        wheels = json.loads(ready.read_text())["wheels"]
        if cell["wheel"] in wheels and set(wheels.values()) == set(cell["installed"]):
            script = ROOT / "repros" / f"{cell['repro']}.py"
            ending = '"$0" "$1" && echo clean || echo fatal'
            seconds, outcome = bench.timed("sh", "-c", ending, ready.with_name("venv") / "bin/python", script)
            require_same(cell["repro"], cell["outcome"], outcome.split()[-1])
            return seconds
    raise SystemExit(f"no environment for {cell['wheel']}")
