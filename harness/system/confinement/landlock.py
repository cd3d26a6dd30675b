"""Landlock, with which a process gives up its right to write, for itself and for all that it starts."""

import ctypes
import os
import struct

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446  # on every architecture
ASK_VERSION, RULE_FOR_A_PATH, PR_SET_NO_NEW_PRIVS = 1, 1, 38

WRITE_FILE, REMOVE_FOLDER, REMOVE_FILE = 1 << 1, 1 << 4, 1 << 5
MAKE_DEVICE = 1 << 6 | 1 << 11
MAKE_OTHER = 1 << 7 | 1 << 8 | 1 << 9 | 1 << 10 | 1 << 12  # a folder, a file, a socket, a pipe or a symbolic link
MOVE_BETWEEN_FOLDERS, TRUNCATE = 1 << 13, 1 << 14
SIGNALS = 1 << 1

WRITE = WRITE_FILE | TRUNCATE
EVERYTHING = WRITE | REMOVE_FOLDER | REMOVE_FILE | MAKE_OTHER | MOVE_BETWEEN_FOLDERS

# The version of Landlock that first had each of these.
HAS_MOVES, HAS_TRUNCATE, HAS_SIGNALS = 2, 3, 6

libc = ctypes.CDLL(None, use_errno=True)


def checked(result: int) -> int:
    """What a C function returned, unless that means failure."""
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _call(number: int, *arguments: int | bytes) -> int:
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    return checked(libc.syscall(ctypes.c_long(number), *words))


def version() -> int:
    """Of this kernel's Landlock, or 0 if it has none."""
    try:
        return _call(CREATE_RULESET, 0, 0, ASK_VERSION)
    except OSError:
        return 0


def restrict(granted: dict[str, int], *, own_signals_only: bool = False) -> None:
    """From now on, this process and its descendants may change only what is at or below the granted paths."""
    known = version()
    handled = EVERYTHING | MAKE_DEVICE
    if known < HAS_MOVES:
        handled &= ~MOVE_BETWEEN_FOLDERS
    if known < HAS_TRUNCATE:
        handled &= ~TRUNCATE
    scopes = SIGNALS if own_signals_only and known >= HAS_SIGNALS else 0
    attributes = struct.pack("QQQ", handled, 0, scopes)
    ruleset = _call(CREATE_RULESET, attributes, len(attributes), 0)
    for path, rights in granted.items():
        place = os.open(path, os.O_PATH)
        _call(ADD_RULE, ruleset, RULE_FOR_A_PATH, struct.pack("=Qi", rights & handled, place), 0)
        os.close(place)
    checked(libc.prctl(PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0))))
    _call(RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
