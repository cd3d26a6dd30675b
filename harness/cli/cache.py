"""`repro-matrix cache`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from harness.cli.options import add_cache, add_json
from harness.cli.values import SIZE
from harness.environments.cache import Cache
from harness.model.settings import Locations, Options
from harness.report.terminal import Terminal
from harness.system.text import count, format_size

EXAMPLES = """
repro-matrix cache
repro-matrix cache --prune 5GB
"""


SHOWN = 20


def configure(parser: ArgumentParser) -> None:
    help_text = "evict idle environments until the cache is within SIZE (default: its budget; 0 evicts all)"
    parser.add_argument("--prune", type=SIZE, nargs="?", const=-1, metavar="SIZE", help=help_text)
    add_cache(parser)
    add_json(parser)


def run(args: Namespace) -> int:
    terminal = Terminal(json_only=args.json)
    cache = Cache(Options(args.cache_dir, args.cache_budget), Locations())
    disk = cache.disk
    size = disk.measure() if cache.is_ours else 0
    if args.prune is not None and size:
        disk.prune(disk.budget if args.prune < 0 else args.prune)
        before, size = size, disk.measure()
        terminal.show(f"Freed {format_size(max(0, before - size))}.")
    entries = cache.entries() if size else []
    for entry in entries[:SHOWN]:
        terminal.show(f"{entry.last_used}  Python {entry.python:<8} {entry.build}, {count(entry.packages, 'package')}")
    usage = f"{format_size(size)} of {format_size(disk.budget)}"
    terminal.show(f"{cache.folder}: {usage}, {count(len(entries), 'environment')}.")
    listed = list(map(asdict, entries))
    terminal.document({"folder": str(cache.folder), "bytes": size, "budget": disk.budget, "environments": listed})
    return 0
