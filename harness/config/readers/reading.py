"""What a reader takes, and what it gives."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from harness.model.claims import Claim


@dataclass(frozen=True)
class Report:
    """A report as it was posted.

    `posts` are Markdown: the description, then the comments, of which `by_reporter` are the same person's. `focus` is
    the post that the user pointed at. `attachment` gives the file of a name, if the report has one. `repository` is
    the last part of its tracker's address.
    """

    name: str
    posts: tuple[str, ...]
    attachment: Callable[[str], bytes | None] = lambda _: None
    attachment_names: tuple[str, ...] = ()
    by_reporter: tuple[int, ...] = ()
    focus: int = 0
    repository: str = ""


@dataclass
class Reading:
    """What was read from a report: files with no header yet, of which `entry` is the one to run, and the claim.

    `spare` files are other scripts of the report. `places` say where each file was found.
    `notes` are choices that were made, and the user may want to undo.
    With a `problem`, the files are saved for the user to correct, and nothing is run.
    """

    entry: str = ""
    files: dict[str, bytes] = field(default_factory=dict)
    places: dict[str, str] = field(default_factory=dict)
    spare: list[str] = field(default_factory=list)
    title: str = ""
    claim: Claim = Claim()
    notes: list[str] = field(default_factory=list)
    problem: str = ""

    def add(self, name: str, content: str | bytes, place: str) -> None:
        self.files[name] = content if isinstance(content, bytes) else content.rstrip().encode(errors="replace") + b"\n"
        self.places[name] = place

    def lacks(self, problem: str) -> None:
        """The first is kept, since the others often follow from it. It says which file or choice is needed."""
        self.problem = self.problem or problem
