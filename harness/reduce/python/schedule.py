"""The order of the Python passes: those that free the most code for each run come first."""

from __future__ import annotations

import ast
from collections.abc import Callable, Set

from harness.reduce.choosing import FEW_NEEDED, LIKELY_SAFE, Round
from harness.reduce.python import blocks, expressions, inlining
from harness.reduce.python.printing import render
from harness.reduce.python.script import Finder, Script, python_pass
from harness.reduce.python.values import Trace, instrumented
from harness.reduce.subject import Part, Subject


def reduce_python(
    subject: Subject,
    turn: Round,
    watch: Callable[[str], str] | None,
    reduce_string: Callable[[Subject], None],
    exported: Set[str] = frozenset(),
) -> None:
    """`watch` runs an instrumented text in the subject's place, and returns the tracer's notes."""
    watched: set[str] = set()

    def run(find: Finder, needed: float = FEW_NEEDED, name: str = "", *, sweep_calls: bool = True) -> bool:
        return turn.run(subject, python_pass(name or find.__name__, find, needed, exported, sweep_calls=sweep_calls))

    def use_values() -> None:
        if watch and subject.text not in watched:
            watched.add(subject.text)
            text, labels = instrumented(subject.text)
            trace = Trace.read(labels, watch(text))
            run(trace.unreached, LIKELY_SAFE)
            run(trace.constants, LIKELY_SAFE)

    def delete(find: Finder) -> None:
        run(find, name="statements")
        # The call that sets an unused variable may be the very bug.
        if run(find, name="statements alone", sweep_calls=False):
            run(find, name="statements")

    def inline() -> bool:
        return any([run(inlining.functions, LIKELY_SAFE), run(inlining.objects, LIKELY_SAFE)])

    run(blocks.remarks, LIKELY_SAFE)
    delete(blocks.outer_statements)
    while True:
        before = subject.text
        while run(blocks.outer_first_turns, LIKELY_SAFE, "first turns"):
            pass
        use_values()
        if inline():
            delete(blocks.outer_statements)
            continue
        delete(blocks.inner_blocks)
        delete(blocks.all_statements)
        run(blocks.first_turns, LIKELY_SAFE, "first turns")
        run(blocks.last_turns)
        if subject.text != before:
            continue
        run(expressions.wrappers, LIKELY_SAFE)
        run(blocks.branches)
        run(expressions.elements)
        if subject.text == before:
            break
    # From the last, so that one that becomes short does not renumber the others.
    for number in reversed(range(len(_long_strings(Script(subject.text))))):
        reduce_string(_string(subject, number))
    run(expressions.trimmings)
    run(expressions.operands)
    run(inlining.variables, LIKELY_SAFE)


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
