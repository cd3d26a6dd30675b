"""A script being edited, and what turns a finder of sites into a pass."""

from __future__ import annotations

import ast
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from copy import copy
from functools import cached_property, lru_cache

from harness.reduce.choosing import Pass, named
from harness.reduce.python.names import Names, Symbol, statements
from harness.reduce.python.printing import parse, render

Replacement = ast.AST | Sequence[ast.AST] | None
# A label that outlasts other edits, and what makes the edit.
Site = tuple[str, Callable[[], object]]
Finder = Callable[["Script"], Iterator[Site]]
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
MOST_COMMITS = 12  # of one set of edits. A chain of them is halved in each.


class Script:
    """A script's syntax tree, with the edits that wait to be made to it.

    `exported` are words of the repro's other files, which may use what this one defines.
    """

    def __init__(self, text: str, exported: Set[str] = frozenset()) -> None:
        self.tree = parse(text) or ast.Module([], [])
        self._exported = exported
        self._replacements: dict[ast.AST, Replacement] = {}
        self._labels: dict[ast.AST, str] = {}
        self._read: set[ast.AST] = set()
        self._changed: set[ast.AST] = set()
        self._postponed: dict[Callable[[], object], None] = {}

    @cached_property
    def names(self) -> Names:
        names = Names(self.tree)
        for scope, name in names.bound:
            is_visible_outside = scope is None or scope is self.tree  # an attribute, or a global
            if is_visible_outside and name in self._exported:
                names.used[scope, name] += 1
        return names

    def label(self, node: ast.AST) -> str:
        """Its scope and its text. Of a block, only the first line, since the rest may change."""
        scope = getattr(self.names.scope.get(node), "name", "")
        if isinstance(node, DEFINITIONS):
            return f"{scope}: def {node.name}"
        return f"{scope}: {self.first_line(node)}"

    def first_line(self, node: ast.AST) -> str:
        """All its text but the statements inside it."""
        if node not in self._labels:
            head = copy(node)
            if isinstance(node, ast.stmt):
                for field in ("body", "orelse", "handlers", "finalbody", "cases"):
                    setattr(head, field, [])
            self._labels[node] = ast.unparse(head).strip()
        return self._labels[node]

    def put(self, old: ast.AST, new: Replacement) -> None:
        """Takes effect at `commit`, so that edits within `new` apply too."""
        self._replacements.setdefault(old, new)

    def putting(self, old: ast.AST, new: Replacement, how: str = "") -> Site:
        """The site at which `new` can take the place of `old`. `how` tells apart several at one node."""
        return self.label(old) + how, lambda: self.put(old, new)

    def reserve(self, edit: Callable[[], object], *, reads: Iterable[ast.AST], changes: Iterable[ast.AST]) -> bool:
        """Whether an edit can be made beside those that wait. If not, it is made again after them.

        Each commit has the whole script analysed again, so as many edits as can share one.
        """
        reads, changes = set(reads), set(changes)
        if not (reads.isdisjoint(self._changed) and changes.isdisjoint(self._read)):
            self.postpone(edit)
            return False
        self._read |= reads
        self._changed |= changes
        return True

    def postpone(self, edit: Callable[[], object]) -> None:
        """Until after the next commit. `edit` is made once, however often it is postponed."""
        self._postponed[edit] = None

    def make(self, edits: Iterable[Callable[[], object]]) -> None:
        """Makes the edits and commits them, in several turns if some get in each other's way."""
        waiting = list(edits)
        for _ in range(MOST_COMMITS):
            self._postponed = {}
            for edit in waiting:
                edit()
            self.commit()
            if not (waiting := list(self._postponed)):
                return

    def commit(self) -> None:
        _Replacer(self._replacements).visit(self.tree)
        self.__dict__.pop("names", None)  # forgets the cached property
        for waiting in (self._replacements, self._labels, self._read, self._changed):
            waiting.clear()

    def sweep(self, used_before: Counter[Symbol], *, calls_too: bool) -> None:
        """Deletes the definitions that have just lost their last use. One that calls something goes if `calls_too`."""
        names, used = self.names, self.names.used.copy()
        # The definitions that may go, by each name that they define, and how many of their names are still in use.
        definers: dict[Symbol, list[ast.stmt]] = defaultdict(list)
        in_use: dict[ast.stmt, int] = {}
        for statement in statements(self.tree):
            defined = [symbol for symbol in names.binds[statement] if not _is_inside(symbol, statement, names)]
            was_used = any(used_before[symbol] for symbol in defined)
            if was_used and _is_definition(statement, names) and (calls_too or not _calls(statement)):
                in_use[statement] = sum(used[symbol] > 0 for symbol in defined)
                for symbol in defined:
                    definers[symbol].append(statement)

        dead = [statement for statement, count in in_use.items() if count == 0]
        gone: set[ast.stmt] = set()
        while dead:
            for inner in statements(dead.pop()):
                if inner in gone:
                    continue
                gone.add(inner)
                self.put(inner, None)
                used.subtract(names.uses[inner])
                for definer in (each for symbol in names.uses[inner] if not used[symbol] for each in definers[symbol]):
                    in_use[definer] -= 1
                    if in_use[definer] == 0:
                        dead.append(definer)
        for node, symbol in names.symbols.items():
            if isinstance(node, ast.alias) and used_before[symbol] and not used[symbol]:
                self.put(node, None)
        if self._replacements:
            self.commit()


