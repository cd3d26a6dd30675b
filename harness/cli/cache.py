"""`repro-matrix cache`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime

from harness.cli.options import SIZE, add_cache, add_json
from harness.environments.disk import Disk
from harness.environments.uv import Uv
from harness.model.settings import Locations
from harness.report.terminal import Terminal
from harness.system import machine
from harness.system.text import count, format_size

SHOWN = 20


def configure(parser: ArgumentParser) -> None:
    help_text = "evict idle environments until the cache is within SIZE (default: its budget; 0 evicts all)"
    parser.add_argument("--prune", type=SIZE, nargs="?", const=-1, metavar="SIZE", help=help_text)
    add_cache(parser)
    add_json(parser)


def run(args: Namespace) -> int:
    terminal = Terminal(json_only=args.json)
    folder = machine.cache_dir(args.cache_dir)
    disk = Disk(folder, Uv(folder, Locations()), machine.cache_budget(args.cache_budget))
    size = disk.measure() if (folder / "id.json").exists() else 0  # any other folder is not ours to prune
    if args.prune is not None and size:
        disk.trim(disk.budget if args.prune < 0 else args.prune)
        before, size = size, disk.measure()
        terminal.show(f"Freed {format_size(max(0, before - size))}.")
    environments = [
        {
            "python": facts["python"],
            "build": facts["build"],
            "packages": len(facts["wheels"]),
            "last_used": datetime.fromtimestamp(slot.last_used, UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        }
        for slot in reversed(disk.slots())
        if size and (facts := slot.facts)
    ]
    for entry in environments[:SHOWN]:
        terminal.show(
            f"{entry['last_used']}  Python {entry['python']:<8} {entry['build']}, {count(entry['packages'], 'package')}"
        )
    terminal.show(
        f"{folder}: {format_size(size)} of {format_size(disk.budget)}, {count(len(environments), 'environment')}."
    )
    terminal.document({"folder": str(folder), "bytes": size, "budget": disk.budget, "environments": environments})
    return 0
