"""A thread that is stopped at a system call: its arguments, and the ways to change the call."""

import ctypes
import os

from .calls import MACHINE
from .landlock import checked, libc

GETREGSET, SETREGSET = 0x4204, 0x4205
GENERAL_REGISTERS, ARM_CALL_NUMBER = 1, 0x404
# Positions among the general registers.
if MACHINE == "x86_64":
    ARGUMENTS, NUMBER, RESULT, STACK = (14, 13, 12, 7, 9, 8), 15, 10, 19
else:
    ARGUMENTS, NUMBER, RESULT, STACK = (0, 1, 2, 3, 4, 5), 8, 0, 31
RED_ZONE = 128  # bytes below the stack pointer that a function may be using
LONGEST_PATH = 4096

Registers = ctypes.c_long * 34
libc.ptrace.argtypes = [ctypes.c_long, ctypes.c_long, ctypes.c_void_p, ctypes.c_void_p]


class StoppedCall:
    """One call, from the stop before it to the stop after it. Each method raises OSError if the thread is gone."""

    def __init__(self, tid: int) -> None:
        self.tid = tid
        self._registers = Registers()
        self._transfer(GETREGSET, GENERAL_REGISTERS, self._registers)
        self.number: int = self._registers[NUMBER]
        self.arguments: list[int] = [self._registers[register] for register in ARGUMENTS]
        self.is_altered = False
        self._free_stack = self._registers[STACK] - RED_ZONE

    def read(self, address: int, size: int) -> bytes:
        with open(f"/proc/{self.tid}/mem", "rb", buffering=0) as memory:
            return os.pread(memory.fileno(), size, address)

    def path(self, position: int) -> str:
        address = self.arguments[position]
        return os.fsdecode(self.read(address, LONGEST_PATH).partition(b"\0")[0]) if address else ""

    def descriptor(self, position: int) -> int:
        return ctypes.c_int(self.arguments[position]).value

    def replace(self, position: int, value: int | bytes) -> None:
        """Changes an argument. Bytes go to the unused part of the thread's stack, and the argument points there."""
        if isinstance(value, bytes):
            self._free_stack = (self._free_stack - len(value)) & ~15
            with open(f"/proc/{self.tid}/mem", "wb", buffering=0) as memory:
                os.pwrite(memory.fileno(), value, self._free_stack)
            value = self._free_stack
        self._registers[ARGUMENTS[position]] = value
        self._transfer(SETREGSET, GENERAL_REGISTERS, self._registers)
        self.is_altered = True

    def answer(self, result: int) -> None:
        """The kernel does not make the call, and the thread gets this result: a negative errno for a failure."""
        for register, value in zip(ARGUMENTS, self.arguments, strict=True):
            self._registers[register] = value
        if MACHINE == "x86_64":
            self._registers[NUMBER] = -1
        else:
            self._transfer(SETREGSET, ARM_CALL_NUMBER, (ctypes.c_int * 1)(-1))
        self._registers[RESULT] = result
        self._transfer(SETREGSET, GENERAL_REGISTERS, self._registers)
        self.is_altered = False

    def restore(self) -> None:
        """After the call. Programs count on finding its arguments as they left them, unless it started another."""
        stack = self._registers[STACK]
        self._transfer(GETREGSET, GENERAL_REGISTERS, self._registers)
        if self._registers[STACK] != stack:
            return
        result = self._registers[RESULT]
        for register, value in zip(ARGUMENTS, self.arguments, strict=True):
            self._registers[register] = value
        self._registers[RESULT] = result
        self._transfer(SETREGSET, GENERAL_REGISTERS, self._registers)

    def _transfer(
        self, request: int, kind: int, values: "ctypes.Array[ctypes.c_long] | ctypes.Array[ctypes.c_int]"
    ) -> None:
        vector = (ctypes.c_size_t * 2)(ctypes.addressof(values), ctypes.sizeof(values))
        checked(libc.ptrace(request, self.tid, kind, ctypes.addressof(vector)))
