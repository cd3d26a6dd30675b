"""Text from repros and indexes, made safe to store and to show."""

from __future__ import annotations

import re
import socket
import sys
import tempfile
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote, urlsplit

from harness.model.errors import BadInput

_ESCAPES = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,512}(\x07|\x1b\\))")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_USERINFO = re.compile(r"(?<=://)[^/\s@]{1,2048}@")
_URL = re.compile(r"https?://[^\s'\"`<>)]+")
_BEFORE_HOST = (r"\w@", "://", r"\bon ", "[Hh]ost[ =]", "[Hh]ost: ", "[Hh]ostname[ =]", "[Hh]ostname: ", "nodename='")
_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}


def printable(text: str) -> str:
    """Without terminal escapes or control characters, other than newline and tab."""
    return _CONTROLS.sub("\ufffd", _ESCAPES.sub("", text).replace("\r\n", "\n"))


def is_text(text: str) -> bool:
    """Whether it can be shown as it is."""
    return not _CONTROLS.search(text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def without_userinfo(text: str) -> str:
    return _USERINFO.sub("", text)


def without_urls(text: str) -> str:
    """An installer's message, with each URL cut down to its last part."""
    return _URL.sub(lambda url: "<index>/" + _last_part(url[0]), text)


def _last_part(url: str) -> str:
    path = url.partition("://")[2].partition("/")[2]
    return re.split("[?#]", path)[0].rstrip("/").rpartition("/")[2]


def clip(text: str, head: int, tail: int) -> str:
    if len(text) <= head + tail:
        return text
    start = text[:head] + "\n" if head else ""
    return f"{start}[... cut ...]\n{text[len(text) - tail :]}"


class Scrubber:
    """Replaces this machine's paths, its name, and the hosts and credentials of the user's indexes."""

    def __init__(self, paths: Mapping[str, str], urls: Iterable[str] = ()) -> None:
        machine = {str(Path.home()): "~", str(Path.cwd()): "<cwd>", tempfile.gettempdir(): "<tmp>"}
        places = {sys.prefix: "<harness>", **machine, **paths}
        self._names = {path: name for path, name in places.items() if path not in ("", "/", "/usr", "/tmp")}
        self._names |= {str(Path(path).resolve()): name for path, name in self._names.items()}
        host = socket.gethostname()
        words = {host: "<host>"}
        for url in map(urlsplit, urls):
            secret = url.password or url.username or ""
            words |= {url.hostname or "": "<index>", secret: "<secret>", unquote(secret): "<secret>"}
        words.pop("", None)
        patterns = {path: re.escape(path) + r"(?![\w-])" for path in self._names}
        patterns |= {word: rf"(?<![\w.-]){re.escape(word)}(?![\w-]|\.\w)" for word in words}
        if host.isalpha():  # a word such as `vm` means other things too, so it counts only where a host would stand
            before = "|".join(f"(?<={start})" for start in _BEFORE_HOST)
            patterns[host] = rf"(?:{before}){re.escape(host)}(?![\w-]|\.\w| [a-z]+\b(?!:))"
        self._names |= words
        self._pattern = re.compile("|".join(patterns[key] for key in sorted(patterns, key=len, reverse=True)))

    def __call__(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._names[found[0]], without_userinfo(printable(text)))


def parse_size(text: str) -> int:
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?([kmgt]?)(i?)b?", text.strip().lower())
    if not found:
        raise BadInput(f"'{text}' is not a size. Write it like 500MB or 25GB.")
    unit = 1024 ** list(_UNITS).index(found[2]) if found[3] else _UNITS[found[2]]
    return int(float(found[1]) * unit)


def format_size(size: float) -> str:
    if size >= 1e9:
        return f"{size / 1e9:.1f} GB"
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"


def count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")
