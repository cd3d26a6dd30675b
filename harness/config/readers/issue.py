"""Reads an issue, or a paste: chooses its repro, gathers the files, and states its claim. Pure."""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from textwrap import dedent

from harness.config.mentions import Mentions, in_python, in_shell
from harness.config.readers import scripts, steps, symptoms, versions
from harness.config.readers.blocks import Block, blocks_of, unfenced
from harness.config.readers.markdown import Part, parts_of
from harness.config.readers.reading import Reading, Report
from harness.config.readers.scripts import Script
from harness.config.readers.steps import Chain
from harness.config.readers.vocabulary import Vocabulary
from harness.config.readers.wording import is_about_a_wrong_value, is_about_the_actual
from harness.model.claims import Claim
from harness.system.text import one_line

MOST_COMMENTS_TRIED = 20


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

    def read(self) -> Reading:
        chains = steps.chains_of(steps.steps_in(self.blocks, self.vocabulary), self.blocks)
        claim = self._from_commands(chains) if chains else None
        if claim is None:
            claim = self._from_python()
        if self.reading.entry:
            self._add_named_files()
            self.reading.claim = self._with_versions(claim)
        return self.reading

    # The repro

    def _from_commands(self, chains: list[Chain]) -> Claim | None:
        """None if all that they do is to run the report's Python, which is then read as such."""
        reading = self.reading
        bad, control = steps.choose(chains, reading)
        only = bad.last.command if len(bad.steps) == 1 and control is None else None
        if only and only.program == "python" and only.text.startswith("python"):
            words = only.words
            code = only.document if words[1:2] in (["-"], ["<<"]) else words[2] if words[1:-1] == ["-c"] else None
            if code:
                self._add_script(code, bad.last.block.part.place)
                return self._symptom(bad.last.printed)
            if len(words) == 2 and self._is_shown(words[1]):
                return self._from_python(words[1], bad.last.printed)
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
        claim = self._symptom(bad.last.printed)
        if control and not (claim.error or claim.hangs):
            commands = steps.with_inputs(control, self.blocks, self.report, reading).text
            return replace(
                claim, control=" &&\n".join(commands.split("\n")) if "<<" not in commands else commands, expected=""
            )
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
            return Claim(expected=expected, actual=actual, good=self._version_in(twin))
        entries = script.entries
        shown = next((entry.printed for entry in reversed(entries) if entry.printed), "")
        claim = self._symptom(script.error or shown or printed or script.printed, script.code)
        if claim.expected and shown and script.blocks[-1].at_a_prompt:
            last = max(number for number, entry in enumerate(entries) if entry.printed)
            entries = [*scripts.quiet(entries[:last]), entries[last]]
        source = scripts.source_of(entries, echo_last=not (claim.error or claim.hangs or "print(" in script.code))
        self._add_script(scripts.showing_its_result(source) if claim.expected or claim.actual else source, place)
        if twin and script.error and not twin.error:
            claim = replace(claim, good=self._version_in(twin))
        self._mention_the_others(script, [each for each in found if each is not script and each is not twin], claim)
        return claim

    def _twin(self, script: Script, found: list[Script]) -> Script | None:
        """The same session with another output, as on another version."""
        return next((other for other in found if other is not script and scripts.differing(script, other)), None)

    def _is_the_good_one(self, script: Script, twin: Script) -> bool:
        if script.error or twin.error:
            return not script.error
        if script.blocks[-1].side != twin.blocks[-1].side and not self._version_in(twin):
            return script.blocks[-1].side == "good" or twin.blocks[-1].side == "bad"
        bad = self._with_versions(Claim(), script.code).bad
        return bool(bad) and self._version_in(twin) == bad != self._version_in(script)

    def _version_in(self, script: Script) -> str:
        """The one that its own text or its lead names."""
        block = script.blocks[0]
        names = self._names(self._subject(script.code, in_python(script.code), ""), in_python(script.code))
        parts = [block.part, Part(block.lead[-100:], False, 0, "version")]
        return next((mention.version for mention in versions.mentions_of(names, parts)), "") if names else ""

    def _mention_the_others(self, script: Script, others: list[Script], claim: Claim) -> None:
        """Where nothing tells the scripts apart, and no symptom could confirm a guess, the user must choose."""
        imported = {f"{module}.py" for module in in_python(script.code).imports}
        rivals = [other for other in others if other.merit >= 0 and imported.isdisjoint(other.blocks[0].given_names)][
            :5
        ]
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
            return self._symptom("")
        attached = [name for name in self.report.attachment_names if name.endswith(".py") and name in self.prose]
        attached = attached or [
            name for name in self.report.attachment_names if self.report.repository and name.endswith(".py")
        ]
        if len(attached) == 1 and (content := self.report.attachment(attached[0])):
            self._add_script(content.decode(errors="replace").removeprefix("\ufeff"), "an attachment")
            return self._symptom("")
        if inputs:
            name = self._file_name(".mlir")
            self.reading.add(name, inputs[0].text, inputs[0].part.place)
            self.reading.lacks(
                f"it has MLIR at {inputs[0].part.place}, and no command. "
                f"Add a line such as `// RUN: iree-opt %s` to {name}, and run that file."
            )
        self.reading.lacks("it has no code to run: no Python, and no command of a tool that matrix.yaml knows.")
        return Claim()

    def _add_named_files(self) -> None:
        """The modules and the data that the Python names, with the reporter's folders taken off their paths."""
        reading = self.reading
        pending = [name for name in reading.files if name.endswith(".py") and name not in reading.spare]
        while pending:
            script = pending.pop()
            source = reading.files[script].decode(errors="replace")
            mentions = in_python(source)
            for path in sorted(mentions.paths | {f"{module}.py" for module in mentions.imports}):
                name = PurePosixPath(path.replace("\\", "/")).name
                if not re.fullmatch(r"\w[\w .+-]{0,200}\.\w{1,12}", name) or "://" in path or name == reading.entry:
                    continue
                if name not in reading.files and self._add_file(name) and name.endswith(".py"):
                    pending.append(name)
                if name in reading.files:
                    source = source.replace(path, name)
                elif _only_reads(source, path):
                    self.reading.lacks(steps.missing(name, reading.places[script]))
            reading.add(script, source, reading.places[script])

    def _add_file(self, name: str) -> bool:
        for block in [*self.named, *self.blocks]:
            is_taken = block.content == "python" and block.part.place in self.reading.places.values() and not block.name
            fits = (block.content == "python") == name.endswith(".py") and block.content != "commands"
            if fits and block.given_names[:1] == [name] and not is_taken and not symptoms.error_in(block.printed):
                self.reading.add(name, steps.text_of(block), block.part.place)
                return True
        inputs = [block for block in self.blocks if block.content == "mlir"]
        if (content := self.report.attachment(name)) is not None:
            self.reading.add(name, content, "an attachment")
        elif name.endswith(".mlir") and len(inputs) == 1:
            self.reading.add(name, inputs[0].text, inputs[0].part.place)
        return name in self.reading.files

    def _file_name(self, ending: str, imports: frozenset[str] = frozenset()) -> str:
        """A script that is named like a module would be imported in its place."""
        stem = self.report.name
        is_taken = stem in sys.stdlib_module_names or self.vocabulary.is_module(stem) or f"{stem}{ending}" in self.prose
        is_taken = is_taken or any(module.partition(".")[0] == stem for module in imports)
        return f"{stem}_repro{ending}" if is_taken else f"{stem}{ending}"

    # The claim

    def _symptom(self, printed: str, code: str = "") -> Claim:
        """`printed` is what stands with the repro, and counts before anything elsewhere in the report."""
        outputs = [block for block in self.blocks if block.is_output]
        sessions = [block for block in self.blocks if not all(command.is_setup for command in block.commands)]
        failures = (block.printed for block in (*outputs, *sessions) if block.side != "good")
        error = next(filter(None, map(symptoms.error_in, [printed, *failures])), "")
        hangs = symptoms.says_it_hangs(self.prose)
        if error and not (hangs and re.search(r"KeyboardInterrupt|SIGINT|^ *#0 ", error)):
            return Claim(error=error)
        values = _then_and_now(outputs) or self._values(outputs, printed, code)
        if values.expected and values.actual:
            return values
        if hangs:
            return Claim(hangs=True)
        error = symptoms.error_in_prose("\n".join([self.prose, *re.findall(r"#.*", code)]))
        return Claim(error=error) if error else values

    def _values(self, outputs: list[Block], printed: str, code: str) -> Claim:
        """Output with nothing right to set against it is the bug only if the reporter calls it wrong."""
        words = [self.prose, *re.findall(r"#.*", code)]
        seen = [block for block in outputs if block.side != "good" and is_about_the_actual(block.last_sentence)]
        actual = symptoms.as_a_value(seen[0].text if seen else printed, code)
        expected = next((symptoms.as_a_value(block.text, code) for block in self.blocks if block.is_wished), "")
        if not expected or symptoms.shows(actual, expected):
            expected = symptoms.expected_in(words, actual)
        if expected:
            return Claim(expected=expected, actual=actual or symptoms.actual_in(words))
        return Claim(actual=actual if seen or is_about_a_wrong_value(self.prose) else "")

    def _with_versions(self, claim: Claim, code: str = "") -> Claim:
        reading = self.reading
        texts = {
            name: content.decode(errors="replace")
            for name, content in reading.files.items()
            if name not in reading.spare
        }
        mentions = in_python(code)
        for name, text in texts.items():
            if name.endswith(".py"):
                mentions |= in_python(text)
            elif name == reading.entry:
                mentions |= in_shell(text if name.endswith(".sh") else "\n".join(re.findall("RUN:(.*)", text)))
        package = self._subject(code or texts[reading.entry], mentions, claim.error)
        names = self._names(package, mentions)
        found = (versions.mentions_of(names, self.parts) or versions.mentions_of(names, self.later)) if names else []
        bad, good = versions.bad_and_good([each for each in found if each.version != claim.good])
        # Where builds come from is for `triage` to choose, unless the report has a version to confirm.
        is_open = self.vocabulary.is_family(package) and not bad
        python = versions.python_of([*self.parts, *self.later])
        return replace(claim, package="" if is_open else package, bad=bad, good=claim.good or good, python=python)

    def _subject(self, code: str, mentions: Mentions, error: str) -> str:
        programs = (
            {line.split()[0] for line in code.split("\n") if line.split()}
            if self.reading.entry.endswith(".sh")
            else set()
        )
        packages = self.vocabulary.packages_for({*mentions.imports, *programs}, mentions.tools)
        if self._unknown(mentions) and not any(map(self.vocabulary.is_family, packages)):
            packages += self._unknown(mentions)
        subject = versions.subject_of(packages, self.parts, code, error, self.report.repository, self.vocabulary)
        return "" if subject in self._unknown(mentions) else subject

    def _unknown(self, mentions: Mentions) -> list[str]:
        """Imports that matrix.yaml has no package for. A report cannot have them installed."""
        modules = {name.partition(".")[0] for name in mentions.imports} - sys.stdlib_module_names
        known = {name.partition(".")[0] for name in mentions.imports if self.vocabulary.packages_for([name], [])}
        return sorted(module for module in modules - known if module and f"{module}.py" not in self.reading.files)

    def _names(self, package: str, mentions: Mentions) -> set[str]:
        """Of the subject. A lone unknown import has its version read too, for when the user names its package."""
        unknown = self._unknown(mentions)
        return self.vocabulary.names_of(package) if package else {unknown[0].lower()} if len(unknown) == 1 else set()


