"""From a build to the commit it was made from."""

from __future__ import annotations

import re
from pathlib import Path
from urllib.parse import quote

from harness.model.builds import Build, Commit, Family


def installed_commit(family: Family, site_packages: Path) -> str | None:
    if not family.commit_file or not (file := site_packages / family.commit_file).is_file():
        return None
    found = re.search(r"\b[0-9a-f]{40}\b", file.read_text(errors="replace"))
    return found[0] if found else None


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
    return f"{family.repository}/compare/{quote(older.ref, safe='@')}...{quote(newer.ref, safe='@')}"
