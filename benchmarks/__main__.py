import sys
import tempfile
from pathlib import Path

from benchmarks import noise, size, speed
from benchmarks.bench import Bench
from harness.model.errors import suggest
from harness.system.machine import cores

GROUPS = {
    f.__name__: f for f in (speed.small, speed.bisect, speed.torch, size.disk, size.scale, size.report, noise.slowdown)
}

for name in sys.argv[1:]:
    if name not in GROUPS:
        sys.exit(f"unknown benchmark '{name}'.{suggest(name, GROUPS)}")
print(f"On {cores()} cores.\n\n| Work | Measured | Ratio | Target | Met |\n|---|---|---|---|---|", flush=True)
for name in sys.argv[1:] or GROUPS:
    with tempfile.TemporaryDirectory(prefix="repro-matrix-bench-") as folder:
        bench = Bench(Path(folder))
        bench.harness("cache")  # has nox install the harness, outside the timings
        for row in GROUPS[name](bench):
            print(
                f"| {row.work} | {row.measured} | {row.ratio} | {row.target} | {'yes' if row.met else 'no'} |",
                flush=True,
            )
