"""The cells of a lit file that stands for a script: the same builds, without what only the script needs."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from harness.candidates.cells import header_for
from harness.candidates.output import Output
from harness.capture.lit_files import LitFile
from harness.config.kinds.lit import Lit
from harness.config.repro import read_repro
from harness.model.confinement import Confinement
from harness.model.judging import Judging
from harness.model.repros import Cell, Repro, name_of
from harness.model.settings import Staging
from harness.system.child import scratch_folder


@dataclass(frozen=True)
class LitCells:
    """`bad` and `good` are the script's own cells."""

    bad: Cell
    good: Cell | None

    @property
    def filename(self) -> str:
        return f"{PurePath(self.bad.repro.filename).stem}.mlir"

    @property
    def is_measured(self) -> bool:
        """Whether the bug is a time or a size. Any other criterion is about what the script itself prints."""
        judging = self.bad.repro.judging
        return bool(judging.slower_than or judging.larger_than)

    def of(self, lit: LitFile, script: Cell) -> Cell:
        """On the build of one of the script's cells. The file is read just as it will be once it is saved."""
        with scratch_folder() as folder:  # which is locked, and so is a folder while a file is saved in it
            return lit_cell(self.read(self.save(lit, folder / "lit")), script)

    def save(self, lit: LitFile, folder: Path) -> Path:
        """Under a name that replaces nothing of the user's."""
        script, candidate = self.bad.repro, lit.candidate
        judging = script.judging if self.is_measured else Judging()
        bare = Repro("", lit.name, "", "", form="lit", comment="//", judging=judging, issue=script.issue)
        output = Output(folder / lit.name, script.digest).free_for(candidate)
        return output.write(candidate, header_for(candidate, replace(self.bad, repro=bare), {}))

    def read(self, file: Path) -> Repro:
        """Its name has its suffix, so that its records never pass for the script's."""
        repro = read_repro(file, file.read_bytes().decode(errors="surrogateescape"), Staging(), kind=Lit())
        return replace(repro, name=self.filename)


def lit_cell(lit: Repro, script: Cell) -> Cell:
    """With the compiler and the runtime of the script's cell, and nothing else."""
    cell = replace(script, repro=lit, confinement=Confinement(), patterns=())
    if script.exact or script.held is not None:  # an environment that is given whole keeps all its packages
        return cell
    family = script.family
    needed = {package for each in (family, *family.partners) for package in each.packages}
    needed |= set(map(name_of, family.requires))
    return replace(
        cell,
        requirements=tuple(text for text in script.requirements if name_of(text) in needed),
        companions=tuple(build for build in script.companions if build.package in needed),
        pins=tuple(build for build in script.pins if build.package in needed),
    )
