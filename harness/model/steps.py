"""A repro's commands, read as a compiler's work: which step compiles which file, and which runs what it made.

A RUN line, a pipe and a shell script are all read alike. The tools and their flags are the family's `Toolchain`.
"""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from harness.model.families import Family, Toolchain
from harness.model.repros import Repro
from harness.model.shell import Command, commands_of

PIPE = "-"  # in place of a file's name: the standard input or output


@dataclass(frozen=True)
class CompileStep:
    """A call of a compiler or of an opt tool. `flags` are all its arguments but the `source` and the `output`."""

    command: Command
    flags: tuple[str, ...]
    source: str
    output: str

    @property
    def tool(self) -> str:
        return self.command.program

    @property
    def words(self) -> list[str]:
        """As its fields say now, so that a changed copy gives the changed command."""
        is_redirected = self.output in (PIPE, self.command.writes)
        output = [] if is_redirected else ["-o", self.output]
        return [self.command.words[0], *self.flags, self.source, *output]


@dataclass(frozen=True)
class RunStep:
    """A call of the runner, on the `module` that the step `compiled_by` made, if the repro has that step.

    `inputs`, `expected` and `outputs` are values as they were written, such as `2xf32=1 2` or `@frame.npy`. `flags`
    are its other arguments.
    """

    command: Command
    toolchain: Toolchain
    flags: tuple[str, ...]
    module: str
    function: str | None
    inputs: tuple[str, ...]
    expected: tuple[str, ...]
    outputs: tuple[str, ...]
    compiled_by: CompileStep | None

    @property
    def words(self) -> list[str]:
        """As its fields say now, so that a changed copy gives the changed command."""
        names = self.toolchain
        values = {
            names.module: [self.module],
            names.function: [self.function] if self.function else [],
            names.input: self.inputs,
            names.expected: self.expected,
            names.output: self.outputs,
        }
        named = [f"{flag}={value}" for flag, some in values.items() for value in some]
        return [self.command.words[0], *self.flags, *named]


@dataclass(frozen=True)
class Steps:
    """All that a repro's commands do, in order. `others` neither compile nor run, as `FileCheck` and `python`."""

    repro: Repro
    compiles: tuple[CompileStep, ...] = ()
    runs: tuple[RunStep, ...] = ()
    others: tuple[Command, ...] = ()

    def text_of(self, step: CompileStep) -> str | None:
        """The IR that it compiles. None if that is no file of the repro, but something that an earlier step makes."""
        return self.repro.texts.get(step.source)

    def edited(self, *changed: CompileStep | RunStep) -> Repro:
        """The repro with these steps, which are copies of its own with other fields, in their places."""
        return self.with_commands({step.command: step.command.written_with(step.words) for step in changed})

    def with_commands(self, texts: Mapping[Command, str]) -> Repro:
        """The repro with shell code in place of some commands.

        Its name and digests stay. So do the RUN lines in its text: it is `command` that says what is run.
        """
        repro, script = self.repro, script_of(self.repro)
        for command in sorted(texts, key=lambda command: command.start, reverse=True):
            script = script[: command.start] + texts[command] + script[command.end :]
        if repro.form == "shell":
            return replace(repro, source=script)
        if repro.rules.shell:
            return replace(repro, command=("bash", "-c", script.replace("%", "%%"), "%s"))
        only, *more = commands_of(script, repro.filename)
        if more or only.redirections:
            words = ("bash", "-c", f"set -o pipefail\n{script}".replace("%", "%%"), "%s")
            return replace(repro, command=words, arguments=(), rules=replace(repro.rules, shell=True))
        return replace(repro, command=tuple(word.replace("%", "%%") for word in only.words), arguments=())


def script_of(repro: Repro) -> str:
    """Its commands as shell code. A Python script or a test has none."""
    if repro.form == "shell":
        return repro.source
    if repro.form != "lit":
        return ""
    return repro.words()[2] if repro.rules.shell else shlex.join(repro.words())


