"""An issue on GitHub, with its comments and attachments, through the REST API."""

from __future__ import annotations

import json
import os
import re
import time
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

import requests

from harness.model.errors import BadInput, Inconclusive
from harness.sources.http import chunks, fetch
from harness.system.text import without_userinfo

GITHUB, GITHUB_API, GITHUB_FILES = "https://github.com", "https://api.github.com", ".githubusercontent.com"
MOST_PAGES, MOST_REDIRECTS, MOST_ATTACHMENTS = 5, 5, 20
MOST_REPLY_BYTES, SECONDS = 10_000_000, 300
_ISSUE = re.compile(r"/([\w.-]+)/([\w.-]+)/(?:issues|pull)/(\d{1,9})/?")
_ATTACHMENT = re.compile(r"/(?:user-attachments|[\w.-]+/[\w.-]+)/files/\d+/([^/]+)")
_LINK = re.compile(r"https?://[^\s<>()\[\]\"'`]{1,2000}")
_GIST = re.compile(r"https://gist\.github\.com/(?:[\w-]+/)?([0-9a-f]{20,32})\b")


@dataclass(frozen=True)
class Post:
    """The description of an issue, or one comment. `anchor` is what follows # in its address."""

    author: str
    text: str
    anchor: str = ""


@dataclass
class Thread:
    """An issue's posts, the first of which starts with its title, and its attachments. `notes` tell what is missing."""

    posts: list[Post]
    attachments: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class Elsewhere(Exception):
    """An address, or a redirect, that leads off the tracker's own hosts."""


class TooLarge(Exception):
    """A reply that is past its limit."""


