"""A repro's PEP 723 block. docs/repros.md describes every key."""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, PlainValidator, model_validator

from harness.config.fields import (
    Location,
    Many,
    Package,
    Pattern,
    RequirementText,
    Section,
    Specifier,
    Text,
    Url,
    check_judging,
    check_specifier,
    parse_larger,
    parse_slower,
    validate,
)
from harness.model.claims import Claim
from harness.model.errors import BadInput
from harness.model.judging import Judging, Threshold
from harness.model.repros import DEFAULT_BUDGET, Expectation

TOOL = "repro-matrix"
CRITERIA: tuple[str, ...] = ("fail-on", "good-if", "same-output", "slower-than", "larger-than")
CRITERIA += ("control", "expected-output", "wrong-output")


def _check_workaround(name: str) -> str:
    if not re.fullmatch(r"\w[\w-]*", name):
        raise BadInput(f"'{name}' is not a workaround's name. Use letters, digits and hyphens.")
    return name


def _python_range(text: str) -> str:
    """A `t` after a version, for free-threaded Pythons only, is kept at the end."""
    plain = re.sub(r"(?<=\d)t\b", "", text)
    wanted = check_specifier(f"=={plain}" if plain[:1].isdigit() else plain)
    return wanted if plain == text else f"{wanted}t"


def _minor_version(text: str) -> str:
    version = re.fullmatch(r"(3\.\d+)(?:\.\d+)?(t?)", text.strip())
    if not version:
        raise BadInput(f"'{text}' is not a version of Python, such as 3.11.")
    return version[1] + version[2]


Lowered = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


class Expect(Section):
    """One [[tool.repro-matrix.expect]] table."""

    builds: Many[RequirementText] = Field(min_length=1)
    outcome: Many[Annotated[Literal["hang", "fatal", "segfault", "error", "clean"], Lowered]] = Field(min_length=1)
    python: Annotated[str, AfterValidator(_python_range)] = ""
    phase: Annotated[Literal["body", "exit"] | None, Lowered] = None
    match: Pattern | None = None
    flaky: bool = False
    unrelated: bool = False

    def load(self) -> Expectation:
        return Expectation(
            builds=tuple(self.builds),
            outcomes=tuple(self.outcome),
            python=self.python.removesuffix("t"),
            phase=self.phase,
            match=self.match,
            flaky=self.flaky,
            unrelated=self.unrelated,
            free_threaded=self.python.endswith("t"),
        )


class Claimed(Section):
    """The [tool.repro-matrix.claim] table: what the reporter says."""

    package: Package = ""
    bad: str = ""
    good: str = ""
    python: Annotated[str, AfterValidator(_minor_version)] = ""
    error: str = ""
    hangs: bool = False
    expected: str = ""
    actual: str = ""
    control: str = ""

    def load(self) -> Claim:
        return Claim(**self.model_dump())


class Settings(Section):
    """The [tool.repro-matrix] table."""

    summary: str = ""
    bug: str = ""
    note: str = ""
    report: Many[Url] = []
    cause: Many[Url] = []
    fix: Many[Url] = []
    links: Many[Url] = []
    needs: Many[str] = []
    timeout: float = Field(default=DEFAULT_BUDGET, gt=0, le=86_400)
    memory_mb: int = Field(default=0, ge=0)
    workarounds: dict[Annotated[str, AfterValidator(_check_workaround)], str] = {}
    expect: Many[Expect] = []
    arguments: Many[str] = []
    files: Many[str] = []
    fail_on: Pattern | None = None
    good_if: Pattern | None = None
    same_output: bool = False
    slower_than: Annotated[Threshold | None, PlainValidator(lambda value: parse_slower(str(value)))] = None
    larger_than: Annotated[Threshold | None, PlainValidator(lambda value: parse_larger(str(value)))] = None
    control: Text | None = None
    expected_output: Text | None = None
    wrong_output: Text | None = None
    good: str | None = None
    issue: str = ""
    claim: Claimed = Claimed()

    @model_validator(mode="before")
    @classmethod
    def _a_criterion_is_about_clean_runs(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.keys() & CRITERIA and isinstance(data.get("expect"), list):
            tables = [{"outcome": "clean", **table} if isinstance(table, dict) else table for table in data["expect"]]
            return {**data, "expect": tables}
        return data

    @model_validator(mode="after")
    def _one_criterion(self) -> Self:
        check_judging(self.judging)
        expects_clean = any("clean" in table.outcome for table in self.expect)
        if expects_clean and not self.judging.kinds:
            raise BadInput(f"a clean outcome is a failure only by a criterion. Set one of {', '.join(CRITERIA)}.")
        return self

    @property
    def link_roles(self) -> dict[str, str]:
        """For each address of the report, the cause or the fix, which of the three it is."""
        roles = {"report": self.report, "cause": self.cause, "fix": self.fix}
        return {link: role for role, links in roles.items() for link in links}

    @property
    def all_links(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.link_roles, *self.links]))

    @property
    def judging(self) -> Judging:
        return Judging(**{field.name: getattr(self, field.name) for field in fields(Judging)})


