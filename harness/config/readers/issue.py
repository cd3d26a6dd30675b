"""Reads an issue, or a paste: chooses its repro, gathers the files, and states its claim. Pure."""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass, field, replace
from textwrap import dedent

from harness.config.mentions import in_python
from harness.config.readers import scripts, steps
from harness.config.readers.blocks import Block, blocks_of, unfenced
from harness.config.readers.claims import ClaimReader, Uses
from harness.config.readers.inputs import add_named_files
from harness.config.readers.markdown import Part, parts_of
from harness.config.readers.reading import Reading, Report
from harness.config.readers.scripts import Script
from harness.config.readers.steps import Chain
from harness.config.readers.vocabulary import Vocabulary
from harness.model.claims import Claim
from harness.system.text import one_line

MOST_COMMENTS_TRIED, MOST_SPARE_SCRIPTS = 20, 5


def read_issue(report: Report, vocabulary: Vocabulary) -> Reading:
    """From the description alone if that is enough, and else with the first comment that completes it."""
    parts = [parts_of(post, number) for number, post in enumerate(report.posts)]
    with_code = [number for number, post in enumerate(report.posts) if number and re.search(r"`|https?://", post)]
    readings = []
    for number in dict.fromkeys([report.focus, 0, *with_code[:MOST_COMMENTS_TRIED]]):
        posts = sorted({0, number})
        own = [part for post in posts for part in parts[post]]
        later = [part for post in report.by_reporter if post not in posts for part in parts[post]]
        blocks = [block for post in reversed(posts) for block in _blocks(report, parts[post], post, vocabulary)]
        readings.append(Issue(report, vocabulary, own, later, blocks).read())
        if not readings[-1].problem:
            return readings[-1]
    return readings[0]


def read_paste(report: Report, vocabulary: Vocabulary) -> Reading:
    """Code alone, with its indent, its prompts or its fences."""
    text = report.posts[0].removeprefix("\ufeff")
    if not text.lstrip().startswith(("```", "~~~")):
        text = f"{'`' * 20}python\n{text}\n{'`' * 20}"
    return read_issue(replace(report, posts=(dedent(text),)), vocabulary)


def _blocks(report: Report, parts: list[Part], post: int, vocabulary: Vocabulary) -> list[Block]:
    blocks = blocks_of(parts, vocabulary)
    is_fenced = any(block.content in ("python", "mlir") and block.part.label for block in blocks)
    is_whole = any(block.content == "mlir" or re.search(r"\bimport ", block.text) for block in blocks)
    if is_fenced or is_whole or not (bare := unfenced(report.posts[post], post)):
        return blocks
    # Its indented lines were taken for blocks of their own.
    return [*bare, *(block for block in blocks if block.text.strip().partition("\n")[0] not in bare[0].text)]