class Tracker:
    """The tracker of one issue: github.com, or a server of GitHub Enterprise.

    GITHUB_API_URL replaces the address of github.com's API, as in GitHub Actions. A token is sent only to that API.
    """

    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(without_userinfo(url))
        except ValueError:
            parts = urlsplit("")
        issue = _ISSUE.fullmatch(parts.path)
        if not issue or not parts.netloc:
            raise BadInput(f"{without_userinfo(url)} is not an issue's address, such as {GITHUB}/OWNER/NAME/issues/1.")
        self.owner, self.repository, self.number = issue.groups()
        self.anchor = parts.fragment
        self._is_github = parts.netloc.lower() in ("github.com", "www.github.com")
        self._site = GITHUB if self._is_github else f"{parts.scheme}://{parts.netloc}".lower()
        self.url = f"{self._site}/{self.owner}/{self.repository}/issues/{self.number}"
        if self._is_github:
            self._api = os.environ.get("GITHUB_API_URL", GITHUB_API).rstrip("/")
            self._token = os.environ.get("GH_TOKEN") or os.environ.get("GITHUB_TOKEN")
        else:
            self._api, self._token = f"{self._site}/api/v3", None

    def thread(self, most_bytes: int) -> Thread:
        """`most_bytes` is for all the attachments together."""
        address = f"{self._api}/repos/{self.owner}/{self.repository}/issues/{self.number}"
        try:
            issue = self._ask(address)[0]
            if issue is None:
                raise BadInput(f"there is no issue at {self.url}. If it is private, set GITHUB_TOKEN.")
            first = _post(issue)
            thread = Thread([Post(first.author, f"# {' '.join(issue['title'].split())}\n\n{first.text}")])
            if issue.get("comments", 1):
                self._add_comments(thread, f"{address}/comments?per_page=100")
            self._add_attachments(thread, most_bytes)
        except BadInput:
            raise
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError, TooLarge, Elsewhere):
            raise BadInput(f"{self.url}: the server's reply is not an issue as GitHub's API gives one.") from None
        return thread

    def _add_comments(self, thread: Thread, page: str | None) -> None:
        for _ in range(MOST_PAGES):
            if page:
                comments, page = self._ask(page)
                thread.posts += map(_post, comments or ())
        if page:
            thread.notes.append(f"Only the first {len(thread.posts) - 1} comments were read.")

    def _add_attachments(self, thread: Thread, room: int) -> None:
        links = dict.fromkeys(link.rstrip(".,") for post in thread.posts for link in _LINK.findall(post.text))
        wanted = [link for link in links if self._file_name(link) or (self._is_github and _GIST.match(link))]
        for link in wanted[:MOST_ATTACHMENTS]:
            try:
                files = self._files(link, room)
            except Elsewhere:
                thread.notes.append(f"{link} leads off the tracker's own hosts, and was not fetched.")
            except TooLarge:
                thread.notes.append(f"{link} is past the size limit, and was not fetched.")
            except Inconclusive as cause:
                thread.notes.append(f"{cause}.")
            else:
                room -= sum(map(len, files.values()))
                thread.attachments = files | thread.attachments
        if len(wanted) > MOST_ATTACHMENTS:
            thread.notes.append(f"Only the first {MOST_ATTACHMENTS} attachments were fetched.")

    def _file_name(self, link: str) -> str | None:
        """Of an attachment, which lies on the tracker's site."""
        found = _ATTACHMENT.fullmatch(link.removeprefix(self._site)) if link.startswith(f"{self._site}/") else None
        return unquote(found[1]) if found else None

    def _files(self, link: str, room: int) -> dict[str, bytes]:
        if name := self._file_name(link):
            reply = self._get(link, name, room)
            if reply is None:
                raise Inconclusive(f"{name} is no longer there")
            return {name: reply[0]}
        gist = self._ask(f"{self._api}/gists/{_GIST.findall(link)[0]}", min(room, MOST_REPLY_BYTES))[0] or {"files": {}}
        return {name: file["content"].encode() for name, file in gist["files"].items() if not file.get("truncated")}

    def _ask(self, address: str, most_bytes: int = MOST_REPLY_BYTES) -> tuple[Any, str | None]:
        """What the API answers, and the address of the next page."""
        reply = self._get(address, self.url, most_bytes)
        return (json.loads(reply[0]), reply[1].links.get("next", {}).get("url")) if reply else (None, None)

    def _get(self, address: str, what: str, most_bytes: int) -> tuple[bytes, requests.Response] | None:
        """Redirects are followed here, one by one, so that no request goes to a host that was not looked at."""

        def read(reply: requests.Response) -> tuple[bytes, requests.Response]:
            if int(reply.headers.get("Content-Length") or 0) > most_bytes:
                raise TooLarge
            content = bytearray()
            for chunk in chunks(reply, SECONDS):
                content += chunk
                if len(content) > most_bytes:
                    raise TooLarge
            return bytes(content), reply

        for _ in range(MOST_REDIRECTS):
            if not self._is_own(address):
                raise Elsewhere
            is_api = address.startswith(f"{self._api}/")
            headers = {"Authorization": f"Bearer {self._token}"} if is_api and self._token else {}
            accept = "application/vnd.github+json" if is_api else "*/*"
            reply = fetch(address, what, read, accept, (410,), headers=headers, redirects=False, check=_check_limit)
            if reply is None or not reply[1].is_redirect:
                return reply
            address = urljoin(address, reply[1].headers["Location"])
        raise Inconclusive(f"cannot fetch {what}: it is redirected more than {MOST_REDIRECTS} times")

    def _is_own(self, address: str) -> bool:
        origin = re.match(r"https?://[\w.:\[\]-]+(?=/)", address)  # and nothing that two parsers could read differently
        if origin is None:
            return False
        is_storage = self._is_github and origin[0].startswith("https:") and origin[0].endswith(GITHUB_FILES)
        return is_storage or origin[0] == self._site or f"{self._api}/".startswith(f"{origin[0]}/")


def _post(fields: Any) -> Post:
    """A deleted account has no user, and an empty description no body."""
    return Post(
        (fields.get("user") or {}).get("login", ""), str(fields["body"] or ""), f"issuecomment-{fields.get('id')}"
    )


def _check_limit(reply: requests.Response) -> None:
    """GitHub asks not to be asked again before the time that it names, which may be an hour away."""
    reset, wait = reply.headers.get("X-RateLimit-Reset", ""), reply.headers.get("Retry-After", "")
    is_spent = reply.headers.get("X-RateLimit-Remaining") == "0"
    if reply.status_code == 429 or (reply.status_code == 403 and (is_spent or wait)):
        seconds = int(wait) if wait.isdigit() else int(reset) - time.time() if is_spent and reset.isdigit() else 60
        raise Inconclusive(
            f"the tracker's rate limit is reached. Try again in {max(1, round(seconds / 60))} min, set GITHUB_TOKEN, "
            "or save the issue as a Markdown file"
        )