class ToolTables(Section):
    """The [tool] table, in which other tools' settings are none of ours."""

    model_config = ConfigDict(extra="ignore")
    repro_matrix: Settings = Settings()


class Header(Section):
    """All that a repro's header says."""

    requires_python: Specifier = ""
    dependencies: Many[RequirementText] = []
    tool: ToolTables = ToolTables()


@dataclass(frozen=True)
class HeaderBlock:
    """The TOML between the fences. `span` indexes the file's lines, fences included."""

    path: str
    span: range
    lines: list[str]

    def at(self, offset: int) -> str:
        """The place of one of `lines`. They start below the opening fence, and a file's lines count from 1."""
        return f"{self.path}:{self.span.start + 2 + offset}"

    def where(self, location: Location) -> str:
        """TOML readers keep no positions, so find each key in turn, and a table's index by counting."""
        offset = 0
        for part, following in zip(location, [*location[1:], None], strict=False):
            if not isinstance(part, str):
                continue
            key = re.compile(rf"(^\s*|[\[.{{,]\s*)[\"']?{re.escape(part)}[\"']?\s*[=.\]]")
            hits = [number for number in range(offset, len(self.lines)) if key.search(self.lines[number])]
            tables = [number for number in hits if self.lines[number].lstrip().startswith("[[")]
            if isinstance(following, int) and following < len(tables):
                offset = tables[following]
            elif hits:
                offset = hits[0]
        return self.at(offset)


def find_block(path: str, lines: list[str], comment: str) -> HeaderBlock | None:
    fence = re.escape(comment) + r"\s*///\s*"
    starts = [n for n, line in enumerate(lines) if re.fullmatch(rf"\s*{fence}script\s*", line)]
    if not starts:
        return None
    if len(starts) > 1:
        raise BadInput(f"{path}:{starts[1] + 1}: a second '{comment} /// script' block. Keep one.")
    body: list[str] = []
    for number in range(starts[0] + 1, len(lines)):
        line = lines[number].strip()
        if re.fullmatch(fence, line):
            return HeaderBlock(path, range(starts[0], number + 1), body)
        if line and not line.startswith(comment):
            break
        body.append(line.removeprefix(comment).removeprefix(" "))
    raise BadInput(f"{path}:{starts[0] + 1}: this block is never closed. End it with a line '{comment} ///'.")


def parse_header(block: HeaderBlock | None) -> Header:
    if block is None:
        return Header()
    try:
        data: dict[str, Any] = tomllib.loads("\n".join(block.lines), parse_float=_Digits)
    except tomllib.TOMLDecodeError as error:
        cause, _, position = str(error).rpartition(" (at ")
        numbered = re.match(r"line (\d+)", position)
        line = int(numbered[1]) if numbered else len(block.lines)  # the other position is "end of document"
        cause = cause.replace("Cannot overwrite a value", "duplicate key")
        raise BadInput(f"{block.at(line - 1)}: the header is not valid TOML: {cause}.") from None
    except (RecursionError, ValueError):
        raise BadInput(f"{block.at(0)}: the header is nested too deeply, or a number is too long.") from None
    if isinstance(data.get("tool"), dict):
        for name in data["tool"]:
            if _is_our_name_misspelt(name):
                raise BadInput(f"{block.where(('tool', name))}: unknown table '{name}'. Write [tool.{TOOL}].")
    return validate(Header, data, block.where)


def _is_our_name_misspelt(name: str) -> bool:
    """Such a table would be taken for another tool's, and passed over in silence."""
    return name != TOOL and re.sub(r"[\W_]", "", name.lower()) == TOOL.replace("-", "")


class _Digits(str):
    """A TOML float as it was written, so that `python = 3.10` is not 3.1."""
