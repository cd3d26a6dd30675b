"""YAML as plain lists, dicts and strings, with the line of each. Every scalar stays text, so 3.10 is 3.10."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events, nodes
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.parser import Parser

from harness.config.fields import Location
from harness.model.errors import BadInput

MAX_DEPTH, MAX_ALIASES, MAX_VALUES = 20, 200, 20_000


def parse_yaml(path: Path, content: bytes) -> tuple[Any, dict[Location, int]]:
    """The data, and the line of each of its values. Errors name `path`."""
    reader = _Reader(path)
    return reader.read(content), reader.lines


class _Reader:
    """Reads one file within limits."""

    def __init__(self, path: Path) -> None:
        self.lines: dict[Location, int] = {(): 1}
        self._path = path
        self._events = self._depth = self._aliases = 0  # of the file as it is written
        self._values = 0  # with aliases expanded

    def read(self, content: bytes) -> Any:
        check_limits = self._check_limits

        class LimitedParser(Parser):
            def get_event(self) -> Any:
                event = super().get_event()
                check_limits(event)
                return event

        yaml = YAML(typ="safe", pure=True)
        yaml.Parser = LimitedParser
        try:
            root = yaml.compose(content)
        except MarkedYAMLError as error:
            raise self._syntax_error(error, content) from None
        except YAMLError:
            raise BadInput(f"{self._path}: not readable as text. Save it as UTF-8.") from None
        return {} if _is_empty(root) else self._convert(root, ())

    def _refuse(self, item: Any, cause: str) -> BadInput:
        return BadInput(f"{self._path}:{item.start_mark.line + 1}: {cause}")

    def _syntax_error(self, error: MarkedYAMLError, content: bytes) -> BadInput:
        line = error.problem_mark.line if error.problem_mark else 0
        lines = content.splitlines()
        starts_with_tab = line < len(lines) and lines[line].startswith(b"\t")
        tabbed = starts_with_tab or "\\t" in str(error.problem)
        context = f" ({error.context}, line {error.context_mark.line + 1})" if error.context_mark else ""
        cause = "a tab. YAML allows only spaces here." if tabbed else f"{error.problem}{context}."
        return BadInput(f"{self._path}:{line + 1}: {cause}")

    def _check_limits(self, event: Any) -> None:
        if isinstance(event, events.CollectionStartEvent):
            self._depth += 1
        elif isinstance(event, events.CollectionEndEvent):
            self._depth -= 1
        elif isinstance(event, events.AliasEvent):
            self._aliases += 1
        if self._aliases > MAX_ALIASES:
            raise self._refuse(event, f"more than the limit of {MAX_ALIASES} aliases.")
        self._check_size(event, self._depth, self._events)
        self._events += 1

    def _check_size(self, item: Any, depth: int, values: int) -> None:
        if depth > MAX_DEPTH:
            raise self._refuse(item, f"nested deeper than the limit of {MAX_DEPTH} levels.")
        if values > MAX_VALUES:
            raise self._refuse(item, f"more than the limit of {MAX_VALUES:,} values, with aliases expanded.")

    def _convert(self, node: Any, location: Location, depth: int = 0) -> Any:
        self._values += 1
        self._check_size(node, depth, self._values)
        self.lines.setdefault(location, node.start_mark.line + 1)
        if isinstance(node, nodes.ScalarNode):
            return node.value
        if isinstance(node, nodes.SequenceNode):
            items = [item for item in node.value if not _is_empty(item)]
            return [self._convert(item, (*location, index), depth + 1) for index, item in enumerate(items)]
        return self._convert_mapping(node, location, depth)

    def _convert_mapping(self, node: Any, location: Location, depth: int) -> dict[str, Any]:
        """Its own keys override those that `<<` merges in, and of those the first mapping's count."""
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        seen: dict[str, int] = {}
        for key, value in node.value:
            if not isinstance(key, nodes.ScalarNode):
                raise self._refuse(key, "a key must be a plain name.")
            if key.value in seen:
                raise self._refuse(key, f"duplicate key '{key.value}', first given on line {seen[key.value]}.")
            seen[key.value] = self.lines[*location, key.value] = key.start_mark.line + 1
            if key.value == "<<":
                parts = value.value if isinstance(value, nodes.SequenceNode) else [value]
                for part in reversed(parts):
                    if not isinstance(part, nodes.MappingNode):
                        raise self._refuse(key, "'<<' can merge only keys with values.")
                    merged |= self._convert(part, location, depth + 1)
            elif _is_empty(value):
                own[key.value] = []
            else:
                own[key.value] = self._convert(value, (*location, key.value), depth + 1)
        return merged | own


def _is_empty(node: Any) -> bool:
    return node is None or (isinstance(node, nodes.ScalarNode) and str(node.tag).endswith(":null"))
