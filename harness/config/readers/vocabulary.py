"""The tools, modules and packages that matrix.yaml names. A report can lead to no others."""

from __future__ import annotations

import re
from collections.abc import Iterable

from harness.model.families import within
from harness.model.repros import name_of
from harness.model.settings import Config

# What reporters take for granted.
USUAL_ALIASES = {"np": "numpy", "pd": "pandas", "pl": "polars", "pa": "pyarrow", "xr": "xarray", "nx": "networkx"}


class Vocabulary:
    """Tells a program's name from a word, and leads from a name to its package."""

    def __init__(self, config: Config) -> None:
        self._config = config
        families = config.families.values()
        offered = {offer for family in families for offer in (*family.offers, *family.stand_ins)}
        self._tools = {name for name in (*offered, *config.imports) if "-" in name}
        self._toolkits = {tool.partition("-")[0] for tool in self._tools}
        self._packages = {package for family in families for package in family.packages}

    def is_tool(self, word: str) -> bool:
        """Also a sibling of a known one, as iree-run-mlir is of iree-compile."""
        if word in self._tools or word in ("python", "pytest", "FileCheck"):
            return True
        is_sibling = word.partition("-")[0] in self._toolkits and word not in self._packages
        return is_sibling and bool(re.fullmatch(r"[a-z]+(?:-[a-z0-9]+)+", word))

    def is_module(self, name: str) -> bool:
        return name in self._config.imports

    def packages_for(self, imports: Iterable[str], tools: Iterable[str]) -> list[str]:
        """Families first, in matrix.yaml's order, each by its newest package."""
        imports, tools = sorted(imports), sorted(tools)
        families = (family for family in self._config.families.values() if family.is_used_by(imports, tools))
        packages = [family.packages[-1] for family in families]
        for module, requirement in self._config.imports.items():
            if any(within(name, module) for name in imports):
                packages.append(name_of(requirement))
        return list(dict.fromkeys(packages))

    def is_family(self, package: str) -> bool:
        return package in self._packages

    def is_supporting(self, package: str) -> bool:
        return package in self._config.supporting

    def names_of(self, package: str) -> set[str]:
        """All that a reporter may call it, in lower case."""
        family = self._config.family_of(package)
        names = {package, family.name, *family.packages, *family.modules}
        names |= {offer for offer in family.offers if offer in self._tools}
        names |= {module for module, wanted in self._config.imports.items() if name_of(wanted) == package}
        if family.repository:
            names.add(family.repository.rpartition("/")[2].removesuffix("-project"))
        return {name.lower() for name in names}
