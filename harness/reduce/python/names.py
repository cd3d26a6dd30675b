"""Which statement defines each name, and which use it.

An attribute counts as one name throughout the file, whatever it is an attribute of, unless that plainly comes from an
import. This is wrong now and then, which costs no more than a run or a line.
"""

from __future__ import annotations

import ast
import builtins
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from types import UnionType

Function = ast.FunctionDef | ast.AsyncFunctionDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
# The scope that a name belongs to, and the name. The scope of all attributes is None.
Symbol = tuple[ast.AST | None, str]


@dataclass(eq=False)
class _Scope:
    """A module, class, function or comprehension, with the names that it binds or declares to be outer ones."""

    node: ast.AST
    outer: _Scope | None
    own: set[str] = field(default_factory=set)
    declared: dict[str, ast.Global | ast.Nonlocal] = field(default_factory=dict)

    def resolve(self, name: str, *, nested: bool = False) -> Symbol:
        is_class = isinstance(self.node, ast.ClassDef)
        if self.outer is None:
            return self.node, name
        if name in self.own and name not in self.declared and not (is_class and nested):
            return (None, name) if is_class else (self.node, name)  # what a class binds is an attribute
        outer = self.outer
        while outer.outer and isinstance(self.declared.get(name), ast.Global):
            outer = outer.outer
        return outer.resolve(name, nested=True)


