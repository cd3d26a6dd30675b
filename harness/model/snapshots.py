"""What a lock file or a virtual environment says is installed."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from packaging.markers import Marker

from harness.model.families import within
from harness.model.versions import minor_of


@dataclass(frozen=True)
class Pin:
    """One package of a snapshot.

    It applies where any of its `markers` holds, or everywhere if it has none.

    A package that comes from no index has a `place` and perhaps no version. A virtual environment also knows the
    `modules` that each provides, and the packages that it `requires`.
    """

    package: str
    version: str
    markers: tuple[str, ...] = ()
    place: str | None = None
    modules: tuple[str, ...] = field(default=(), compare=False)
    requires: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Snapshot:
    """The packages of a lock file or a virtual environment. `python` is known only for the latter."""

    name: str
    pins: tuple[Pin, ...]
    python: str | None = None

    def on(self, python: str) -> dict[str, Pin]:
        """The pins that apply to this Python version on this machine, by package."""
        plain = python.removesuffix("t")
        full = plain if plain.count(".") > 1 else f"{plain}.0"
        where = {"python_version": minor_of(plain), "python_full_version": full, "implementation_version": full}
        return {
            pin.package: pin
            for pin in self.pins
            if not pin.markers or any(Marker(marker).evaluate(where) for marker in pin.markers)
        }

    def needed_for(self, python: str, names: Iterable[str], besides: Iterable[str]) -> dict[str, Pin]:
        """The pins behind these imports and tools, and what they require. A lock file cannot tell, and gives all."""
        names, besides = list(names), set(besides)
        pins = {package: pin for package, pin in self.on(python).items() if package not in besides}
        if self.python is None:
            return pins
        wanted = [p.package for p in pins.values() if any(within(name, own) for name in names for own in p.modules)]
        for package in wanted:
            wanted += [other for other in pins[package].requires if other in pins and other not in wanted]
        return {package: pins[package] for package in wanted}
