"""Real git repositories, made quickly, and hosts for them that are folders."""

import subprocess
from contextlib import contextmanager

from harness.environments.cache import Cache
from harness.environments.shelves import Shelf
from harness.history.remote import Remote
from harness.model.settings import Locations, Options

HOST = "https://git.example/"
DAY = 86_400
START = 1_735_732_800  # noon on 2025-01-01


class Submodule(str):
    """As a file's content: the commit that a submodule is at."""


class History:
    """Commits are known by their subjects. Each follows the last unless it names its parents."""

    def __init__(self, folder):
        self.folder, self.url = folder, HOST + folder.name
        self._stream, self._marks, self._last = [], {}, None
        subprocess.run(["git", "init", "-q", "--template=", "-b", "main", folder], check=True)

    def commit(self, message, files=None, *, parents=None, branch="main", tag=None, day=None):
        subject = message.partition("\n")[0]
        mark = self._marks[subject] = len(self._marks) + 1
        who = f"t <t@example.org> {START + DAY * (mark if day is None else day)} +0000"
        lines = [f"commit refs/heads/{branch}", f"mark :{mark}", f"committer {who}", _data(message)]
        for place, parent in enumerate(filter(None, [self._last]) if parents is None else parents):
            lines.append(f"{'merge' if place else 'from'} :{self._marks[parent]}")
        for path, content in (files or {}).items():
            if isinstance(content, Submodule):
                lines.append(f"M 160000 {content} {path}")
            else:
                lines += [f"M 100644 inline {path}", _data(content)]
        if tag:
            lines += [f"tag {tag}", f"from :{mark}", f"tagger {who}", _data(tag)]
        self._stream += lines
        self._last = subject
        return subject

    def write(self):
        """Returns each commit's id."""
        marks = self.folder / ".git" / "marks"
        stream = "\n".join(self._stream) + "\n"
        self.git("fast-import", "--quiet", "--force", f"--export-marks={marks}", input=stream)
        ids = dict(line.split() for line in marks.read_text().splitlines())
        return {subject: ids[f":{mark}"] for subject, mark in self._marks.items()}

    def git(self, *words, **options):
        command = ["git", "-C", self.folder, *words]
        return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def _data(text):
    return f"data {len(text.encode())}\n{text}"


def hosting(folder):
    """Variables with which git finds HOST in this folder, and can reach nothing that is not a folder."""
    settings = folder / "gitconfig"
    folder.mkdir(parents=True, exist_ok=True)
    settings.write_text(f'[uploadpack]\nallowFilter = true\n[url "{folder.as_uri()}/"]\ninsteadOf = {HOST}\n')
    return {"GIT_CONFIG_GLOBAL": str(settings), "GIT_CONFIG_NOSYSTEM": "1", "GIT_ALLOW_PROTOCOL": "file"}


@contextmanager
def remote(url, cache, *, budget=None, offline=False):
    disk = Cache(Options(cache, budget), Locations()).disk
    with Shelf(disk, f"git-{url.rpartition('/')[2]}", "history of it").in_use() as shelf:
        yield Remote(shelf, url, "the host", offline=offline, announce=lambda _: None)


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in folder.rglob("*")}
