"""A core file with just enough for unwinding: registers, the threads' stacks, and which file is mapped where.

The kernel's own would hold the whole heap, and goes wherever the machine's core_pattern sends it.
"""

from __future__ import annotations

import os
import platform
import signal
import struct
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from harness.probe.sampling import PAGE
from harness.system.child import Halted

STACK_BYTES, RED_ZONE = 1 << 19, 128
PT_LOAD, PT_NOTE = 1, 4
NT_PRSTATUS, NT_PRPSINFO, NT_AUXV, NT_FILE = 1, 3, 6, 0x46494C45
HEADER, SEGMENT = struct.Struct("<16sHHIQQQIHHHHHH"), struct.Struct("<IIQQQQQQ")


@dataclass(frozen=True)
class Machine:
    """ELF's number for it, and the places of two registers among those that ptrace gives."""

    number: int
    stack_pointer: int
    program_counter: int
    trap_bytes: int


MACHINE = {"x86_64": Machine(62, 19, 16, 1), "aarch64": Machine(183, 31, 32, 0)}.get(platform.machine())


@dataclass(frozen=True)
class MemoryMap:
    """One range of a process's memory, as /proc lists it."""

    start: int
    end: int
    offset: int
    executable: bool
    name: str


def mappings_of(pid: int) -> list[MemoryMap]:
    mappings = []
    for line in os.fsdecode(Path(f"/proc/{pid}/maps").read_bytes()).split("\n")[:-1]:
        span, rights, offset, _, _, *name = line.split(maxsplit=5)
        start, end = (int(address, 16) for address in span.split("-"))
        mappings.append(MemoryMap(start, end, int(offset, 16), "x" in rights, "".join(name)))
    return mappings


def program_counter(thread: Halted) -> int:
    assert MACHINE
    return _register(thread, MACHINE.program_counter)


def _register(thread: Halted, place: int) -> int:
    return int.from_bytes(thread.registers[8 * place : 8 * place + 8], "little")


def _registers(thread: Halted) -> bytes:
    """x86 reports a trap at the next instruction, which may lie past the end of its function."""
    assert MACHINE
    if thread.signal != signal.SIGTRAP:
        return thread.registers
    place = 8 * MACHINE.program_counter
    at_trap = (program_counter(thread) - MACHINE.trap_bytes).to_bytes(8, "little")
    return thread.registers[:place] + at_trap + thread.registers[place + 8 :]


def core_of(pid: int, threads: Sequence[Halted]) -> bytes:
    """Its threads are numbered in order, so that several may be states of the same one."""
    assert MACHINE
    mappings = mappings_of(pid)
    code = {mapping.name for mapping in mappings if mapping.executable and mapping.name.startswith("/")}
    files = [mapping for mapping in mappings if mapping.name in code]
    spans = [(file.start, file.start + PAGE) for file in files if file.offset == 0]  # each one's ELF header
    spans += [(mapping.start, mapping.end) for mapping in mappings if mapping.name == "[vdso]"]
    for thread in threads:
        top = _register(thread, MACHINE.stack_pointer) - RED_ZONE
        # After an overflow the pointer is below its stack, perhaps in a guard page.
        spans += [(max(top - top % PAGE, m.start), min(top - top % PAGE + STACK_BYTES, m.end)) for m in mappings]
    loads = []
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for start, end in _merged(spans):
            with suppress(OSError, OverflowError):
                loads.append((start, os.pread(memory.fileno(), end - start, start)))
    notes = b"".join(
        [
            *(
                _note(NT_PRSTATUS, struct.pack("<32xi76x", n) + _registers(t) + bytes(8))
                for n, t in enumerate(threads, 1)
            ),
            _note(NT_PRPSINFO, struct.pack("<24xi108x", pid)),
            _note(NT_AUXV, Path(f"/proc/{pid}/auxv").read_bytes()),
            _note(NT_FILE, _file_table(files)),
        ]
    )
    return _elf(MACHINE, notes, loads)


def _merged(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(span for span in spans if span[0] < span[1]):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _file_table(files: list[MemoryMap]) -> bytes:
    places = b"".join(struct.pack("<3Q", file.start, file.end, file.offset // PAGE) for file in files)
    return struct.pack("<2Q", len(files), PAGE) + places + b"".join(os.fsencode(file.name) + b"\0" for file in files)


def _note(kind: int, content: bytes) -> bytes:
    return struct.pack("<3I8s", 5, len(content), kind, b"CORE") + content + bytes(-len(content) % 4)


def _elf(machine: Machine, notes: bytes, loads: list[tuple[int, bytes]]) -> bytes:
    count, core_file = len(loads) + 1, 4
    header = HEADER.pack(
        b"\x7fELF\2\1\1", core_file, machine.number, 1, 0, HEADER.size, 0, 0, HEADER.size, SEGMENT.size, count, 0, 0, 0
    )
    offset = HEADER.size + count * SEGMENT.size
    table = [SEGMENT.pack(PT_NOTE, 0, offset, 0, 0, len(notes), 0, 4)]
    padding = bytes(-(offset + len(notes)) % PAGE)
    offset += len(notes) + len(padding)
    for address, content in loads:
        table.append(SEGMENT.pack(PT_LOAD, 4, offset, address, 0, len(content), len(content), PAGE))
        offset += len(content)
    return b"".join([header, *table, notes, padding, *(content for _, content in loads)])
