"""What a report says goes wrong: an error, a hang, or a wrong value. Pure."""

from __future__ import annotations

import re
from collections.abc import Iterable

from harness.config.readers.wording import clauses, is_about_the_expected, side_of

KEPT_LINES, LONGEST_LINE, LONGEST_VALUE = 40, 400, 4000
_ERROR = re.compile(
    r"""^[ \t]{0,8}(?:E\ +)?(?:\w+\.){0,8}\w*(?:Error|Exception|Panic|Interrupt)(?::|$|\ +Traceback)
      | Traceback\ \(most\ recent | (?:^|[:\ ])(?:fatal\ )?error:\ | LLVM\ ERROR | Fatal\ Python\ error
      | Assertion\ .{0,300}failed | Segmentation\ fault | \bSIG(?:SEGV|ABRT|FPE|ILL|BUS|TRAP)\b | core\ dumped
      | ^Aborted | Stack\ dump | crash\ backtrace | UNREACHABLE\ executed | panicked\ at | double\ free
      | terminate\ called | ^[ \t]{0,8}\#\d+\ +0x[0-9a-f]+ | ;\ [A-Z]{4,}(?:_[A-Z]+)+; | AddressSanitizer
      | ^\[FAILED\] | ^E\ {3,}assert\ """,
    re.VERBOSE | re.MULTILINE,
)
_PASTED = re.compile(r"^[\w.]*(?:Error|Exception): |^Traceback |panicked at|^Segmentation fault")
_HANG = re.compile(
    r"\bhang(?:s|ing)?\b|\bhung\b|deadlock|infinite(?:ly)? loop|\bfreez(?:es|ing)\b|\bstuck\b"
    r"|(?:runs|takes|loops|spins) forever|(?:never|not|n't) (?:end|finish|terminate|complete|return|exit)s?"
    r"(?![\w ]*`| (?:an?|the|any|what|with|it|\d|None))\b",
    re.IGNORECASE,
)
_PRINT = re.compile(r"^print\([^#\n]{0,1000}\)[ \t]*(?:#(.*)|\n#(.*)|$)", re.MULTILINE)
_OUTPUT_MARK = re.compile(r"^\s*(?:(?:prints|outputs?|gives|returns|got|actual)\b:?|[-=]+>|>>>)", re.IGNORECASE)
_SEGFAULT = re.compile(r"\bseg(?:mentation)?[ -]?fault|\bSIGSEGV\b", re.IGNORECASE)
_VALUE = (
    r"`([^`\n]{1,300})`|(-?\d+(?:\.\d+)?(?=[.,;)]?(?:\s*$|, | but| and| instead))|\[[^\n`]{1,300}\]|True\b|False\b)"
)
_EXPECTED = re.compile(
    r"(?:should (?:be|return|print|give|output|produce|yield|equal)|(?<!un)(?<!as )expect(?:ed|ing|s)?"
    r"(?: (?:output|result|value|answer)s?)?(?: is| was| to (?:be|get|see))?|correct (?:output|result|value|answer) is"
    rf"|instead of|used to (?:be|return|print|give)|previously(?: it)? (?:returned|printed|gave))"
    rf"[:= *]{{1,5}}(?:{_VALUE})",
    re.IGNORECASE | re.MULTILINE,
)
_ACTUAL = re.compile(
    r"(?:returns|returned|prints|gives|outputs|produces|yields|\bgot|\bget|actual(?: (?:output|result|value))?(?: is)?)"
    rf"[:= *]{{1,5}}(?:{_VALUE})",
    re.IGNORECASE | re.MULTILINE,
)


def error_in(output: str) -> str:
    """The output if it shows a failure, cut to the lines that tell which. A traceback has those at its end."""
    lines = [line[:LONGEST_LINE].rstrip() for line in output.strip("\n").split("\n")]
    first = next((number for number, line in enumerate(lines) if _ERROR.search(line)), None)
    if first is None:
        return ""
    lines = lines[max(0, first - 2) :]
    if len(lines) > KEPT_LINES and any("Traceback (most recent" in line for line in lines[:4]):
        last = max(number for number, line in enumerate(lines) if _ERROR.search(line))
        lines = lines[:6] + lines[max(6, last + 10 - KEPT_LINES) :]
    return "\n".join(lines[:KEPT_LINES])


def error_in_comments(code: str) -> str:
    """A failure that is pasted below its line, as comments."""
    comments = re.findall(r"^[ \t]*# ?(?!!)(.*)", code, re.MULTILINE)
    return error_in("\n".join(comments)) if any(map(_PASTED.search, comments)) else ""


def output_in_comments(code: str) -> str:
    """What a script printed, where each print has that beside it or below it. A remark on any of them voids it."""
    comments = [beside or below for beside, below in _PRINT.findall(code)]
    lines = [_OUTPUT_MARK.sub("", comment).strip() for comment in comments]
    are_values = all(
        line and not (side_of(line) or is_about_the_expected(line) or _is_a_remark(line)) for line in lines
    )
    return "\n".join(lines) if are_values and len(lines) == code.count("print(") else ""


def _is_a_remark(comment: str) -> bool:
    return bool(re.search(r"\b[a-z]{2,} [a-z]{2,}\b|\bshould\b", comment, re.IGNORECASE))


def error_in_prose(prose: str) -> str:
    """A message that is quoted in a sentence, or the word for a crash."""
    quoted = re.search(r"\b(?:[A-Z]\w{0,60}(?:Error|Exception)|error): [^`\n]{8,400}", prose)
    if quoted:
        return quoted[0].strip().rstrip('"')
    return "Segmentation fault" if _said(_SEGFAULT, prose) else ""


def says_it_hangs(prose: str) -> bool:
    return _said(_HANG, prose)


def _said(pattern: re.Pattern[str], prose: str) -> bool:
    """And not denied, as in "it does not hang"."""
    found = ((clause, pattern.search(clause)) for clause in clauses(prose))
    return any(
        match and not re.search(r"(?:n't|\bnot|\bno|\bor) $", clause[: match.start()]) for clause, match in found
    )


def expected_in(texts: Iterable[str], actual: str) -> str:
    """The fullest value that a sentence or a comment calls right: `1xf32=-3` says more than `-3`."""
    values = [value for text in texts for value in _values(_EXPECTED, text)]
    return max((value for value in values if not shows(actual, value)), key=len, default="")


def actual_in(texts: Iterable[str]) -> str:
    return max((value for text in texts for value in _values(_ACTUAL, text)), key=len, default="")


def _values(pattern: re.Pattern[str], text: str) -> list[str]:
    """A name or a call in backticks is code, and no value."""
    values = (quoted or bare for quoted, bare in pattern.findall(text))
    literal = re.compile(r"""[-\[({'"\d]|(?:True|False|None|nan|inf)$|[a-z]+\d+=|(?:array|tensor)\(""")
    return [value for value in values if literal.match(value)]


def shows(output: str, value: str) -> bool:
    return bool(re.search(rf"(?<![\w.-]){re.escape(value)}(?![\w.])", output))


def as_a_value(output: str, code: str = "") -> str:
    """Output that is short enough to be compared, or else nothing. Lines of the `code` that it repeats are left out."""
    repeated = {line.strip() for line in code.split("\n") if "(" in line}
    output = "\n".join(line for line in output.split("\n") if line.strip() not in repeated).strip("\n").rstrip()
    return output if len(output) <= LONGEST_VALUE and not error_in(output) else ""
