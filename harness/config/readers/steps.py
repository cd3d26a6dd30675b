"""From the commands of a report to those that show its bug, and the files that they read. Pure."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import PurePosixPath

from harness.config.readers.blocks import Block
from harness.config.readers.commands import Command, commands_in, has_a_known_suffix, is_command
from harness.config.readers.reading import Reading, Report
from harness.config.readers.symptoms import error_in
from harness.config.readers.vocabulary import Vocabulary
from harness.config.readers.wording import Side, side_of

MOST_COMMANDS = 200
_AS_A_TOOL_SAYS = re.compile(r"(?:Program arguments|Starting program|Invoked with):\s+(?:\S+ (?=/))?(.*)")
_CONTENTS = {".mlir": "mlir", ".py": "python", ".sh": "commands"}


@dataclass(frozen=True, eq=False)
class Step:
    """A command in its block. `printed` is its own output, or else that of the block below."""

    command: Command
    block: Block
    printed: str = ""

    @property
    def side(self) -> Side:
        if error_in(self.printed):
            return "bad"
        return side_of(self.command.remark) or self.block.side


@dataclass(frozen=True)
class Chain:
    """A command whose output nothing else reads, after those that lead to it."""

    steps: tuple[Step, ...]

    @property
    def last(self) -> Step:
        return self.steps[-1]

    @property
    def side(self) -> Side:
        return next((step.side for step in reversed(self.steps) if step.side), "")

    @property
    def text(self) -> str:
        return "\n".join(step.command.text for step in self.steps)

    @property
    def as_one_command(self) -> str:
        """It ends at the first step that fails, unless a loop or a here-document leaves no place for &&."""
        is_plain = "<<" not in self.text and "done" not in self.programs
        return " &&\n".join(step.command.text for step in self.steps) if is_plain else self.text

    @property
    def programs(self) -> list[str]:
        return [step.command.program for step in self.steps if not step.command.is_a_setting]


def steps_in(blocks: list[Block], vocabulary: Vocabulary) -> list[Step]:
    """With none in the report, the command that a tool repeats when it crashes."""
    steps, shown = [], frozenset(block.name for block in blocks if block.name)
    for block, following in zip_longest(blocks, blocks[1:]):
        below = following.text if following and following.is_output else ""
        commands = [
            replace(each, shown=shown) for each in block.commands if not each.is_setup and each.text != "python"
        ]
        steps += [Step(each, block, each.printed or (below if each is commands[-1] else "")) for each in commands]
    if any(vocabulary.is_tool(word) or word == "bash" for step in steps for word in step.command.words):
        return steps[:MOST_COMMANDS]
    if any(vocabulary.is_module(step.command.program) for step in steps):
        return steps[:MOST_COMMANDS]
    if any(block.content == "python" for block in blocks):
        return []
    for block in blocks:
        for said in _AS_A_TOOL_SAYS.findall(block.printed):
            if is_command(said, vocabulary):
                return [Step(command, block, block.printed) for command in commands_in(said, vocabulary)[1]]
    return []


def chains_of(steps: list[Step], blocks: list[Block]) -> list[Chain]:
    """One for each thing that the reporter ran. Commands of one block that nothing tells apart are one thing."""
    made_by = {step: _makers(step, steps[:number], blocks) for number, step in enumerate(steps)}
    used = {maker for makers in made_by.values() for maker in makers}
    ends: list[list[Step]] = []
    for step in steps:
        if (step in used and not error_in(step.printed)) or step.command.is_a_setting:
            continue
        before = ends[-1][-1] if ends else None
        if before and before.block is step.block and _goes_with(before, step):
            ends[-1].append(step)
        else:
            ends.append([step])
    chains: dict[str, Chain] = {}
    for end in ends:
        needed, pending = set(end), list(end)
        while pending:
            makers = set(made_by[pending.pop()]) - needed
            needed |= makers
            pending += makers
        earlier = steps[: steps.index(end[-1]) + 1]
        chain = Chain(tuple(step for step in earlier if step in needed or step.command.is_a_setting))
        if chain.text not in chains or chain.last.printed:
            chains[chain.text] = chain
    return list(chains.values())


def _goes_with(before: Step, step: Step) -> bool:
    is_in_a_loop = step.command.program.rstrip(";") in ("do", "done", "then", "else", "fi")
    is_another_try = before.command.program == step.command.program and before.command.program != "python"
    is_told_apart = step.command.remark or before.command.remark or error_in(before.printed)
    return is_in_a_loop or not (is_another_try or is_told_apart)


def _makers(step: Step, earlier: list[Step], blocks: list[Block]) -> list[Step]:
    """The last command to write each of its inputs. What a sentence only offers gives way to the file itself."""
    makers = []
    for name in step.command.inputs:
        maker = next((each for each in reversed(earlier) if _writes(each, name, blocks)), None)
        is_given = any(name in block.given_names and _fits(name, block) for block in blocks)
        if maker and not (maker.block.inline and is_given):
            makers.append(maker)
    return makers


def _writes(step: Step, name: str, blocks: list[Block]) -> bool:
    if name in step.command.outputs:
        return True
    scripts = [each for each in step.command.inputs if each.endswith(".py") and each != name]
    sources = [block.text for block in blocks if block.content == "python"] if scripts else []
    return step.command.program == "python" and any(_names(source, name) for source in [step.command.text, *sources])


def _names(source: str, name: str) -> bool:
    return f'{name}"' in source or f"{name}'" in source


def _fits(name: str, block: Block) -> bool:
    content = _CONTENTS.get(PurePosixPath(name).suffix)
    return block.content == content or block.name == name or (content is None and block.content in ("text", "mlir"))


def choose(chains: list[Chain], reading: Reading) -> tuple[Chain, Chain | None]:
    """The one that shows the bug, and one that differs from it only in being right."""
    suspects = [chain for chain in chains if chain.side != "good"] or chains
    bad = max(suspects, key=_merit)
    others = [chain for chain in chains if chain is not bad]
    alike = [chain for chain in others if chain.programs == bad.programs and chain.side != "bad"]
    control = next((chain for chain in alike if chain.side == "good"), None)
    if control is None and len(alike) == 1 and alike[0].last.printed not in ("", bad.last.printed):
        control = alike[0]  # they disagree, and which is right makes no difference
    rivals = [chain for chain in others if chain.last.block.inline == bad.last.block.inline]
    if passed_over := [chain for chain in rivals if chain is not control and chain.side != "good"]:
        places = ", ".join(dict.fromkeys(chain.last.block.part.place for chain in passed_over[:5]))
        reading.notes.append(f"The commands at {bad.last.block.part.place} were taken, and not those at {places}.")
    return bad, control


def _merit(chain: Chain) -> tuple[bool, ...]:
    """Of equals, the first is taken. A command that names no input is only being talked about."""
    is_whole = any(step.command.inputs or re.search("-c |<<|\\|", step.command.text) for step in chain.steps)
    return is_whole, chain.side == "bad" and bool(chain.last.printed), not chain.last.block.inline, chain.side == "bad"


def with_inputs(chain: Chain, blocks: list[Block], report: Report, reading: Reading) -> Chain:
    """Adds the files that it reads to `reading`. A script that writes one of them becomes its first step."""
    written: set[str] = set()
    first: list[Step] = []
    for number, step in enumerate(chain.steps):
        for name in step.command.inputs:
            is_made = name in written or any(_writes(each, name, blocks) for each in (*first, *chain.steps[:number]))
            if is_made or name in reading.files or _add_input(name, step, blocks, report, reading):
                continue
            maker = next((each for each in blocks if each.content == "python" and _names(each.text, name)), None)
            if maker is None:
                reading.lacks(missing(name, step.block.part.place))
                continue
            script = next((each for each in maker.given_names if each.endswith(".py")), "make_inputs.py")
            reading.add(script, text_of(maker), maker.part.place)
            first.append(Step(Command(f"python {script}"), maker))
        written.update(step.command.outputs)
    return Chain((*first, *chain.steps))


def missing(name: str, place: str) -> str:
    return f"the code at {place} reads {name}, which the report lacks. Put it beside the report, or add --file."


def _add_input(name: str, step: Step, blocks: list[Block], report: Report, reading: Reading) -> bool:
    """A block of that name; else an attachment; else a block of the right language that has no name of its own."""
    taken = {content.decode(errors="replace").strip() for content in reading.files.values()}
    fitting = [block for block in blocks if _fits(name, block) and block.text and block is not step.block]
    fitting = [block for block in fitting if block.name or not _is_a_result(block, blocks)]
    named = [block for block in fitting if name in _own_names(block) and not error_in(block.printed)]
    if not named and (content := report.attachment(name)) is not None:
        reading.add(name, content, "an attachment")
        return True
    if PurePosixPath(name).suffix not in _CONTENTS:  # a suffix that nobody knows, as in model.torch, may be IR's
        fitting = [block for block in fitting if block.content == "mlir" and not has_a_known_suffix(name)]
    others = [block for block in fitting if text_of(block).strip() not in taken]
    candidates = named or [block for block in others if not _own_names(block)] or others
    if not candidates:
        return False
    if len(candidates) > 1:
        candidates = _nearest(candidates, step, blocks)
        if not named:
            reading.notes.append(f"Several blocks could be {name}. The one at {candidates[0].part.place} was taken.")
    reading.add(name, text_of(candidates[0]), candidates[0].part.place)
    return True


def _own_names(block: Block) -> list[str]:
    """A lead may name several files, and a block has the last that fits it."""
    return [name for name in block.given_names if _fits(name, block)][:1]


def _is_a_result(block: Block, blocks: list[Block]) -> bool:
    """IR that the reporter got or wanted, where there is other IR that could be the input."""
    says_so = re.search(r"expect|output|result|produc|generates|becomes|lowered to|\bafter\b", block.lead[-60:], re.I)
    is_introduced = re.search(r"\.\w+\W*$", block.lead)  # as in "result.mlir:"
    return bool(says_so and not is_introduced) and any(
        each.content == block.content for each in blocks[: blocks.index(block)]
    )


def _nearest(candidates: list[Block], step: Step, blocks: list[Block]) -> list[Block]:
    """Those that are not said to work first, and then the last before the command, or the first after it."""
    at = blocks.index(step.block)
    return sorted(candidates, key=lambda b: (b.side == "good", blocks.index(b) > at, abs(blocks.index(b) - at)))


def text_of(block: Block) -> str:
    if block.content == "python":
        return "\n".join(entry.source for entry in block.entries)
    if block.content == "commands":
        return "\n".join(command.text for command in block.commands if not command.is_setup)
    return block.text


def with_a_file(chain: Chain, name: str) -> Chain:
    """For a command that was given with no input, or with %s, beside one block of IR."""
    first, *rest = chain.steps
    text = first.command.text
    text = text.replace("%s", name) if "%s" in text else text.replace(" ", f" {name} ", 1)
    return Chain((replace(first, command=replace(first.command, text=text)), *rest))
