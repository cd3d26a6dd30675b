"""Asks py-rattler to list, solve or install. This file is a program of its own, run as `worker.py REQUEST ANSWER`.

rattler has threads of its own and cannot be interrupted, so it runs under a keeper as uv does. It may be installed
only for this program, which therefore imports nothing of the harness.
"""

from __future__ import annotations

import asyncio
import json
import sys
from pathlib import Path
from typing import Any

import rattler
from rattler.exceptions import SolverError


async def answer(request: dict[str, Any]) -> Any:
    channel = rattler.Channel(request["channel"])
    client = rattler.Client.from_config(rattler.Config.load_from_default_locations("pixi"))
    if "install" in request:
        records = [_record(fields, channel, Path(request["scratch"])) for fields in request["install"]]
        packages = Path(request["packages"])
        await rattler.install(
            records, request["prefix"], packages, execute_link_scripts=False, show_progress=False, client=client
        )
        return None
    source = rattler.SourceConfig(cache_action="force-cache-only" if request["offline"] else "cache-or-fetch")
    gateway = rattler.Gateway(request["repodata"], source, client=client)
    if "list" in request:
        found = await gateway.query([channel], [rattler.Subdir.current(), "noarch"], [request["list"]], recursive=False)
        return [_fields(record) for records in found for record in records]
    machine = rattler.VirtualPackage.detect()
    return list(map(_fields, await rattler.solve([channel], request["solve"], gateway, virtual_packages=machine)))


def _fields(record: rattler.RepoDataRecord) -> dict[str, Any]:
    """Without its address, which is made again from whichever mirror is set then."""
    return {name: value for name, value in json.loads(record.to_json()).items() if name not in ("url", "channel")}


def _record(fields: dict[str, Any], channel: rattler.Channel, scratch: Path) -> rattler.RepoDataRecord:
    (scratch / "index.json").write_text(json.dumps(fields))
    package = rattler.PackageRecord.from_index_json(scratch / "index.json", fields.get("size"), fields.get("sha256"))
    return rattler.RepoDataRecord(
        package, fields["fn"], f"{channel.base_url}{fields['subdir']}/{fields['fn']}", channel.base_url
    )


def main() -> None:
    try:
        reply = {"answer": asyncio.run(answer(json.loads(Path(sys.argv[1]).read_text())))}
    except Exception as error:
        reply = {"error": str(error) or type(error).__name__, "conflict": isinstance(error, SolverError)}
    Path(sys.argv[2]).write_text(json.dumps(reply))


if __name__ == "__main__":
    main()