def is_opt_tool(program: str) -> bool:
    """Whether it takes passes as its flags. Every project that builds on MLIR names that tool as `mlir-opt` is."""
    return program.endswith("-opt")


def toolchain_of(family: Family) -> Toolchain | None:
    """A runtime has the one of the compiler that it moves with."""
    return next((each.toolchain for each in (family, *family.partners) if each.toolchain), None)


def read_steps(repro: Repro, family: Family) -> Steps:
    toolchain = toolchain_of(family)
    compiles: list[CompileStep] = []
    runs: list[RunStep] = []
    others: list[Command] = []
    before: Command | None = None
    for command in commands_of(script_of(repro), repro.filename):
        feeder = before if command.is_piped else None
        is_compiler = is_opt_tool(command.program) or (toolchain and command.program == toolchain.compiler)
        asks_about_itself = any(word.lstrip("-").startswith(("help", "version")) for word in command.words[1:])
        if is_compiler and not asks_about_itself:
            files = {*repro.texts, *(step.output for step in compiles)}
            compiles.append(_compile_step(command, feeder, files))
        elif toolchain and command.program == toolchain.runner and not asks_about_itself:
            runs.append(_run_step(command, feeder, toolchain, compiles))
        elif command.program != "set":
            others.append(command)
        before = command
    return Steps(repro, tuple(compiles), tuple(runs), tuple(others))


def _path(word: str) -> str:
    """So that ./a.mlir is a.mlir. A name that starts with a dash needs its dot."""
    plain = posixpath.normpath(word)
    return word if "$" in word or plain.startswith("-") else plain


def take(words: list[str], flag: str) -> list[str]:
    """Removes each `FLAG=VALUE` and `FLAG VALUE` from the words, and returns the values. One dash does for two."""
    values, kept = [], []
    rest = iter(words)
    for word in rest:
        name, equals, value = word.partition("=")
        if name.startswith("-") and name.lstrip("-") == flag.lstrip("-"):
            values.append(value if equals else next(rest, ""))
        else:
            kept.append(word)
    words[:] = kept
    return values


def _compile_step(command: Command, feeder: Command | None, files: Collection[str]) -> CompileStep:
    words = list(command.words[1:])
    outputs = [_path(name) for name in take(words, "-o") if name != PIPE]
    output = outputs[-1] if outputs else _path(command.writes or PIPE)
    source = _source_among(words, files)
    if source:
        words.remove(source)
    if source in (None, PIPE):
        is_one_file = feeder and feeder.program == "cat" and len(feeder.words) == 2
        source = feeder.words[1] if feeder and is_one_file else command.reads
    return CompileStep(command, tuple(words), _path(source or PIPE), output)


def _source_among(words: Sequence[str], files: Collection[str]) -> str | None:
    """A word with no dash may also be the value of the flag before it, so one that names a file comes first."""
    bare = [word for word in words if word == PIPE or not word.startswith(("-", "@"))]
    named = [word for word in bare if word == PIPE or _path(word) in files]
    likely = [word for word in bare if ".mlir" in word or word.startswith(("$", '"$'))]
    return next(iter([*named, *likely]), None)


def _run_step(command: Command, feeder: Command | None, names: Toolchain, compiles: Sequence[CompileStep]) -> RunStep:
    words = list(command.words[1:])
    *libraries, module = take(words, names.module) or [PIPE]  # the last is the one whose function is called
    functions = take(words, names.function)
    inputs, expected, outputs = (tuple(take(words, flag)) for flag in (names.input, names.expected, names.output))
    module = _path(command.reads if module == PIPE and command.reads else module)
    if module == PIPE:
        makers = [step for step in compiles if step.command is feeder]
    else:
        makers = [step for step in compiles if step.output == module]
    return RunStep(
        command=command,
        toolchain=names,
        flags=(*(f"{names.module}={library}" for library in libraries), *words),
        module=module,
        function=functions[-1] if functions else None,
        inputs=inputs,
        expected=expected,
        outputs=outputs,
        compiled_by=makers[-1] if makers else None,
    )
