import sys
import tempfile
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks import answers, crowding, flaky, noise, reducing, scripts, size, speed, suites, triaging
from benchmarks.bench import Bench, Row
from harness.model.errors import suggest
from harness.system.machine import cores

parser = ArgumentParser(prog="nox -s bench --")
parser.add_argument("groups", nargs="*", metavar="GROUP", help="default: all")
parser.add_argument(
    "--input",
    action="append",
    default=[],
    metavar="FOLDER|FILE|FILE,PACKAGE,BAD,GOOD,PYTHON",
    help="for the reduce, confine and forks groups, in place of their own. The triage group takes 'FILE OPTIONS', "
    "and answers takes one of its kinds, such as 'a hang'.",
)
args = parser.parse_intermixed_args()

GROUPS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    f.__name__: f
    for f in (speed.small, speed.bisect, speed.torch, size.disk, size.scale, size.report, flaky.flaky, noise.slowdown)
}
GROUPS["crowded"] = crowding.crowded
GROUPS["suite"] = suites.suite
GROUPS["reduce"] = partial(reducing.reduce, inputs=args.input)
GROUPS["confine"] = partial(reducing.confine, inputs=args.input)
GROUPS["forks"] = partial(reducing.forks, inputs=args.input)
GROUPS["scripts"] = scripts.scripts
GROUPS["answers"] = partial(answers.answers, inputs=args.input)
GROUPS["triage"] = partial(triaging.triage, inputs=args.input)

for name in args.groups:
    if name not in GROUPS:
        sys.exit(f"unknown benchmark '{name}'.{suggest(name, GROUPS)}")
print(f"On {cores()} cores.\n\n| Work | Measured | Ratio | Target | Met |\n|---|---|---|---|---|", flush=True)
for name in args.groups or (["reduce"] if args.input else GROUPS):
    with tempfile.TemporaryDirectory(prefix="repro-matrix-bench-") as folder:
        bench = Bench(Path(folder))
        bench.harness("cache")  # has nox install the harness, outside the timings
        for row in GROUPS[name](bench):
            print(
                f"| {row.work} | {row.measured} | {row.ratio} | {row.target} | {'yes' if row.met else 'no'} |",
                flush=True,
            )
