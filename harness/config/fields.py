"""Field types and error wording that matrix.yaml and repro headers share."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, TypeVar, get_args

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import InvalidName, canonicalize_name
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError

from harness.model.errors import BadInput, suggest
from harness.model.judging import Judging, Threshold
from harness.system.text import parse_size

MAX_FILE_BYTES = 1_000_000
MAX_THRESHOLD = 10**9
MAX_TEXT = 65_536
Location = tuple[str | int, ...]
T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)


class Section(BaseModel):
    """A table of settings that a user writes. Its keys have hyphens, and an unknown one is an error."""

    model_config = ConfigDict(extra="forbid", alias_generator=lambda name: name.replace("_", "-"))


def check_requirement(text: str) -> str:
    try:
        Requirement(text)
    except InvalidRequirement:
        raise BadInput(f"'{text}' is not a requirement. Write it like name==1.2 or name>=1.2,<2.") from None
    return text.strip()


def check_specifier(text: str) -> str:
    try:
        return str(SpecifierSet(text))
    except InvalidSpecifier:
        raise BadInput(f"'{text}' is not a version range. Write it like >=3.9,<3.12.") from None


def check_package(text: str) -> str:
    try:
        return canonicalize_name(text.strip(), validate=True)
    except InvalidName:
        raise BadInput(f"'{text}' is not a package name.") from None


def check_pattern(text: str) -> str:
    try:
        re.compile(text)
    except (re.error, RecursionError, OverflowError) as error:
        raise BadInput(f"'{text}' is not a regular expression: {error}.") from None
    return text


def check_text(text: str) -> str:
    """A control or an output. An empty one would match anything."""
    if not text.strip(" \t\r\n.") or "\0" in text:
        raise BadInput("it is empty, or is not text.")
    if len(text) > MAX_TEXT:
        raise BadInput(f"it is longer than the limit of {MAX_TEXT:,} characters.")
    return text


def check_python(text: str) -> str:
    """A version such as 3.11, 3.11.7 or 3.13t, or the path of an interpreter."""
    version = re.fullmatch(r"(?:c?python ?)?(3\.\d+(?:\.\d+)?t?)", text.strip(), re.IGNORECASE)
    if not version and "/" not in text:
        raise BadInput(f"'{text}' is not a Python. Give a version such as 3.11, or an interpreter's path.")
    return version[1] if version else text


def check_url(text: str) -> str:
    if not re.fullmatch(r"https?://[^\s/\[\]]+\S*|http://\[::1\]\S*", text):
        raise BadInput(f"'{text}' is not an http or https address.")
    return text


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


Many = Annotated[list[T], BeforeValidator(_as_list)]
RequirementText = Annotated[str, AfterValidator(check_requirement)]
Specifier = Annotated[str, AfterValidator(check_specifier)]
Package = Annotated[str, AfterValidator(check_package)]
Pattern = Annotated[str, AfterValidator(check_pattern)]
Text = Annotated[str, AfterValidator(check_text)]
Python = Annotated[str, AfterValidator(check_python)]
Url = Annotated[str, AfterValidator(check_url)]


def read_limited(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}.") from None
    if len(content) > limit:
        raise BadInput(f"{path}: larger than the limit of {limit // 10**6} MB.")
    return content


def validate(model: type[M], data: object, where: Callable[[Location], str]) -> M:
    """`data` as a `model`, or an error that names the place (through `where`) and the cause."""
    try:
        return model.model_validate(data)
    except ValidationError as invalid:
        # A misspelt key also shows as a missing one, which says less.
        errors = invalid.errors()
        unknown_keys = [error for error in errors if error["type"] == "extra_forbidden"]
        error = (unknown_keys or errors)[0]
    location = error["loc"]
    names = [part for part in location if isinstance(part, str) and part != "[key]"]
    key = names[-1] if names else "the file"
    if error["type"] == "extra_forbidden":
        cause = f"unknown key '{key}'." + suggest(key, _keys_at(model, location[:-1]))
    elif error["type"] == "missing":
        cause = f"the key '{key}' is missing."
    elif error["type"] == "value_error":
        cause = f"{key}: {error['ctx']['error']}"
    elif error["type"] == "literal_error":
        choices = re.findall(r"'(.*?)'", error["ctx"]["expected"])
        cause = f"{key}: '{error['input']}' is not valid." + suggest(str(error["input"]), choices)
    elif error["type"] in ("model_type", "dict_type"):
        cause = f"{key} should hold keys with values, not {str(error['input'])[:60]!r}."
    else:
        cause = f"{key}: {error['msg'].replace('Input should', 'should')}, not {str(error['input'])[:60]!r}."
    raise BadInput(f"{where(location)}: {cause}")


def _keys_at(model: type[BaseModel], location: Location) -> list[str]:
    fields = {field.alias or name: field.annotation for name, field in model.model_fields.items()}
    if not location:
        return list(fields)
    inner: Any = fields[str(location[0])]
    rest = location[1:]
    while not (isinstance(inner, type) and issubclass(inner, BaseModel)):
        if NoneType in get_args(inner):  # a section that may be left out
            inner = get_args(inner)[0]
        else:
            inner, rest = get_args(inner)[-1], rest[1:]  # a list's index, or a mapping's key
    return _keys_at(inner, rest)


def _threshold(text: str, absolute: Callable[[str], float], example: str) -> Threshold:
    factor = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*[xX\u00d7]\s*", text)
    if factor and 1 < float(factor[1]) < MAX_THRESHOLD:
        return Threshold(float(factor[1]), relative=True)
    with suppress(ValueError):
        if not factor and 0 < absolute(text) < MAX_THRESHOLD:
            return Threshold(absolute(text), relative=False)
    raise BadInput(f"'{text}' is not a threshold. Write a factor above 1, such as 3x, or a figure, such as {example}.")


def parse_slower(text: str) -> Threshold:
    return _threshold(text, lambda seconds: float(seconds.strip().removesuffix("s")), "2.5")


def parse_larger(text: str) -> Threshold:
    """A bare number would be bytes, which is never meant."""
    return _threshold(text, lambda size: parse_size(size) // 10**6, "500MB")


def check_judging(judging: Judging) -> Judging:
    if len(judging.kinds) > 1:
        raise BadInput(f"{' and '.join(judging.kinds)} are different bugs. Give one.")
    return judging
