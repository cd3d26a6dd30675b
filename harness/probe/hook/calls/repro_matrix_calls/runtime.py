"""Calls of compiled functions through the runtime's bindings, with their arguments and their results."""

from __future__ import annotations

import sys
from typing import Any

from .notes import Notes

ASYNC = "$async"  # ends the name of a function's other form, whose last two arguments are fences
FENCES = 2


def watch_runtime(notes: Notes, runtime: Any) -> None:
    """Every way to call a function ends in `VmContext.invoke`."""
    if not notes.are_wanted:
        return
    invoke, get_driver = runtime.VmContext.invoke, runtime.get_driver
    devices = [""]

    def got_driver(device_uri: str) -> Any:
        driver = get_driver(device_uri)
        devices[0] = device_uri
        return driver

    def invoked(self: Any, function: Any, inputs: Any, outputs: Any) -> Any:
        if not notes.are_wanted:
            return invoke(self, function, inputs, outputs)
        name, _, _ = function.name.partition(ASYNC)
        is_async = name != function.name
        arguments = _values(notes, inputs, len(inputs) - FENCES * is_async)
        call = notes.begin("run", function=name, device=devices[0], inputs=arguments)
        result = invoke(self, function, inputs, outputs)
        # What an asynchronous call returns is not computed yet.
        notes.end(call, failed=False, outputs=None if is_async else _values(notes, outputs, len(outputs)))
        return result

    runtime.VmContext.invoke = invoked
    for module in (runtime, sys.modules[get_driver.__module__]):
        vars(module)["get_driver"] = got_driver


def _values(notes: Notes, values: Any, count: int) -> list[dict[str, object]] | None:
    """None if any is neither a tensor nor a number, or is on a device that the host cannot read."""
    found: list[dict[str, object]] = []
    for index in range(count):
        try:
            value = values.get_serialized_trace_value(index)
        except Exception:
            return None
        kind = value.pop("type")
        if kind == "value":
            found.append({"number": next(iter(value.values()))})
        elif kind == "hal.buffer_view" and (data := notes.keep(value["contents"])):
            found.append({"shape": value["shape"], "element": value["element_type"], "data": data})
        else:
            return None
    return found
