"""Requests with bounded retries. uv's own variables set the limits, so that both behave alike."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import TypeVar

import requests
from requests.adapters import HTTPAdapter

from harness.model.digests import digest
from harness.model.errors import Inconclusive
from harness.system.child import check_interrupted, pause
from harness.system.waits import waiting_for

T = TypeVar("T")
LONGEST_PAUSE = 10.0
DOWNLOAD_SECONDS = 3600
_CONNECTIONS = HTTPAdapter()  # kept open, since each new one reads all the trusted certificates again


class Retry(Exception):
    """A response that arrived, but damaged."""


def _setting(name: str, default: int) -> int:
    value = os.environ.get(name, "")
    return int(value) if value.isdigit() else default


def _session() -> requests.Session:
    """It shares its connections with the others, and no cookie."""
    session = requests.Session()
    session.mount("https://", _CONNECTIONS)
    return session


def fetch(
    url: str,
    what: str,
    read: Callable[[requests.Response], T],
    accept: str = "*/*",
    absent: Collection[int] = (),
    *,
    headers: Mapping[str, str] | None = None,
    redirects: bool = True,
    check: Callable[[requests.Response], None] = lambda _: None,
) -> T | None:
    """What `read` makes of the response, or None if there is no such page. Errors name `what`, not the URL.

    `check` sees each response first, and may raise. Without `redirects`, `read` is given a redirect as it came.
    """
    retries, timeout = _setting("UV_HTTP_RETRIES", 3), _setting("UV_HTTP_TIMEOUT", 30)
    verify = os.environ.get("SSL_CERT_FILE") or True
    sent = {"Accept": accept, **(headers or {})}
    for attempt in range(retries + 1):
        delay = 0.25 * 2**attempt
        try:
            with _session().get(
                url, headers=sent, timeout=timeout, stream=True, verify=verify, allow_redirects=redirects
            ) as reply:
                check(reply)
                if reply.status_code in (404, *absent):
                    return None
                if reply.ok:
                    return read(reply)
                cause = f"the server answered {reply.status_code}"
                if reply.status_code not in (408, 429) and reply.status_code < 500:
                    hint = "; check the credentials" if reply.status_code in (401, 403) else ""
                    raise Inconclusive(f"cannot fetch {what}: {cause}{hint}")
                asked = reply.headers.get("Retry-After", "")
                delay = float(asked) if asked.isdigit() else delay
        except Retry as damage:
            cause = str(damage)
        except requests.Timeout:
            cause = f"the server sent nothing for {timeout} s"
        except requests.exceptions.SSLError:
            cause = "the server's certificate is not trusted; set SSL_CERT_FILE"
        except requests.RequestException:
            cause = "the connection failed, stalled or was cut short"
        if attempt < retries:
            with waiting_for(f"another try at {what}, as {cause}"):
                pause(min(delay, LONGEST_PAUSE))
    raise Inconclusive(f"cannot fetch {what}: {cause} (tried {retries + 1} times)")


def chunks(response: requests.Response, seconds: float) -> Iterator[bytes]:
    deadline = time.monotonic() + seconds
    for chunk in response.iter_content(1 << 16):
        check_interrupted()
        if time.monotonic() > deadline:
            raise Retry("the server is too slow")
        yield chunk


def stamp_of(url: str, what: str) -> str | None:
    """Text that changes when the file does: what the server says of it, or else its hash. None if it is gone."""

    def read(response: requests.Response) -> str:
        marks = [response.headers.get(name, "") for name in ("ETag", "Last-Modified")]
        if any(marks):
            return digest(marks, response.headers.get("Content-Length"))
        content = hashlib.sha256()
        for chunk in chunks(response, DOWNLOAD_SECONDS):
            content.update(chunk)
        return content.hexdigest()

    return fetch(url, what, read)
