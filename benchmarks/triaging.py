"""How long a whole triage takes, from a model that gives wrong values to its operation, its pass and a small file."""

from __future__ import annotations

import json
import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.bench import Bench, Row, cpu_seconds, require_same
from benchmarks.reducing import LARGE

OWN = shlex.join([str(LARGE / "keyword_spotter.py"), "--bad=3.12.0"])
MOST_SECONDS, MOST_HAND_OVERS = 300, 15


def triage(bench: Bench, inputs: Sequence[str] = ()) -> Iterator[Row]:
    """Each input is a file and its options, as `triage` takes them."""
    for text in inputs or [OWN]:
        name, *options = shlex.split(text)
        file = Path(name).expanduser().resolve()
        command = [sys.executable, "-m", "harness", "triage", str(file), *options, "--json"]
        command.append(f"--cache-dir={bench.cache}")
        first = json.loads(bench.timed(*command)[1])  # installs every build, outside the timings
        _forget(bench)
        before = cpu_seconds()
        seconds, output = bench.timed(*command)
        cpu, found = cpu_seconds() - before, json.loads(output)

        location, reduced = _location(found), found["reduced"]
        require_same(f"{file.name}, the passes", location["passes"], _location(first)["passes"])
        if not reduced:
            raise SystemExit(f"{file.name} was not reduced")
        runs = sum(sum(probe["counts"].values()) for probe in found["probes"] if probe["seconds"])
        measured = (
            f"{seconds:.0f} s, {cpu:.0f} s of CPU; {runs} runs to bisect, {reduced['runs']} to reduce, "
            f"{location['hand_overs']} hand-overs; {location['operation']} in {', '.join(location['passes'])}"
        )
        met = seconds <= MOST_SECONDS and location["hand_overs"] <= MOST_HAND_OVERS
        yield Row(f"triage {file.name}", measured, "", f"{MOST_SECONDS} s, {MOST_HAND_OVERS} hand-overs", met)


def _forget(bench: Bench) -> None:
    """All that a triage found. The environments stay."""
    bench.remove("results", "reports", "cache/captures", "cache/reductions")


def _location(found: Any) -> Any:
    for change in found["changes"]:
        if (location := change["location"]) and location["operation"] and location["passes"]:
            return location
    raise SystemExit("the triage found no operation, or no pass")
