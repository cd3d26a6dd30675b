"""How disk, memory, time and the report grow."""

from __future__ import annotations

import hashlib
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import psutil

from benchmarks.bench import ROOT, Bench, Row
from harness.report.files import write_reports
from harness.store.codec import record_fields, record_from_fields
from harness.store.results import Results
from harness.system.text import format_size

TOY_BUILDS = 10
# Changes one filter, and answers once the frame that shows the result has been drawn.
FILTER = """([name, value]) => new Promise((done) => {
  const select = document.getElementById(`filter-${name}`), started = performance.now();
  select.value = value;
  select.dispatchEvent(new Event("change", { bubbles: true }));
  requestAnimationFrame(() => setTimeout(() => done(performance.now() - started)));
})"""


def disk(bench: Bench) -> Iterator[Row]:
    words = ["--repro=get_from_buffer", "--build=iree-base-compiler<=3.14.0", "--stacks=never"]
    _, document = bench.harness("matrix", *words)
    used, unshared = bench.disk(bench.cache), bench.disk(bench.cache / "envs", "-l")
    work = f"disk, {len({cell['version'] for cell in document['cells']})} IREE releases x 5 Pythons"
    distinct = _distinct_bytes(bench.cache / "envs")
    measured = f"{format_size(used)}; distinct files {format_size(distinct)}; unshared {format_size(unshared)}"
    yield Row(work, measured, f"{used / distinct:.2f}x", "1.05x or less", used <= 1.05 * distinct)


def _distinct_bytes(folder: Path) -> int:
    """The size of the installed files, counting each content once, however it is linked."""
    files = {path.stat().st_ino: path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()}
    sizes = {}
    for path in files.values():
        with path.open("rb") as file:
            sizes[hashlib.file_digest(file, "sha256").digest()] = path.stat().st_size
    return sum(sizes.values())


def scale(bench: Bench) -> Iterator[Row]:
    (bench.folder / "repros").mkdir()
    (bench.folder / "matrix.yaml").write_text("profiles: {default: {builds: toy}}\n")
    for version in range(1, TOY_BUILDS + 1):
        bench.wheel("toy", version, "")
    (few, _), (many, memory) = (_toy_matrix(bench, cells) for cells in (500, 5000))
    yield Row("memory at 5,000 cells", format_size(memory), f"{memory / 2e8:.2f} of the limit", "200 MB", memory <= 2e8)
    measured = f"{many * 1000:.0f} ms; at 500, {few * 1000:.0f} ms"
    yield Row("time per cell at 5,000", measured, f"{many / few:.2f}x", "1x or less", many <= few)


def _toy_matrix(bench: Bench, cells: int) -> tuple[float, int]:
    """Seconds for each cell, and the peak memory of the harness's own process."""
    bench.remove("cache", "results")
    for number in range(cells // TOY_BUILDS):
        (bench.folder / f"repros/r{number}.py").write_text(f"assert {number} % 4, 'planted {number}'\n")
    words = ["matrix", "--no-index", "--find-links=.", f"--python={sys.executable}", f"--cache-dir={bench.cache}"]
    quiet = subprocess.DEVNULL
    started, peak = time.perf_counter(), 0
    run = psutil.Popen([sys.executable, "-m", "harness", *words], cwd=bench.folder, stdout=quiet, stderr=quiet)
    while run.poll() is None:
        with suppress(OSError, IndexError):
            peak = int(Path(f"/proc/{run.pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
        time.sleep(0.05)
    seconds = time.perf_counter() - started
    if run.returncode or len(Results(bench.folder / "results").records) != cells:
        raise SystemExit(f"the matrix of {cells} cells did not finish")
    return seconds / cells, peak


def report(bench: Bench) -> Iterator[Row]:
    from playwright.sync_api import sync_playwright

    _build_report(bench, 10)  # so that neither size pays for the imports
    few, many = (min(_build_report(bench, cells) for _ in range(2)) for cells in (1000, 10_000))
    yield Row(
        "report of 10,000 cells",
        f"{many:.2f} s; of 1,000, {few:.2f} s",
        f"{many / few:.1f}x",
        "about 10x",
        many < 12 * few,
    )
    page_file = bench.folder / "reports/index.html"
    size = page_file.stat().st_size
    yield Row("its page", format_size(size), f"{size / 1e7:.2f} of the limit", "10 MB", size < 1e7)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{page_file.as_uri()}#grid")
        page.locator("#filters").scroll_into_view_if_needed()
        steps = [
            ("outcome", "hang"),
            ("python", "3.11"),
            ("outcome", ""),
            ("python", ""),
            ("family", "iree"),
            ("family", ""),
        ]
        slowest = max(page.evaluate(FILTER, list(step)) for step in steps)
    yield Row("its slowest filter", f"{slowest:.0f} ms", f"{slowest / 200:.2f} of the limit", "200 ms", slowest < 200)


def _build_report(bench: Bench, cells: int) -> float:
    """From the committed failures and passes, each given an output of its own so that none is shared."""
    bench.remove("results")
    real = [record for record in Results(ROOT / "results").records if record.has_verdict]
    results = Results(bench.folder / "results")
    for number, record in zip(range(cells), cycle(real)):
        python, build, repro = number % 5, number // 5 % 100, number // 500
        day = f"{2020 + build // 12}-{build % 12 + 1:02}-01"
        fields = record_fields(record) | {"repro": f"repro{repro}", "python": f"3.{9 + python}.0", "code_digest": ""}
        fields |= {"package": "iree-base-compiler", "family": "iree", "version": f"1.{build}", "released": day}
        fields |= {"era": 0, "workaround": None, "held": False, "stderr": f"{record.evidence.stderr}run {number}\n"}
        results.add(record_from_fields(fields))
    started = time.perf_counter()
    write_reports(Results(results.folder), bench.folder / "reports")
    return time.perf_counter() - started