def _is_definition(statement: ast.stmt, names: Names) -> bool:
    """The field of a dataclass is none: its constructor's calls need it too."""
    if isinstance(statement, ast.AnnAssign):
        return not isinstance(names.scope.get(statement), ast.ClassDef)
    return isinstance(statement, (*DEFINITIONS, ast.Assign))


def _is_inside(symbol: Symbol, statement: ast.stmt, names: Names) -> bool:
    """A parameter, or the variable of a comprehension."""
    return symbol[0] is not None and names.owner.get(symbol[0]) is statement


def _calls(statement: ast.stmt) -> bool:
    return not isinstance(statement, DEFINITIONS) and any(isinstance(node, ast.Call) for node in ast.walk(statement))


class _Replacer(ast.NodeTransformer):
    """Makes each waiting replacement once, also inside what another has put in place."""

    def __init__(self, replacements: dict[ast.AST, Replacement]) -> None:
        self._replacements = replacements

    def visit(self, node: ast.AST) -> Replacement:
        if node not in self._replacements:
            return _mended(self.generic_visit(node))
        new = self._replacements.pop(node)
        if new is None:
            return None
        if not isinstance(new, Sequence):
            return self.visit(new)
        nodes: list[ast.AST] = []
        for part in new:
            visited = self.visit(part)
            if isinstance(visited, Sequence):
                nodes.extend(visited)
            elif visited is not None:
                nodes.append(visited)
        return nodes


def _mended(node: ast.AST) -> Replacement:
    """What is left of a node whose parts may have been deleted."""
    if isinstance(node, ast.Import | ast.ImportFrom) and not node.names:
        return None
    if isinstance(node, ast.With | ast.AsyncWith) and not node.items:
        return node.body
    if isinstance(node, ast.Try) and not (node.handlers or node.finalbody):
        return [*node.body, *node.orelse]
    body = getattr(node, "body", None)
    if isinstance(body, list):
        body[:] = [statement for statement in body if not isinstance(statement, ast.Pass)]
        if not body and not isinstance(node, ast.Module):
            body.append(ast.Pass())
    return node


def python_pass(name: str, find: Finder, needed: float, exported: Set[str], *, sweep_calls: bool = True) -> Pass:
    """After each edit, what it left unused is swept. An edit that leaves a name undefined is refused with no run."""

    @lru_cache(maxsize=1)
    def sites(text: str) -> list[str]:
        return list(named(find(Script(text, exported))))

    def edit(text: str, chosen: list[str]) -> str | None:
        script = Script(text, exported)
        before, found = script.names, named(find(script))
        script.make(found[site] for site in chosen)
        script.sweep(before.used + script.names.used, calls_too=sweep_calls)
        if script.names.undefined - before.undefined:
            return None
        result = render(script.tree)
        return result if parse(result) else None

    return Pass(name, sites, edit, needed)
