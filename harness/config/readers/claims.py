"""The claim of a report whose repro has been chosen. Pure."""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass, replace
from functools import cached_property

from harness.config.mentions import in_python, in_shell
from harness.config.readers import symptoms, versions
from harness.config.readers.blocks import Block
from harness.config.readers.markdown import Part
from harness.config.readers.reading import Reading
from harness.config.readers.scripts import Script
from harness.config.readers.vocabulary import Vocabulary
from harness.config.readers.wording import is_about_a_wrong_value, is_about_the_actual
from harness.model.claims import Claim


@dataclass(frozen=True)
class Uses:
    """A repro's `code`, and what it needs from outside. Of its `programs`, some are named like their package."""

    code: str
    imports: frozenset[str]
    tools: frozenset[str] = frozenset()
    programs: frozenset[str] = frozenset()

    @classmethod
    def of_script(cls, code: str) -> Uses:
        return cls(code, in_python(code).imports)

    @classmethod
    def of(cls, reading: Reading) -> Uses:
        code = reading.files[reading.entry].decode(errors="replace")
        commands = code if reading.entry.endswith(".sh") else "\n".join(re.findall("RUN:(.*)", code))
        mentions = in_shell(commands)
        for name, content in reading.files.items():
            if name.endswith(".py") and name not in reading.spare:
                mentions |= in_python(content.decode(errors="replace"))
        imports = frozenset(name for name in mentions.imports if f"{name.partition('.')[0]}.py" not in reading.files)
        return cls(code, imports, mentions.tools, frozenset(re.findall(r"(?m)^\w+", commands)))


@dataclass
class ClaimReader:
    """Reads what a report says of its repro, from its `parts` and their `blocks`. `later` parts may add a version."""

    vocabulary: Vocabulary
    parts: list[Part]
    later: list[Part]
    blocks: list[Block]
    repository: str

    @cached_property
    def prose(self) -> str:
        return "\n".join(part.text for part in self.parts if not part.is_code)

    def symptom(self, printed: str, code: str = "") -> Claim:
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
        if seen or is_about_a_wrong_value(self.prose):
            return Claim(actual=actual or symptoms.output_in_comments(code))
        return Claim()

    def with_versions(self, claim: Claim, uses: Uses) -> Claim:
        package = self._subject(uses, claim.error)
        names = self._names(package, uses)
        found = (versions.mentions_of(names, self.parts) or versions.mentions_of(names, self.later)) if names else []
        bad, good = versions.bad_and_good([each for each in found if each.version != claim.good])
        # Where builds come from is for `triage` to choose, unless the report has a version to confirm.
        is_open = self.vocabulary.is_family(package) and not bad
        python = versions.python_of([*self.parts, *self.later])
        return replace(claim, package="" if is_open else package, bad=bad, good=claim.good or good, python=python)

    def version_of(self, script: Script) -> str:
        """The one that its own text or its lead names."""
        block, uses = script.blocks[0], Uses.of_script(script.code)
        names = self._names(self._subject(uses, ""), uses)
        parts = [block.part, Part(block.lead[-100:], False, 0, "version")]
        return next((mention.version for mention in versions.mentions_of(names, parts)), "") if names else ""

    def _subject(self, uses: Uses, error: str) -> str:
        """Nothing, if the report points at a package that matrix.yaml does not know."""
        packages, unknown = self.vocabulary.packages_for(uses.imports | uses.programs, uses.tools), self._unknown(uses)
        if not any(map(self.vocabulary.is_family, packages)):
            packages += unknown
        subject = versions.subject_of(packages, self.parts, uses.code, error, self.repository, self.vocabulary)
        return "" if subject in unknown else subject

    def _unknown(self, uses: Uses) -> list[str]:
        """Imports that matrix.yaml has no package for. A report cannot have them installed."""
        modules = {name.partition(".")[0] for name in uses.imports} - sys.stdlib_module_names - {""}
        known = {name.partition(".")[0] for name in uses.imports if self.vocabulary.packages_for([name], [])}
        return sorted(modules - known)

    def _names(self, package: str, uses: Uses) -> set[str]:
        """Of the subject. A lone unknown import has its version read too, for when the user names its package."""
        if package:
            return self.vocabulary.names_of(package)
        unknown = self._unknown(uses)
        return {unknown[0].lower()} if len(unknown) == 1 else set()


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