class Names:
    """Where each name of a script is bound and used.

    `binds` and `uses` are each statement's own, without those of the statements inside it. `bound` and `used` are the
    whole script's counts. `owner` is the statement that a node is part of.
    """

    def __init__(self, tree: ast.Module) -> None:
        self.binds: dict[ast.stmt, Counter[Symbol]] = defaultdict(Counter)
        self.uses: dict[ast.stmt, Counter[Symbol]] = defaultdict(Counter)
        self.symbols: dict[ast.AST, Symbol] = {}
        self.owner: dict[ast.AST, ast.stmt] = {}
        self.scope: dict[ast.AST, ast.AST] = {}
        self._found: list[tuple[ast.AST, str, _Scope, bool]] = []
        self._attributes: list[ast.Attribute] = []
        self._imported: set[Symbol] = set()
        top = _Scope(tree, None)
        for statement in tree.body:
            self._visit(statement, statement, top)
        for node, name, scope, is_bound in self._found:
            self.symbols[node] = scope.resolve(name)
            counts = self.binds if is_bound else self.uses
            counts[self.owner[node]][self.symbols[node]] += 1
        for node, _, _, is_bound in self._found:
            if is_bound and (isinstance(node, ast.alias) or self._is_assigned_an_import(node)):
                self._imported.add(self.symbols[node])
        for attribute in self._attributes:
            if self.symbol_of(attribute):
                counts = self.binds if isinstance(attribute.ctx, ast.Store) else self.uses
                counts[self.owner[attribute]][None, attribute.attr] += 1
        self.bound, self.used = _total(self.binds), _total(self.uses)

    @property
    def undefined(self) -> set[str]:
        return {name for scope, name in self.used.keys() - self.bound.keys() if scope and not hasattr(builtins, name)}

    @cached_property
    def calls(self) -> dict[Symbol | None, list[ast.Call]]:
        """By what they call."""
        found = defaultdict(list)
        for node in self.owner:
            if isinstance(node, ast.Call):
                found[self.symbol_of(node.func)].append(node)
        return found

    @cached_property
    def nodes(self) -> dict[Symbol, list[ast.AST]]:
        """All that bind or use each name."""
        found = defaultdict(list)
        for node, symbol in self.symbols.items():
            found[symbol].append(node)
        return found

    def symbol_of(self, node: ast.expr) -> Symbol | None:
        if isinstance(node, ast.Attribute):
            return None if self._is_from_an_import(node) else (None, node.attr)
        return self.symbols.get(node)

    def _is_from_an_import(self, node: ast.expr) -> bool:
        while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
            node = node.func if isinstance(node, ast.Call) else node.value
        return self.symbols.get(node) in self._imported

    def _is_assigned_an_import(self, target: ast.AST) -> bool:
        owner = self.owner[target]
        return isinstance(owner, ast.Assign) and target in owner.targets and self._is_from_an_import(owner.value)

    def is_made_by(self, symbol: Symbol | None, kind: type[ast.AST] | UnionType) -> bool:
        return symbol is not None and any(issubclass(each, kind) for each in self._kinds[symbol])

    @cached_property
    def _kinds(self) -> dict[Symbol, set[type[ast.AST]]]:
        found = defaultdict(set)
        for node, symbol in self.symbols.items():
            found[symbol].add(type(node))
        return found

    @cached_property
    def in_scope(self) -> dict[ast.AST | None, dict[str, None]]:
        """The names of each scope, in order. An edit that makes up a name adds it, so that no other takes it too."""
        found: dict[ast.AST | None, dict[str, None]] = defaultdict(dict)
        for scope, name in self.symbols.values():
            found[scope][name] = None
        return found

    @cached_property
    def attributes_of(self) -> dict[str, list[ast.Attribute]]:
        """By the variable that they are taken from, in whichever scope."""
        found = defaultdict(list)
        for attribute in self._attributes:
            if isinstance(attribute.value, ast.Name):
                found[attribute.value.id].append(attribute)
        return found

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """The scopes that a node is in, from the inside."""
        while node in self.scope:
            node = self.scope[node]
            yield node

    def within(self, statement: ast.stmt) -> tuple[Counter[Symbol], Counter[Symbol]]:
        """What it binds and what it uses, with all the statements inside it."""
        inner = list(statements(statement))
        return _total({s: self.binds[s] for s in inner}), _total({s: self.uses[s] for s in inner})

    def _visit(self, node: ast.AST, owner: ast.stmt, scope: _Scope) -> None:
        owner = node if isinstance(node, ast.stmt) else owner
        self.owner[node], self.scope[node] = owner, scope.node
        if name := _bound_by(node):
            scope.own.add(name)
            self._found.append((node, name, scope, True))
        elif isinstance(node, ast.Name):
            self._found.append((node, node.id, scope, False))
        elif isinstance(node, ast.Attribute):
            self._attributes.append(node)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            scope.declared |= dict.fromkeys(node.names, node)
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            self.owner[node.target] = owner
            self._found.append((node.target, node.target.id, scope, False))
            scope.own.add(node.target.id)
            self._visit(node.value, owner, scope)
            return
        opens = isinstance(node, Function | ast.Lambda | ast.ClassDef | Comprehension)
        inner = _Scope(node, scope) if opens else scope
        outside = _evaluated_outside(node)
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.arguments | ast.comprehension):
                for part in ast.iter_child_nodes(child):
                    self._visit(part, owner, scope if part in outside else inner)
            else:
                self._visit(child, owner, scope if child in outside else inner)


def _total(counts: dict[ast.stmt, Counter[Symbol]]) -> Counter[Symbol]:
    total: Counter[Symbol] = Counter()
    for own in counts.values():
        total.update(own)
    return total


def _bound_by(node: ast.AST) -> str | None:
    match node:
        case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
            return name
        case ast.alias():
            return node.asname or node.name.partition(".")[0]
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.ExceptHandler():
            return node.name
        case ast.MatchAs() | ast.MatchStar():
            return node.name
    return None


def _evaluated_outside(node: ast.AST) -> list[ast.AST | None]:
    """The parts of a definition that belong to the scope around it."""
    if isinstance(node, ast.ClassDef):
        return [*node.decorator_list, *node.bases, *node.keywords]
    if isinstance(node, Function | ast.Lambda):
        return [*getattr(node, "decorator_list", ()), *node.args.defaults, *node.args.kw_defaults]
    return [node.generators[0].iter] if isinstance(node, Comprehension) else []


def statements(node: ast.AST) -> Iterator[ast.stmt]:
    """In the order of the text, with the node itself if it is one."""
    if isinstance(node, ast.stmt):
        yield node
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case):
            yield from statements(child)