@dataclass
class Issue:
    """One attempt to read a report, from its `parts` and their `blocks`.

    `later` parts may only add a version, and `named` blocks are only files.
    """

    report: Report
    vocabulary: Vocabulary
    parts: list[Part]
    later: list[Part]
    blocks: list[Block]
    named: list[Block] = field(default_factory=list)

    def __post_init__(self) -> None:
        first = self.parts[0] if self.parts else None
        is_titled = first and first.heading and re.match(r"\s*# ", self.report.posts[0].removeprefix("\ufeff"))
        self.reading = Reading(title=one_line(first.text)[:200] if first and is_titled else "")
        self.prose = "\n".join(part.text for part in self.parts if not part.is_code)
        self.claims = ClaimReader(self.vocabulary, self.parts, self.later, self.blocks, self.report.repository)

    def read(self) -> Reading:
        chains = steps.chains_of(steps.steps_in(self.blocks, self.vocabulary), self.blocks)
        claim = self._from_commands(chains) if chains else None
        if claim is None:
            claim = self._from_python()
        if self.reading.entry:
            add_named_files(self.reading, [*self.named, *self.blocks], self.report)
            self.reading.claim = self.claims.with_versions(claim, Uses.of(self.reading))
        return self.reading

    def _from_commands(self, chains: list[Chain]) -> Claim | None:
        """None if all that they do is to run the report's Python, which is then read as such."""
        reading = self.reading
        bad, control = steps.choose(chains, reading)
        only = bad.last.command if len(bad.steps) == 1 and control is None else None
        if only and only.text.startswith("python "):
            match only.words[1:], only.document:
                case (["-c", code], _) | (["-" | "<<", *_], str(code)):
                    self._add_script(code, bad.last.block.part.place)
                    return self.claims.symptom(bad.last.printed)
                case [file], _ if self._is_shown(file):
                    return self._from_python(file, bad.last.printed)
        inputs = [block for block in self.blocks if block.content == "mlir"]
        if not any(step.command.inputs or re.search(r"<<|^echo|^printf| -c ", step.command.text) for step in bad.steps):
            if inputs:
                bad = steps.with_a_file(bad, "input.mlir")
            elif bad.last.block.inline or any(block.content == "python" for block in self.blocks):
                reading.notes.clear()
                return None
        name = self._file_name(".sh")
        reading.entry = name
        bad = steps.with_inputs(bad, self.blocks, self.report, reading)
        reading.add(name, _shell_script(bad), bad.last.block.part.place)
        claim = self.claims.symptom(bad.last.printed)
        if control and not (claim.error or claim.hangs):
            commands = steps.with_inputs(control, self.blocks, self.report, reading).as_one_command
            return Claim(actual=claim.actual, control=commands)
        return claim

    def _is_shown(self, name: str) -> bool:
        shown = [block for block in self.blocks if block.content == "python"]
        return any(name in block.given_names for block in shown) or bool(shown and not self.report.attachment(name))

    def _from_python(self, name: str = "", printed: str = "") -> Claim:
        found = scripts.scripts_in(self.blocks)
        if not found:
            return self._from_one_file()
        found = [script for script in found if name in script.blocks[0].given_names] or found
        script = max(found, key=lambda each: each.merit)
        twin = self._twin(script, found)
        if twin and self._is_the_good_one(script, twin):
            script, twin = twin, script
        place = script.blocks[0].part.place
        if twin and not script.error and (difference := scripts.differing(script, twin)):
            entries, expected, actual = difference
            self._add_script(scripts.source_of(entries), place)
            return Claim(expected=expected, actual=actual, good=self.claims.version_of(twin))
        entries = script.entries
        shown = next((entry.printed for entry in reversed(entries) if entry.printed), "")
        claim = self.claims.symptom(script.error or shown or printed or script.printed, script.code)
        if claim.expected and shown and script.blocks[-1].at_a_prompt:
            last = max(number for number, entry in enumerate(entries) if entry.printed)
            entries = [*scripts.quiet(entries[:last]), entries[last]]
        source = scripts.source_of(entries, echo_last=not (claim.error or claim.hangs or "print(" in script.code))
        self._add_script(scripts.showing_its_result(source) if claim.expected or claim.actual else source, place)
        if twin and script.error and not twin.error:
            claim = replace(claim, good=self.claims.version_of(twin))
        self._mention_the_others(script, [each for each in found if each is not script and each is not twin], claim)
        return claim

    def _twin(self, script: Script, found: list[Script]) -> Script | None:
        """The same session with another output, as on another version."""
        return next((other for other in found if other is not script and scripts.differing(script, other)), None)

    def _is_the_good_one(self, script: Script, twin: Script) -> bool:
        if script.error or twin.error:
            return not script.error
        if script.blocks[-1].side != twin.blocks[-1].side and not self.claims.version_of(twin):
            return script.blocks[-1].side == "good" or twin.blocks[-1].side == "bad"
        bad = self.claims.with_versions(Claim(), Uses.of_script(script.code)).bad
        return bool(bad) and self.claims.version_of(twin) == bad != self.claims.version_of(script)

    def _mention_the_others(self, script: Script, others: list[Script], claim: Claim) -> None:
        """Where nothing tells the scripts apart, and no symptom could confirm a guess, the user must choose."""
        imported = {f"{module}.py" for module in in_python(script.code).imports}
        unused = [other for other in others if imported.isdisjoint(other.blocks[0].given_names)]
        rivals = [other for other in unused if other.merit >= 0][:MOST_SPARE_SCRIPTS]
        names = [self._file_name(f"_{number}.py") for number, _ in enumerate(rivals, 2)]
        for name, other in zip(names, rivals, strict=True):
            self.reading.add(name, scripts.source_of(other.entries), other.blocks[0].part.place)
        self.reading.spare = names
        if rivals and not claim and any(other.merit == script.merit for other in rivals):
            choices = ", ".join([self.reading.entry, *names])
            self.reading.lacks(f"it has several scripts, and does not say which shows the bug. Run one of {choices}.")
        if rivals:
            self.reading.notes.append(f"It has other scripts, which are saved and not run: {', '.join(names)}.")

    def _add_script(self, source: str, place: str) -> None:
        reading = self.reading
        added = scripts.missing_imports(source, self.vocabulary)
        source = "\n".join([*added, source])
        reading.entry = self._file_name(".py", in_python(source).imports)
        reading.add(reading.entry, source, place)
        if mistake := scripts.syntax_error(source):
            self.reading.lacks(f"the Python at {place} does not parse: {mistake}. Correct {reading.entry}.")
        if added:
            reading.notes.append(f"Added what the code takes for granted: {'; '.join(added)}.")
        if undefined := sorted(scripts.undefined_names(source)):
            names = ", ".join(undefined[:5])
            self.reading.lacks(
                f"the Python at {place} uses {names}, which the report never defines. Correct {reading.entry}."
            )

    def _from_one_file(self) -> Claim:
        """A report with no command and no Python in its text: a lit test, or one attached script."""
        inputs = [block for block in self.blocks if block.content == "mlir"]
        if test := next((block for block in inputs if re.search(r"// *RUN:", block.text)), None):
            self.reading.entry = self._file_name(".mlir")
            self.reading.add(self.reading.entry, test.text, test.part.place)
            return self.claims.symptom("")
        attached = [name for name in self.report.attachment_names if name.endswith(".py")]
        if not self.report.repository:  # any script may lie beside a saved issue
            attached = [name for name in attached if name in self.prose]
        if len(attached) == 1 and (content := self.report.attachment(attached[0])):
            self._add_script(content.decode(errors="replace").removeprefix("\ufeff"), "an attachment")
            return self.claims.symptom("")
        if inputs:
            name = self._file_name(".mlir")
            self.reading.add(name, inputs[0].text, inputs[0].part.place)
            self.reading.lacks(
                f"it has MLIR at {inputs[0].part.place}, and no command. "
                f"Add a line such as `// RUN: iree-opt %s` to {name}, and run that file."
            )
        self.reading.lacks("it has no code to run: no Python, and no command of a tool that matrix.yaml knows.")
        return Claim()

    def _file_name(self, ending: str, imports: frozenset[str] = frozenset()) -> str:
        """A script that is named like a module would be imported in its place."""
        stem = self.report.name
        is_taken = stem in sys.stdlib_module_names or self.vocabulary.is_module(stem) or f"{stem}{ending}" in self.prose
        is_taken = is_taken or any(module.partition(".")[0] == stem for module in imports)
        return f"{stem}_repro{ending}" if is_taken else f"{stem}{ending}"


def _shell_script(chain: Chain) -> str:
    """A step that fails ends it, as it did for the reporter."""
    options = ["set -e"] if len(chain.steps) > 1 else []
    options += ["set -o pipefail"] if "|" in chain.last.command.words else []
    return "\n".join([*options, chain.text])
