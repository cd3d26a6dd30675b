"""Markdown as a row of parts: prose and code, each with its heading. Pure."""

from __future__ import annotations

import html
import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

from harness.model.errors import BadInput

DEEPEST, MOST_LINES = 20, 20_000
LONGEST_PROSE_LINE = 4000
_FENCE = re.compile(r"[ \t>]{0,20}(?:```|~~~)[^`]*$")
_TAG = re.compile(r"</?(?:details|summary|p|b|i|br|div|strong|em|img|sub|h[1-6])\b[^<>\n]{0,300}>", re.IGNORECASE)
_PRE = re.compile(r"<pre\b[^<>]{0,100}>(?:<code\b[^<>]{0,100}>)?|(?:</code>)?</pre>", re.IGNORECASE)
_CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)([^`]{1,4000})\1(?!`)")
# Only blocks are parsed, and HTML is not: a fence right below <details> would vanish into it.
_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": DEEPEST + 2}).disable(["inline", "reference"])


@dataclass(frozen=True)
class Part:
    """A paragraph or a block of code. `label` is the word after its fence, and `line` counts in its post."""

    text: str
    is_code: bool
    line: int
    heading: str = ""
    label: str = ""
    post: int = 0

    @property
    def describes_the_machine(self) -> bool:
        """By its heading. A long one is a title, which may have the same words in it."""
        is_short = len(self.heading.split()) <= 5
        return is_short and bool(re.search(r"version|environment|system|setup", self.heading, re.IGNORECASE))

    @property
    def place(self) -> str:
        return f"line {self.line} of comment {self.post}" if self.post else f"line {self.line}"


def code_spans(prose: str) -> list[str]:
    return [found[2].strip() for found in _CODE_SPAN.finditer(prose) if found[2].strip()]


def parts_of(markdown: str, post: int = 0) -> list[Part]:
    """A heading is a paragraph too, since it may name the file below it."""
    lines = re.split(r"\r\n|\r|\n", markdown.removeprefix("\ufeff").replace("\u00a0", " "))
    if len(lines) > MOST_LINES:
        raise BadInput(f"longer than the limit of {MOST_LINES:,} lines.")
    parts, heading, is_heading = [], "", False
    for token in _PARSER.parse("\n".join(_without_html(lines))):
        if token.level > DEEPEST:
            raise BadInput(f"its lists or quotes are nested more than {DEEPEST} deep.")
        line = token.map[0] + 1 if token.map else 0
        if token.type == "inline":
            text = "\n".join(each[:LONGEST_PROSE_LINE] for each in token.content.split("\n"))
            if is_heading or re.fullmatch(r"\*\*[^*\n]{1,80}\*\*:?", text):
                heading = text.strip("*: ")[:200]
            parts.append(Part(text, False, line, heading, post=post))
        elif token.type in ("fence", "code_block"):
            label, _, rest = token.info.strip().partition(" ")
            is_code_on_the_fence = bool(rest) and not re.fullmatch(r"[\w+]{1,10}", label)
            text = f"{token.info.strip()}\n{token.content}" if is_code_on_the_fence else token.content
            if text.strip():
                parts.append(Part(text, True, line, heading, label.lower(), post))
        is_heading = token.type == "heading_open"
    return parts


def _without_html(lines: list[str]) -> list[str]:
    """Outside fences: comments and tags go, and <pre> becomes a fence. So does what was typed at a >>> prompt."""
    kept: list[str] = []
    inside = ""
    for line in lines:
        if inside == "fence":
            closes_late = line.rstrip().endswith("```") and line.strip("`> \t")
            if closes_late and "```" not in line.rstrip().rstrip("`"):  # a fence is closed only at a line's start
                line, inside = line.rstrip().rstrip("`") + "\n```", ""
            elif _FENCE.match(line) and not line.strip("`~> \t"):
                inside = ""
        elif inside == "prompt":
            if not line.strip() or _FENCE.match(line):
                line, inside = f"~~~~\n{line}".rstrip("\n"), "fence" if line.strip() else ""
        elif inside == "pre" or _PRE.match(line.lstrip()):
            inside = "" if "</pre>" in line.lower() else "pre"
            line = html.unescape(_PRE.sub("\n~~~~\n", line)).strip("\n")
        elif inside == "comment" or line.lstrip().startswith("<!--"):
            _, closed, line = line.partition("-->")
            inside = "" if closed else "comment"
        elif line.startswith((">>> ", "In [1]: ")):
            line, inside = f"~~~~\n{line}", "prompt"
        else:
            line = _TAG.sub("", line)
            inside = "fence" if _FENCE.match(line) else ""
        kept.append(line)
    return kept
