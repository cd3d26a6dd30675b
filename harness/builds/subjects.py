"""Which packages a repro may be about. Pure.

As in needs.py, an import leads to a package only through matrix.yaml, the header or an environment of the user's.
"""

from __future__ import annotations

import re

from harness.model.families import PYTHON, Family, within
from harness.model.repros import Repro, name_of
from harness.model.settings import Config
from harness.model.snapshots import Snapshot


def subjects(repro: Repro, config: Config, own: Snapshot | None, extras: tuple[str, ...] = ()) -> list[Family]:
    """The likeliest first. Python is one only where nothing else is imported, and none is if an import is unknown."""
    if families := _families(repro, config):
        return families
    names = (*repro.imports, *repro.tools)
    packages = [*repro.needs, *map(name_of, repro.requirements)]
    packages = [package for package in packages if package not in repro.tools]
    packages += [name_of(text) for module, text in config.imports.items() if any(within(n, module) for n in names)]
    packages += [pin.package for pin in own.pins if provides(pin.modules, names) and not pin.place] if own else []
    packages += [name_of(text) for text in extras if not text.startswith("/")]
    # A package that matrix.yaml names is no stranger's, so an import of its name may lead to it.
    listed = [*filter(None, [config.bisect_package]), *(p for f in config.families.values() for p in f.packages)]
    packages += [package for package in listed if package.replace("-", "_") in unknown_imports(repro, config)]
    if not packages and config.bisect_package and re.search(r"import_module|__import__", repro.source):
        packages.append(config.bisect_package)
    runners = {*repro.rules.packages, *map(name_of, repro.rules.packages)}
    found = {family.name: family for family in map(config.family_of, packages) if family.name not in runners}
    # A repro's own subject is seldom one of the libraries that every script uses for its data.
    ranked = sorted(found.values(), key=lambda family: family.name in config.supporting)
    return ranked or ([] if unknown_imports(repro, config) else [PYTHON])


def provides(modules: tuple[str, ...], names: tuple[str, ...]) -> bool:
    return any(within(name, module) for name in names for module in modules)


def unknown_imports(repro: Repro, config: Config) -> list[str]:
    """The top-level modules, and the tools that it cannot do without, that matrix.yaml knows no package for."""
    known = [*config.imports, *repro.rules.packages]
    known += [module for family in config.families.values() for module in (*family.modules, *family.triggers)]
    placed = {name.partition(".")[0] for name in repro.imports if provides(tuple(known), (name,))}
    unplaced = {name.partition(".")[0] for name in repro.imports} - placed
    fitting = (family for family in config.families.values() if repro.applies_to(family, stand_ins=True))
    offered = {tool for family in fitting for each in (family, *family.partners) for tool in each.offers}
    return sorted(unplaced | (set(repro.needs).intersection(repro.tools) - offered))


def _families(repro: Repro, config: Config) -> list[Family]:
    """Those that it uses; else those that its header asks for; else those whose module it names in a string."""
    fitting = [family for family in config.families.values() if repro.applies_to(family, stand_ins=True)]
    text = "\n".join(repro.as_run().texts.values())
    used = [
        family
        for family in fitting
        if family.is_used_by(repro.imports, repro.tools) or provides(tuple(family.triggers), repro.imports)
    ]
    if all(family.channel for family in used):  # then the index has the tool only under another name
        used += [f for f in fitting if f not in used and not f.stand_ins.keys().isdisjoint(repro.tools)]
    named = [f for f in fitting if any(re.search(rf"['\"]{re.escape(module)}['\".]", text) for module in f.modules)]
    chosen: list[Family] = []
    for family in used or (fitting if repro.needs else named):
        if not any(partner.name == family.name for other in chosen for partner in other.partners):
            chosen.append(family)  # a partner moves in step with its family, so it is no second suspect
    expected = {name_of(build) for each in repro.expectations if not each.unrelated for build in each.builds}
    # conda-forge is asked only once the index has had its turn.
    return sorted(chosen, key=lambda family: (expected.isdisjoint(family.packages), bool(family.channel)))
