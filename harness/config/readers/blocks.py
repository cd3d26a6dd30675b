"""What each piece of a report is: Python, commands, MLIR or output. Its content decides, since labels mislead. Pure."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass, field, replace
from typing import Literal

from harness.config.mentions import parse_python
from harness.config.readers.commands import Command, commands_in, is_command
from harness.config.readers.markdown import Part, code_spans
from harness.config.readers.symptoms import error_in
from harness.config.readers.transcripts import PROMPT, Entry, entries_at_prompts, entry_of
from harness.config.readers.vocabulary import Vocabulary
from harness.config.readers.wording import Side, clauses, file_names, is_about_the_expected, side_of, side_of_lead
from harness.model.errors import BadInput

MOST_BLOCKS = 500
Content = Literal["python", "commands", "mlir", "text"]
PYTHON_LABELS = ("python", "py", "python3", "py3", "ipython")
_MLIR = re.compile(
    r'^[ \t]{0,40}(?:(?:builtin\.)?module\b[^\n]{0,2000}\{|"builtin\.module"|"?\w+\.(?:func|module|executable)"?[ (]'
    r'|func @|%[\w:, %]{1,200} = "?\w+\.\w)',
    re.MULTILINE,
)
_DIAGNOSTIC = re.compile(r"^(?![ \t]*//)[^\n]{0,500}?(?:\berror: |: note: |: warning: )|^// -+// IR Dump", re.MULTILINE)
_IMPORT = re.compile(r"^[ \t]{0,20}(?:import [\w.]+(?:,.*| as \w+.*|;.*)?|from [\w.]+ import \S.*)$", re.MULTILINE)
_STACK = re.compile(r"Traceback \(most recent|^-+> +\d+ |^\s{0,8}File \"", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    """A piece of code or output, with the prose before it, its `lead`, and after it, its `sequel`.

    Python is in `entries`, and was typed `at_a_prompt` or is one script. Commands are `inline` if they stand in prose.
    """

    content: Content
    text: str
    part: Part
    lead: str = ""
    sequel: str = ""
    entries: list[Entry] = field(default_factory=list)
    commands: list[Command] = field(default_factory=list)
    at_a_prompt: bool = False
    inline: bool = False
    name: str = ""

    @property
    def side(self) -> Side:
        """What the reporter says of it: right before it, or else right after, in a sentence that leads to no other."""
        after = clauses(self.sequel[:400])[:1] if self.sequel[:1].islower() else []
        return side_of_lead(self.lead) or next(map(side_of, after), "")

    @property
    def printed(self) -> str:
        """The output that it holds."""
        if self.content == "text":
            return self.text
        outputs = [entry.printed for entry in self.entries] + [command.printed for command in self.commands]
        return "\n".join(filter(None, outputs))

    @property
    def is_wished(self) -> bool:
        """Whether it is output that the reporter expected, and did not get."""
        return self.content == "text" and is_about_the_expected(self.last_sentence)

    @property
    def is_output(self) -> bool:
        """Whether it may be what a run printed, and is no file, no wish and no list of versions."""
        is_a_list = self.part.describes_the_machine and not error_in(self.text)
        return self.content == "text" and not (self.name or self.is_wished or is_a_list)

    @property
    def last_sentence(self) -> str:
        """Of its lead."""
        return self.lead[-100:].rpartition(". ")[2]

    @property
    def given_names(self) -> list[str]:
        """The file names that it may have, the likeliest first: in a comment on its first line, then in its lead."""
        first = self.text.lstrip().partition("\n")[0]
        commented = file_names(first) if re.fullmatch(r"(?:#|//) *(?:\w+:? ){0,2}\S+", first.rstrip()) else []
        return [self.name] if self.name else [*commented, *reversed(file_names(self.lead[-400:]))]


def blocks_of(parts: list[Part], vocabulary: Vocabulary) -> list[Block]:
    blocks = []
    for before, part, after in zip([None, *parts], parts, [*parts[1:], None], strict=False):
        lead = before.text if before and not before.is_code else ""
        sequel = after.text if after and not after.is_code else ""
        found = _in_code(part, vocabulary) if part.is_code else _in_prose(part, vocabulary)
        for number, block in enumerate(found):
            is_led = number == 0 and not block.lead
            blocks.append(replace(block, lead=lead if is_led else block.lead, sequel=sequel if part.is_code else ""))
        if len(blocks) > MOST_BLOCKS:
            raise BadInput(f"it has more than the limit of {MOST_BLOCKS} blocks of code.")
    return blocks


def is_mlir(text: str) -> bool:
    return bool(_MLIR.search(text)) and not _DIAGNOSTIC.search(text)


def _in_code(part: Part, vocabulary: Vocabulary) -> list[Block]:
    text = part.text
    if PROMPT.search(text) and not parse_python(text):
        entries = [entry for entry in entries_at_prompts(text) if entry.source.strip()]
        if len(entries) > 1 or any(map(_is_a_program, entries)) or PROMPT.match(text.lstrip()):
            return [Block("python", text, part, entries=entries, at_a_prompt=True)]
    if pasted := _script_above_its_prompt(text):
        return [Block("python", text, part, entries=pasted, at_a_prompt=True)]
    entry = entry_of(text)
    if _is_a_program(entry) or (part.label in PYTHON_LABELS and _is_an_expression(entry)):
        return [Block("python", text, part, entries=[entry])]
    before, commands = commands_in(text, vocabulary)
    if _runs_something(commands, text, vocabulary):
        return _in_session(part, before, commands, vocabulary)
    if _IMPORT.search(entry.source) and not _STACK.search(entry.source):  # with a mistake, which the user will hear of
        return [Block("python", text, part, entries=[entry])]
    return _in_text(part, text, vocabulary)


def _script_above_its_prompt(text: str) -> list[Entry]:
    """A script whose output is marked with >>>, as in `print(x)` and then `>>> 3`."""
    prompt = PROMPT.search(text)
    entry = entry_of(text[: prompt.start()]) if prompt and not parse_python(text) else None
    return [replace(entry, printed=text[prompt.end() :].strip())] if prompt and entry and _is_a_program(entry) else []


def _is_a_program(entry: Entry) -> bool:
    """Much output parses too, such as `[1, 2]`, `array([1])`, `numpy: 1.2` or `f32=3`. A program does something."""
    tree, lines = parse_python(entry.source), entry.source.split("\n")
    for statement in tree.body if tree else ():
        if isinstance(statement, ast.Assign):
            if any(isinstance(node, (ast.Call, ast.List, ast.Dict)) for node in ast.walk(statement.value)):
                return True
        elif isinstance(statement, ast.Expr):
            if re.match(r"\s*(?:print|\w+(?:\.\w+)+)\(", lines[statement.lineno - 1]):
                return True
        elif not isinstance(statement, ast.AnnAssign):
            return True
    return False


def _is_an_expression(entry: Entry) -> bool:
    tree = parse_python(entry.source)
    return (
        any(isinstance(node, (ast.Assign, ast.Attribute, ast.Subscript)) for node in ast.walk(tree)) if tree else False
    )


def _runs_something(commands: list[Command], text: str, vocabulary: Vocabulary) -> bool:
    """A line of output may start with a word such as `for` or `make`, so one command must be beyond doubt."""
    first = text.lstrip()
    opens_the_block = commands and (first.startswith((commands[0].program, "$ ")) or "$ " in first.partition("\n")[0])
    return bool(opens_the_block) or any(is_command(command.head, vocabulary) for command in commands)


def _in_session(part: Part, before: str, commands: list[Command], vocabulary: Vocabulary) -> list[Block]:
    """The commands, and the files that they show with `cat`, write from a here-document, or stand beside."""
    files = _in_text(part, before, vocabulary) if before.strip() else []
    kept = []
    for command in commands:
        if command.program == "cat" and command.document is not None and len(command.outputs) == 1:
            files.append(_file(part, command.outputs[0], command.document))
        elif command.program == "cat" and len(command.words) == 2 and command.printed:
            files.append(_file(part, command.words[1], command.printed))
        elif command.printed and is_mlir(command.printed) and command.outputs:  # it did not print this
            files.append(Block("mlir", command.printed, part))
            kept.append(replace(command, printed=""))
        else:
            kept.append(command)
    return [Block("commands", part.text, part, commands=kept), *files]


def _file(part: Part, name: str, text: str) -> Block:
    if name.endswith(".py"):
        return Block("python", text, part, entries=[Entry(text)], name=name)
    return Block("mlir" if is_mlir(text) else "text", text, part, name=name)


def _in_text(part: Part, text: str, vocabulary: Vocabulary) -> list[Block]:
    """MLIR may have its command in a comment."""
    if not (is_mlir(text) or (part.label == "mlir" and not _DIAGNOSTIC.search(text) and "#0 " not in text)):
        return [Block("text", text, part)]
    comments = re.findall(r"^//+ *(?:\$ )?(.*)", text, re.MULTILINE)
    commands = commands_in("\n".join(comments), vocabulary)[1]
    commands = [replace(command, printed="") for command in commands if is_command(command.head, vocabulary)]
    return [Block("mlir", text, part), *([Block("commands", "", part, commands=commands)] if commands else [])]


def _in_prose(part: Part, vocabulary: Vocabulary) -> list[Block]:
    """Only what starts a known program is a command: between backticks, or as a line or the end of one."""
    blocks: list[Block] = []
    lead = ""
    for line in re.sub(r"\\ *\n *", " ", part.text).split("\n"):
        spans = [(span, line.partition(span)[0]) for span in code_spans(line)]
        words, _, end = line.rpartition(": ")
        bare = [(re.sub(r"^\(?\w[.)] ", "", line), ""), (end, words)] if "`" not in line else []
        for text, words in spans or bare:
            text = re.sub(r"^[$>] +", "", text) if spans else _without_words(text.removeprefix("$ "), vocabulary)
            if is_command(text, vocabulary):
                commands = commands_in(text, vocabulary)[1]
                remark = line.partition(text)[2].strip("` ") if spans else ""
                commands = [replace(command, remark=next(iter(clauses(remark)), "")) for command in commands]
                blocks.append(Block("commands", text, part, words.strip("`$ ") or lead, commands=commands, inline=True))
                break
        lead = line
    for span in code_spans(part.text):  # three backticks on each side of several lines
        if "\n" in span and (is_mlir(span) or _IMPORT.search(span)):
            blocks += _in_code(replace(part, text=span), vocabulary)
    return blocks


def _without_words(line: str, vocabulary: Vocabulary) -> str:
    """A command in prose ends where the sentence goes on: at a plain word that no option stands before."""
    words = line.split()
    for number, word in enumerate(words[1:], 1):
        if word.startswith(("'", '"')):
            break
        is_plain = re.fullmatch(r"\(?[A-Za-z']+[,.:)]?", word) and not vocabulary.is_tool(word)
        if is_plain and not re.fullmatch(r"-\w", words[number - 1]):
            return " ".join(words[:number]).rstrip(".,")
    return line.rstrip(".,")


def unfenced(markdown: str, post: int) -> list[Block]:
    """Code with no fence, which Markdown takes for paragraphs. It must parse, or have its braces closed."""
    text = markdown.replace("\r\n", "\n")
    if start := re.search(r"^(?:module\b.*\{|func\.func )", text, re.MULTILINE):
        depth, lines = 0, []
        for line in text[start.start() :].split("\n"):
            lines.append(line)
            depth += line.count("{") - line.count("}")
            if depth <= 0 and "}" in line:
                code = "\n".join(lines)
                return [Block("mlir", code, Part(code, True, text.count("\n", 0, start.start()) + 1, post=post))]
    if start := _IMPORT.search(text):
        lines = text[start.start() :].split("\n")[:200]
        for length in range(len(lines), 1, -1):
            entry = entry_of("\n".join(lines[:length]))
            tree = parse_python(entry.source)
            if tree and len(tree.body) > 1 and _is_a_program(Entry(ast.unparse(tree.body[-1]))):
                part = Part(entry.source, True, text.count("\n", 0, start.start()) + 1, post=post)
                return [Block("python", entry.source, part, entries=[entry])]
    return []
