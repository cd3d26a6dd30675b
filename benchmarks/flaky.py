"""Whether taking stacks changes how often a race crashes."""

from __future__ import annotations

import subprocess
from collections.abc import Iterator
from math import sqrt

from benchmarks.bench import Bench, Row
from harness.model.repros import Repro
from harness.probe.launch import RunSpec
from harness.probe.supervisor import supervise

RUNS = 300
# https://github.com/python-greenlet/greenlet/issues/324: the thread aborts if it wakes before the process has ended.
RACE = """
import threading
import time

import greenlet


def doze():
    while True:
        greenlet.greenlet(time.sleep).switch(0.001)


threading.Thread(target=doze, daemon=True).start()
time.sleep(0.03)
"""


def flaky(bench: Bench) -> Iterator[Row]:
    bench.timed("uv", "venv", "--python", bench.python("3.10"), "race")
    bench.timed("uv", "pip", "install", "--python", "./race", "greenlet==2.0.0rc3")
    python, script = bench.folder / "race/bin/python", bench.folder / "race.py"
    script.write_text(RACE)
    spec = RunSpec(Repro("race", script.name, RACE, ""), str(python), 30, 10**9)
    bare = traced = stacks = 0
    for _ in range(RUNS):
        if subprocess.run([python, script], capture_output=True, env={}).returncode != 0:
            bare += 1
        evidence = supervise(spec)
        if evidence.status != 0:
            traced += 1
        if evidence.stack is not None:
            stacks += 1
    rate = (bare + traced) / (2 * RUNS)
    is_alike = abs(bare - traced) <= 2 * sqrt(2 * RUNS * rate * (1 - rate))  # two standard errors of the difference
    measured = f"{traced} abort, {stacks} with a stack; bare {bare}"
    ratio = f"{traced / bare:.2f}x" if bare else ""
    yield Row(f"{RUNS} runs of a race at exit", measured, ratio, "within chance", is_alike and stacks == traced > 0)
