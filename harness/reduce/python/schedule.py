"""The order of the Python passes: those that free the most code for each run come first."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from functools import partial

from harness.reduce.choosing import FEW_NEEDED, LIKELY_SAFE
from harness.reduce.language import Context, Language
from harness.reduce.python import blocks, expressions, inlining
from harness.reduce.python.printing import parse, render, without_statements
from harness.reduce.python.script import Finder, Script, python_pass
from harness.reduce.python.values import Trace, instrumented
from harness.reduce.subject import Part, Subject


class _PythonPasses:
    """The passes over one script, with the trace and the loops' answers that they share."""

    def __init__(self, subject: Subject, context: Context) -> None:
        self._subject, self._context = subject, context
        self._exported = {word for text in context.other_files for word in re.findall(r"\w+", text)}
        self._trace: Trace | None = None
        self._traced_text = ""
        self._needed_turns: set[str] = set()

    def run(self, find: Finder, needed: float = FEW_NEEDED, name: str = "", *, sweep_calls: bool = True) -> bool:
        """True if the text changed."""
        kind = python_pass(name or find.__name__, find, needed, self._exported, sweep_calls=sweep_calls)
        return self._context.runner.run(self._subject, kind)

    def delete(self, find: Finder) -> bool:
        """All deletions of statements go by one name, so that each knows what the others have learnt."""
        return self.run(find, name="statements")

    def cut_tails(self) -> None:
        """Bisects each long block for the step after which nothing matters. One at a time, each would take a run."""
        for block in blocks.long_blocks(Script(self._subject.text)):
            self._cut_tail(block)

    def _cut_tail(self, block: str) -> None:
        """The steps go as lines, which takes no new tree. What they leave unused is swept once, at the end."""
        text = self._subject.text
        steps = blocks.long_blocks(Script(text)).get(block, [])
        low, high = 1, len(steps)
        while low < high:
            middle = (low + high) // 2
            if self._subject.first([without_statements(text, steps[middle:])]):
                high = middle
            else:
                low = middle + 1
        if high < len(steps):
            cut = python_pass("", partial(blocks.tail, block, high), 0, self._exported, sweep_calls=False)
            self._subject.first([cut.edit(text, list(cut.sites(text)))])

    def trace(self, *, afresh: bool = False) -> Trace | None:
        """A trace takes a run, so an earlier text's serves, unless some of its values varied and may no longer."""
        text, watch = self._subject.text, self._context.watch
        is_wanted = afresh or self._trace is None or self._trace.varied
        if watch and is_wanted and text != self._traced_text:
            code, labels = instrumented(text)
            self._trace = Trace.read(labels, watch(code))
            self._traced_text = text
        return self._trace

    def use_values(self) -> None:
        trace = self.trace()
        if trace is None:
            return
        self.run(trace.unreached, LIKELY_SAFE, sweep_calls=False)  # the failing call's value is never used
        if self.run(partial(trace.texts, self._context.looks_like_code), LIKELY_SAFE, "texts"):
            self.run(inlining.unused_arguments, LIKELY_SAFE)
            self.reduce_strings()
            self.delete(blocks.outer_statements)
            trace = self.trace(afresh=True) or trace
        self.run(trace.constants, LIKELY_SAFE)
        self.run(trace.stand_ins, 1.0)

    def reduce_strings(self) -> None:
        """From the last, so that one that becomes short does not renumber the others."""
        for number in reversed(range(len(_long_strings(Script(self._subject.text))))):
            self._context.reduce_string(_string(self._subject, number))

    def inline(self) -> None:
        before = self._subject.text
        self.run(inlining.relays, LIKELY_SAFE)
        self.run(inlining.functions, LIKELY_SAFE)
        self.run(inlining.objects, LIKELY_SAFE)
        if self._subject.text != before:
            self.run(expressions.unpackings, LIKELY_SAFE)
            self.cut_tails()

    def thin_loops(self, *, outer: bool) -> None:
        """Puts one turn in a loop's place, or else halves its turns and tries again."""
        halving = python_pass("", partial(blocks.fewer_turns, outer), 0, self._exported)
        while True:
            self.run(partial(blocks.one_turn, 0, outer), LIKELY_SAFE, "first turns")
            self.run(partial(blocks.one_turn, -1, outer), name="last turns")
            text = self._subject.text
            sites = [site for site in halving.sites(text) if site not in self._needed_turns]
            taken = self._subject.first(halving.edit(text, [site]) for site in sites)
            if taken is None:
                self._needed_turns.update(sites)
                return
            self._needed_turns.update(sites[: taken.position])

    def shrink(self) -> None:
        """Goes back to the cheaper passes whenever a dearer one has opened the way."""
        while True:
            self.delete(blocks.outer_statements)
            self.thin_loops(outer=True)
            self.use_values()
            if not self._run_dearer_passes():
                return

    def _run_dearer_passes(self) -> bool:
        """Runs whole groups, the cheapest first, and stops after one that changes the text. False if none does."""
        groups: list[list[Callable[[], object]]] = [
            [partial(self.run, inlining.unused_arguments, LIKELY_SAFE), self.inline],
            [partial(self.delete, blocks.inner_blocks), partial(self.delete, blocks.steps)],
            [partial(self.thin_loops, outer=False)],
            [partial(self.run, expressions.wrappers, LIKELY_SAFE)],
            [partial(self.run, blocks.branches)],
            # The call that sets a variable may be the very bug, though nothing needs its value.
            [partial(self.run, blocks.all_statements, name="statements alone", sweep_calls=False)],
            [partial(self.run, expressions.elements)],
        ]
        before = self._subject.text
        for group in groups:
            for run_pass in group:
                run_pass()
            if self._subject.text != before:
                return True
        return False


def reduce_python(subject: Subject, context: Context) -> bool:
    """False if this Python cannot parse the script."""
    if parse(subject.text) is None:
        return False
    passes = _PythonPasses(subject, context)
    passes.run(blocks.remarks, LIKELY_SAFE)
    passes.run(blocks.main_guard, LIKELY_SAFE)
    passes.cut_tails()
    passes.shrink()
    passes.reduce_strings()
    passes.run(expressions.trimmings)
    passes.run(expressions.parameters, LIKELY_SAFE)
    passes.run(expressions.operands)
    passes.run(inlining.variables, LIKELY_SAFE)
    passes.delete(blocks.steps)
    return True


PYTHON = Language("python", suffixes=(".py",), reduce=reduce_python)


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