def _then_and_now(outputs: list[Block]) -> Claim:
    """Two outputs, each introduced by its version, or one as right and one as wrong. The older is the right one."""
    values = [block for block in outputs if symptoms.as_a_value(block.text)]
    dated = [block for block in values if versions.age_of(block.last_sentence)]
    right, wrong = ([block for block in values if block.side == side] for side in ("good", "bad"))
    if not (right and wrong) and len(dated) == 2:
        older, newer = sorted(dated, key=lambda block: versions.age_of(block.last_sentence))
        is_a_fix = older.side == "bad" or newer.side == "good"
        right, wrong = ([newer], [older]) if is_a_fix else ([older], [newer])
    if not (right and wrong) or right[0].text == wrong[0].text:
        return Claim()
    expected, actual = (symptoms.as_a_value(block.text) for block in (right[0], wrong[0]))
    return Claim(expected=expected, actual=actual, good=versions.version_in(right[0].last_sentence))


def _only_reads(source: str, path: str) -> bool:
    """Whether the one thing that the script does with a file is to load it."""
    reads = re.search(
        rf"\b(?:read|load|scan)\w*\(r?['\"]{re.escape(path)}['\"]|open\(['\"]{re.escape(path)}['\"]\)", source
    )
    return bool(reads) and source.count(path) == 1 and "try:" not in source


def _shell_script(chain: Chain) -> str:
    """A step that fails ends it, as it did for the reporter."""
    options = ["set -e"] if len(chain.steps) > 1 else []
    options += ["set -o pipefail"] if "|" in chain.last.command.words else []
    return "\n".join([*options, chain.text])
