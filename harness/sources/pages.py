"""The wheels that one index, flat page or folder lists."""

from __future__ import annotations

import hashlib
import json
import re
import time
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from packaging.utils import parse_sdist_filename, parse_wheel_filename

from harness.model.builds import Wheel
from harness.model.digests import digest
from harness.model.errors import Inconclusive
from harness.model.settings import without_credentials
from harness.system.files import local_path, read_json, write_json

if TYPE_CHECKING:
    from pypi_simple import DistributionPackage
    from requests import Response

MAX_PAGE_BYTES = 200_000_000
PAGE_SECONDS = 300


@dataclass(frozen=True)
class WheelHost:
    """A flat page or folder, or an index (the default one if `url` is None). `absent` statuses count as 404."""

    url: str | None
    flat: bool
    absent: tuple[int, ...] = ()


@dataclass(frozen=True)
class Listing:
    """The files that one index, page or folder lists.

    `files` include source archives, which show that a release exists. `problem` says why it may be old.
    """

    files: tuple[Wheel, ...] = ()
    problem: str | None = None
    known: bool = True


def describe_file(filename: str, url: str, **details: Any) -> Wheel | None:
    """None for a file that is no distribution, or whose name is not safe as a path or in a requirement."""
    if not re.fullmatch(r"[\w.+!-]+", filename, re.ASCII):
        return None
    try:
        name, version = (parse_wheel_filename if filename.endswith(".whl") else parse_sdist_filename)(filename)[:2]
    except ValueError:
        return None
    address = re.sub(r"\s", "%20", without_credentials(url).partition("#")[0])
    return Wheel(name, str(version), filename, address, **details)


def read_listing(host: WheelHost, package: str, cache: Path, *, offline: bool) -> Listing:
    """A stored copy serves for as long as the server allows, offline, and when the server fails."""
    if host.url and (path := local_path(host.url)):
        return Listing(tuple(_local_files(path if host.flat else path / package)))
    name = digest(without_credentials(host.url or ""), "" if host.flat else package)
    stored = read_json(cache / f"{name}.json")
    if not offline and not (stored and 0 <= time.time() - stored["at"] < stored["max_age"]):
        try:
            stored = _fetch(host, package, stored or {})
        except Inconclusive as problem:
            return Listing(_files(stored), str(problem), known=bool(stored))
        write_json(cache / f"{name}.json", stored)
    if not stored:
        return Listing((), f"offline, and the list of {package} builds is not in the cache", known=False)
    return Listing(_files(stored))


def _files(stored: Any) -> tuple[Wheel, ...]:
    return tuple(Wheel(**entry) for entry in stored["files"]) if stored else ()


def _local_files(path: Path) -> list[Wheel]:
    page = path / "index.html" if path.is_dir() else path
    files = [describe_file(file.name, file.as_uri(), size=file.stat().st_size) for file in _distributions(path)]
    if not files and page.is_file():
        return _parse(page.read_bytes(), page.as_uri(), is_json=False)
    return [file for file in files if file]


def _distributions(folder: Path) -> list[Path]:
    return sorted(file for pattern in ("*.whl", "*.tar.gz") for file in folder.glob(pattern) if file.is_file())


def _client_defaults() -> list[str]:
    from pypi_simple import ACCEPT_JSON_PREFERRED, PYPI_SIMPLE_ENDPOINT

    return [PYPI_SIMPLE_ENDPOINT, ACCEPT_JSON_PREFERRED]


def _fetch(host: WheelHost, package: str, earlier: dict[str, Any]) -> dict[str, Any]:
    """A page that has not changed since the `earlier` copy needs no parser, whose import is a tenth of a warm run."""
    from harness.sources.http import Retry, chunks, fetch

    default_index, accept = defaults = earlier.get("defaults") or _client_defaults()

    def read(response: Response) -> dict[str, Any]:
        body = bytearray()
        for chunk in chunks(response, PAGE_SECONDS):
            body += chunk
            if len(body) > MAX_PAGE_BYTES:
                raise Inconclusive(f"the list of {package} builds is larger than {MAX_PAGE_BYTES // 10**6} MB")
        max_age = re.search(r"\bmax-age=(\d+)", response.headers.get("Cache-Control", ""))
        page = digest(hashlib.sha256(body).hexdigest(), response.url)
        facts = {"max_age": min(int(max_age[1]), 600) if max_age else 0, "page": page}
        if page == earlier.get("page"):
            return {**facts, "files": earlier["files"]}
        try:
            files = _parse(bytes(body), response.url, "json" in response.headers.get("Content-Type", ""))
        except Exception as error:
            raise Retry("the answer is not a package listing") from error
        return {**facts, "files": [vars(file) for file in files]}

    url = host.url or default_index
    what = f"the list of {package} builds"
    if host.flat:
        found = fetch(url, what, read, "text/html")
        if found is None:
            raise Inconclusive(f"cannot fetch {what}: the page of wheels answered 404")
    else:
        found = fetch(f"{url.rstrip('/')}/{package}/", what, read, accept, host.absent)
    return {"at": time.time(), "defaults": defaults, **(found or {"max_age": 0, "files": []})}


def _parse(body: bytes, url: str, is_json: bool) -> list[Wheel]:
    from pypi_simple import ProjectPage

    page = ProjectPage.from_json_data(json.loads(body), url) if is_json else ProjectPage.from_html("", body, url)
    return [file for entry in page.packages if (file := _from_entry(entry))]


def _from_entry(entry: DistributionPackage) -> Wheel | None:
    sha256 = entry.digests.get("sha256", "").lower()
    uploaded = entry.upload_time and entry.upload_time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    # The name comes from the address: on a release page, a link's text may be anything.
    return describe_file(
        unquote(urlsplit(entry.url).path.rpartition("/")[2]),
        entry.url,
        sha256=sha256 if re.fullmatch("[0-9a-f]{64}", sha256) else None,
        size=entry.size,
        uploaded=uploaded,
        requires_python=entry.requires_python,
        yanked=entry.is_yanked,
    )
