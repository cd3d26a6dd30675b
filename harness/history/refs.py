"""From a build to the commit it was made from."""

from __future__ import annotations

import mmap
import re
from contextlib import suppress
from functools import lru_cache
from glob import glob
from pathlib import Path
from urllib.parse import quote

from packaging.version import InvalidVersion, Version

from harness.history.libraries import metadata_folder
from harness.model.builds import Build, Commit
from harness.model.families import Family
from harness.model.versions import version_of

FULL_ID = r"\b[0-9a-f]{40}\b"
_FORGE = re.compile(r"https://(?:www\.)?(?:github\.com|codeberg\.org|bitbucket\.org)/(?!sponsors/)[\w.-]+/[\w.-]+")
_SOURCE_LABELS = ("source", "sourcecode", "sources", "repository", "repo", "code", "git", "github", "gitlab")


def named_in(content: bytes | mmap.mmap, pattern: str | None) -> str | None:
    """The commit that a file names."""
    found = re.search((pattern or FULL_ID).encode(), content)
    if not found:
        return None
    group = 1 if found.re.groups else 0
    commit = (found[group] or b"").decode(errors="replace")
    return commit if re.fullmatch("[0-9a-f]{7,40}", commit) else None


def named_by_installed(site_packages: Path, file: str | None, pattern: str | None) -> str | None:
    for path in (site_packages / name for name in sorted(glob(file or "", root_dir=site_packages))):
        if not path.is_file():
            continue
        stat = path.stat()
        if stat.st_size and (found := _search(path, pattern, stat.st_ino, stat.st_ctime_ns)):
            return found
    return None


@lru_cache
def _search(path: Path, pattern: str | None, *unchanged: int) -> str | None:
    """Mapped and not read, since it may be hundreds of megabytes. `unchanged` only keys the cache."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return named_in(content, pattern)


def installed_commit(family: Family, site_packages: Path) -> str | None:
    return named_by_installed(site_packages, family.commit_file, family.commit_pattern)


def repository_in_metadata(site_packages: Path, package: str) -> str | None:
    """The address that is labelled as its source, or else any that is on a well-known forge."""
    if not (folder := metadata_folder(site_packages, package)) or not (folder / "METADATA").is_file():
        return None
    from email.parser import BytesHeaderParser  # few runs need it

    headers = BytesHeaderParser().parsebytes((folder / "METADATA").read_bytes())
    entries = [str(entry).partition(",") for entry in headers.get_all("Project-URL", [])]
    links = {re.sub("[^a-z]", "", label.lower()): url.strip().removeprefix("git+") for label, _, url in entries}
    for url in (links.get(label, "") for label in _SOURCE_LABELS):
        if re.fullmatch(r"(https?|git|file)://\S+", url):
            forge = _FORGE.match(url)
            return forge[0] if forge else url.partition("/-/")[0].rstrip("/")  # GitLab's pages follow a /-/
    others = [links.get("homepage", ""), str(headers.get("Home-page", "")), *links.values()]
    return next((forge[0] for url in others if (forge := _FORGE.match(url))), None)


def tag_of(build: Build, tags: list[str]) -> str | None:
    """The tag that is its version: alone, after a `v`, or after the package's name or a word such as `release`."""
    name = "[-_.]".join(map(re.escape, build.package.split("-")))
    start = re.compile(rf"(?:(?:{name}|releases?|rel|version)[-_/@]?)?v?(?=\d)", re.IGNORECASE)
    for tag in sorted(tags, key=len):
        if found := start.match(tag):
            with suppress(InvalidVersion):
                if Version(tag[found.end() :].replace("_", ".")) == version_of(build.version):
                    return tag
    return None


def commit_of(build: Build, family: Family, installed: str | None) -> Commit | None:
    if installed:
        return Commit(installed, exact=True)
    for rule in family.refs:
        if found := re.fullmatch(rule.pattern, build.version):
            values = {"version": build.version, "date": (build.released or "")[:10]}
            values |= {str(number): group or "" for number, group in enumerate(found.groups(), 1)}
            if values["date"] or "{date}" not in rule.ref:
                return Commit(_fill(rule.ref, values), rule.exact)
    return None


def _fill(template: str, values: dict[str, str]) -> str:
    return re.sub(r"\{(\w+)\}", lambda name: values[name[1]], template)


def compare_link(family: Family, older: Commit | None, newer: Commit | None) -> str | None:
    if not (family.repository and older and newer) or older.ref == newer.ref:
        return None
    return link_between(family.repository, older.ref, newer.ref)


def link_between(repository: str, older: str, newer: str) -> str | None:
    if older == newer or not repository.startswith(("https://", "http://")):
        return None
    return f"{repository.removesuffix('.git')}/compare/{quote(older, safe='@')}...{quote(newer, safe='@')}"
