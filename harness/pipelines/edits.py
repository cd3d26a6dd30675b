"""Edits of a repro's compile step: to be listened to, and to finish a module that another build began."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace

from harness.judge.hand_overs import NOT_FINISHED
from harness.model.repros import Repro
from harness.model.shell import Command
from harness.model.steps import CompileStep, Steps

MODULE_FILE = "handed_over.mlir"
_THE_START = Command((), 0, 0)


def around(
    steps: Steps, step: CompileStep, code: str, opening: str, others: Mapping[Command, str] | None = None
) -> Repro:
    """The repro with shell `code` in place of a step, whose words it has as "$@". `opening` is run before all else.

    The code gets a shell of its own, so that it can stand wherever a program can: in a pipe, or after `not` or `env`.
    """
    wrapper = shlex.join(["bash", "-c", f"trap - DEBUG EXIT; {code}", "-"])
    text = f"{wrapper} {step.command.written_with(step.words)}"
    return steps.with_commands({**(others or {}), step.command: text, _THE_START: f":; {opening}\n"})


def with_module(steps: Steps, module: str) -> Steps:
    """With a file for a step to read. The repro's own stay, since its checks and its control may read them."""
    return replace(steps, repro=replace(steps.repro, files={**steps.repro.files, MODULE_FILE: module}))


def finishing(
    steps: Steps, step: CompileStep, flags: Sequence[str], module: str, seconds: float | None = None
) -> Repro:
    """The repro, with a step that compiles this module with these flags, for at most so many seconds.

    If the step fails, the run says so where no redirection hides it. Whatever follows then is not the bug.
    """
    drain = "cat >/dev/null; " if step.command.is_piped else ""  # or else the command before it would break its pipe
    limit = f"timeout {seconds:g} " if seconds else ""
    code = f'{drain}{limit}"$@" || {{ echo {NOT_FINISHED} >&19; exit 1; }}'
    return around(with_module(steps, module), replace(step, flags=tuple(flags), source=MODULE_FILE), code, "exec 19>&2")
