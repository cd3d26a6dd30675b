"""The order of the Python passes: those that free the most code for each run come first."""

from __future__ import annotations

import ast
from collections.abc import Callable, Set
from functools import partial

from harness.reduce.choosing import FEW_NEEDED, LIKELY_SAFE, Round
from harness.reduce.python import blocks, expressions, inlining
from harness.reduce.python.printing import render
from harness.reduce.python.script import Finder, Script, python_pass
from harness.reduce.python.values import Trace, instrumented
from harness.reduce.subject import Part, Subject

Watch = Callable[[str], str]


class _Reduction:
    def __init__(
        self,
        subject: Subject,
        turn: Round,
        watch: Watch | None,
        reduce_string: Callable[[Subject], None],
        exported: Set[str],
    ) -> None:
        self._reduce_string = reduce_string
        self._subject, self._turn, self._watch, self._exported = subject, turn, watch, exported
        self._trace: Trace | None = None
        self._watched = ""
        self._needed_turns: set[str] = set()

    def run(self, find: Finder, needed: float = FEW_NEEDED, name: str = "", *, sweep_calls: bool = True) -> bool:
        kind = python_pass(name or find.__name__, find, needed, self._exported, sweep_calls=sweep_calls)
        return self._turn.run(self._subject, kind)

    def delete(self, find: Finder) -> bool:
        return self.run(find, name="statements")

    def cut_tails(self) -> None:
        """Bisects each long block for the step after which nothing matters. One at a time, each would take a run."""
        for block in blocks.long_blocks(Script(self._subject.text)):
            low, high = 1, len(blocks.long_blocks(Script(self._subject.text)).get(block, []))
            while low < high:
                middle = (low + high) // 2
                cut = python_pass("", partial(blocks.tail, block, middle), 0, self._exported, sweep_calls=False)
                if self._subject.first([cut.edit(self._subject.text, list(cut.sites(self._subject.text)))]):
                    high = middle
                else:
                    low = middle + 1

    def trace(self, *, afresh: bool = False) -> Trace | None:
        text = self._subject.text
        if self._watch and text != self._watched and (afresh or not self._trace or self._trace.varied):
            code, labels = instrumented(text)
            self._trace, self._watched = Trace.read(labels, self._watch(code)), text
        return self._trace

    def use_values(self) -> None:
        if trace := self.trace():
            self.run(trace.unreached, LIKELY_SAFE, sweep_calls=False)  # the failing call's value is never used
            if self.run(trace.texts, LIKELY_SAFE):
                self.run(inlining.unused_arguments, LIKELY_SAFE)
                self.reduce_strings()
                self.delete(blocks.outer_statements)
                trace = self.trace(afresh=True) or trace
            self.run(trace.constants, LIKELY_SAFE)
            self.run(trace.stand_ins, 1.0)

    def reduce_strings(self) -> None:
        """From the last, so that one that becomes short does not renumber the others."""
        for number in reversed(range(len(_long_strings(Script(self._subject.text))))):
            self._reduce_string(_string(self._subject, number))

    def inline(self) -> bool:
        changed = self.run(inlining.functions, LIKELY_SAFE) | self.run(inlining.objects, LIKELY_SAFE)
        if changed:
            self.run(expressions.unpackings, LIKELY_SAFE)
            self.cut_tails()
        return changed

    def thin_loops(self, *, outer: bool) -> bool:
        before = self._subject.text
        halving = python_pass("", partial(blocks.fewer_turns, outer), 0, self._exported)
        while True:
            self.run(partial(blocks.one_turn, 0, outer), LIKELY_SAFE, "first turns")
            self.run(partial(blocks.one_turn, -1, outer), name="last turns")
            text = self._subject.text
            sites = [site for site in halving.sites(text) if site not in self._needed_turns]
            taken = self._subject.first(halving.edit(text, [site]) for site in sites)
            self._needed_turns.update(sites[: taken.position] if taken else sites)
            if not taken:
                return text != before

    def shrink(self) -> None:
        """Goes back to the cheaper passes whenever a dearer one has opened the way."""
        while True:
            self.delete(blocks.outer_statements)
            self.thin_loops(outer=True)
            self.use_values()
            if not (
                self.run(inlining.unused_arguments, LIKELY_SAFE) | self.inline()
                or self.delete(blocks.inner_blocks) | self.delete(blocks.steps)
                or self.thin_loops(outer=False)
                or self.run(expressions.wrappers, LIKELY_SAFE)
                or self.run(blocks.branches)
                # The call that sets a variable may be the very bug, though nothing needs its value.
                or self.run(blocks.all_statements, name="statements alone", sweep_calls=False)
                or self.run(expressions.elements)
            ):
                return


def reduce_python(
    subject: Subject,
    turn: Round,
    watch: Watch | None,
    reduce_string: Callable[[Subject], None],
    exported: Set[str] = frozenset(),
) -> None:
    """`watch` runs an instrumented text in the subject's place, and returns the tracer's notes."""
    reduction = _Reduction(subject, turn, watch, reduce_string, exported)
    reduction.run(blocks.remarks, LIKELY_SAFE)
    reduction.run(blocks.main_guard, LIKELY_SAFE)
    reduction.cut_tails()
    reduction.shrink()
    reduction.reduce_strings()
    reduction.run(expressions.trimmings)
    reduction.run(expressions.parameters, LIKELY_SAFE)
    reduction.run(expressions.operands)
    reduction.run(inlining.variables, LIKELY_SAFE)
    reduction.delete(blocks.steps)


def _long_strings(script: Script) -> list[ast.Constant]:
    formatted = {part for node in ast.walk(script.tree) if isinstance(node, ast.JoinedStr) for part in node.values}
    constants = (node for node in ast.walk(script.tree) if isinstance(node, ast.Constant) and node not in formatted)
    return [node for node in constants if isinstance(node.value, str) and "\n" in node.value.strip()]


def _string(subject: Subject, number: int) -> Part:
    whole = subject.text

    def place(text: str) -> str:
        script = Script(whole)
        _long_strings(script)[number].value = text
        return render(script.tree)

    return Part(subject, str(_long_strings(Script(whole))[number].value), place)
