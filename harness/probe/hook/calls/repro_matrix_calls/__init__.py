"""Notes a script's calls of a compiler and of its runtime, and changes their flags. Runs on the Python under test.

It is told what to do in JSON, which capture/watching.py writes. No verdict comes from a run that is watched.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from typing import Any

from . import bindings, runtime, session, tools
from .notes import Notes

BY_ROLE = {
    "ir": bindings.watch_printing,
    "passes": bindings.watch_passes,
    "importer": bindings.watch_importer,
    "session": session.watch_sessions,
    "runtime": runtime.watch_runtime,
}


def watch(orders: str) -> None:
    notes = Notes(orders)
    actions = {module: partial(BY_ROLE[role], notes) for role, module in notes.orders["modules"].items()}
    actions["subprocess"] = partial(tools.watch_processes, notes)
    for name in actions.keys() & sys.modules.keys():
        actions.pop(name)(sys.modules[name])
    sys.meta_path.insert(0, _AfterImport(actions))


class _AfterImport:
    """A finder that finds nothing of its own. It has an action done to a module as soon as that is imported."""

    def __init__(self, actions: dict[str, Any]) -> None:
        self._actions: dict[str, Callable[[Any], None]] = actions

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self._actions:
            return None
        action = self._actions.pop(name)  # so that the search below passes us by
        try:
            spec: Any = find_spec(name)
        finally:
            self._actions[name] = action
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def exec_module(module: object) -> None:
            execute(module)
            try:  # noqa: SIM105
                action(module)
            except AttributeError:  # this release has another API, so its calls go unnoted
                pass

        spec.loader.exec_module = exec_module
        return spec  # type: ignore[no-any-return]
