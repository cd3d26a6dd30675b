"""FileCheck where LLVM's own is not at hand. This file is a program of its own.

The `filecheck` package passes some checks that LLVM's fails, and fails others that it passes. So it may judge only what
both are known to judge alike. Any other check ends with the status of a command that cannot be run, and counts as
neither passed nor failed.
"""

import re
import sys
from pathlib import Path

from filecheck.compiler import compile_uops
from filecheck.error import ErrorOnMatch
from filecheck.finput import FInput, InputRange
from filecheck.matcher import Matcher
from filecheck.ops import RE, Capture, CheckOp, Literal, Subst
from filecheck.options import Options, parse_argv_options
from filecheck.parser import Parser

CANNOT_RUN = 126
OPTIONS = ("check-prefix", "check-prefixes", "input-file", "allow-empty", "dump-input")
DIRECTIVES = ("CHECK", "LABEL", "NEXT", "SAME", "NOT")
# LLVM's expressions take the longest match, and Python's the first. They agree on a row of repeated characters, sets
# and dots. With groups and alternatives they need not, and `\d` is a digit only to Python.
PLAIN_EXPRESSION = re.compile(r"(?:(?:[^\\()|\[\]{}*+?^$]|\\[^\w\s]|\[(?:\^\\n)?[^\\\[\]]+\])[*+]?)+")


class Untrusted(Exception):
    """The port may not answer as LLVM's FileCheck would. The message names what it cannot check."""


class CarefulMatcher(Matcher):  # type: ignore[misc]
    """The port's matcher, which stops where the input brings out a difference from LLVM's."""

    def _pre_check(self, op: CheckOp) -> None:
        # LLVM takes the first match, and wants it on the next line. The port takes the last match on that line.
        if op.name == "NEXT":
            pattern = self._anywhere(op)
            this_line, _, rest = self.file.content[self.file.range.start :].partition("\n")
            next_line = rest.partition("\n")[0]
            first = pattern.search(next_line)
            if pattern.search(this_line) or (first and pattern.search(next_line, first.start() + 1)):
                raise Untrusted(f"{op.check_name} with several matches")
        super()._pre_check(op)

    def check_not(self, op: CheckOp, search_range: InputRange) -> None:
        try:
            super().check_not(op, search_range)
        except ErrorOnMatch as error:
            # The port also looks inside the next check's match, where LLVM does not.
            is_last = search_range.end >= len(self.file.content) - 1 and op.source_line > self.last_positive_line
            if not is_last and "\n" not in self.file.content[error.match.start() : search_range.end]:
                raise Untrusted(f"{op.check_name} on the line of the next match") from None
            raise

    def _anywhere(self, op: CheckOp) -> re.Pattern[str]:
        plain = CheckOp(op.prefix, "CHECK", op.arg, op.source_line, op.uops)
        pattern: re.Pattern[str] = compile_uops(plain, self.ctx.live_variables, self.opts)[0]
        return pattern


def _trusted_options(arguments: list[str]) -> Options:
    for word in arguments:
        if word.startswith("-") and word.lstrip("-").partition("=")[0] not in OPTIONS:
            raise Untrusted(word)
    if sum("check-prefixes" in word for word in arguments) > 1:
        raise Untrusted("a second --check-prefixes")
    return parse_argv_options(["FileCheck", *arguments])


def _trusted_checks(options: Options) -> list[CheckOp]:
    checks = list(Parser.from_opts(options))
    if unused := set(options.check_prefixes) - {check.prefix for check in checks}:
        raise Untrusted(f"the unused prefix {min(unused)}")
    if misread := _directives(options) ^ {(check.source_line, check.prefix) for check in checks}:
        raise Untrusted(f"line {min(misread)[0]}")
    defined: set[str] = set()
    previous = "NOT"
    for check in checks:
        if check.name not in DIRECTIVES:
            raise Untrusted(check.check_name)
        if check.name in ("NEXT", "SAME") and previous == "NOT":
            raise Untrusted(f"{check.check_name} with no match just before it")
        may_match_nothing = not any(isinstance(part, Literal) and part.content.strip() for part in check.uops)
        if may_match_nothing or not all(_is_plain(part, check, defined) for part in check.uops):
            raise Untrusted(f"the pattern on line {check.source_line}")
        previous = check.name
    return checks


def _directives(options: Options) -> set[tuple[int, str]]:
    """The lines that LLVM reads as checks, or as mistyped ones, each with its prefix."""
    prefixes = "|".join(map(re.escape, [*options.check_prefixes, "COM", "RUN"]))
    directive = re.compile(rf"(?<![\w-])({prefixes})(?:-(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT)[\w-]*)?(?:\{{.*?\}})?:")
    lines = Path(options.match_filename).read_text(encoding="utf-8").split("\n")
    found = ((number, directive.search(line)) for number, line in enumerate(lines, 1))
    return {(number, match[1]) for number, match in found if match and match[1] in options.check_prefixes}


def _is_plain(part: object, check: CheckOp, defined: set[str]) -> bool:
    """Adds the variable that it defines to `defined`."""
    if check.is_literal:
        return True
    if "[[#" in check.arg or "\t" in check.arg:
        return False
    if isinstance(part, Literal):
        return "[[" not in part.content
    if isinstance(part, RE):
        return bool(PLAIN_EXPRESSION.fullmatch(part.content))
    if check.name == "LABEL":
        return False
    if isinstance(part, Capture) and check.name != "NOT":
        defined.add(part.name)
        return bool(PLAIN_EXPRESSION.fullmatch(part.pattern))
    return isinstance(part, Subst) and part.variable in defined


def check(arguments: list[str]) -> int:
    options = _trusted_options(arguments)
    given = FInput.from_opts(options)
    if not given.content and not options.allow_empty:  # as after a tool that failed, whose failure must not be hidden
        print(f"FileCheck error: '{options.readable_input_file()}' is empty.", file=sys.stderr)
        return 2
    checks = _trusted_checks(options)
    # As LLVM does. The port also needs a last line that is ended.
    given.content = re.sub(r"[ \t]+", " ", given.content).removesuffix("\n") + "\n"
    options.allow_empty = True
    matcher = CarefulMatcher(options, given, iter(checks))
    matcher.last_positive_line = max((check.source_line for check in checks if check.name != "NOT"), default=0)
    return int(matcher.run())


def main(arguments: list[str]) -> int:
    try:
        return check(arguments)
    except Exception as error:
        what = error if isinstance(error, Untrusted) else "this file"
        print(
            f"FileCheck: this check needs LLVM's own FileCheck, for {what}. "
            "Put one on PATH, or install the package llvm with apt",
            file=sys.stderr,
        )
        return CANNOT_RUN


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
