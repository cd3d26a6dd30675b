"""Landlock, with which a process gives up its right to write or to read, for itself and for all that it starts."""

import ctypes
import os
import struct

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446  # on every architecture
ASK_VERSION, RULE_FOR_A_PATH, PR_SET_NO_NEW_PRIVS = 1, 1, 38
CAPABILITIES_VERSION, CAP_DAC_OVERRIDE = 0x20080522, 1 << 1

WRITE_FILE, REMOVE_FOLDER, REMOVE_FILE = 1 << 1, 1 << 4, 1 << 5
READ_FILE, READ_FOLDER = 1 << 2, 1 << 3
MAKE_DEVICE = 1 << 6 | 1 << 11
MAKE_LINK = 1 << 12
MAKE_OTHER = 1 << 7 | 1 << 8 | 1 << 9 | 1 << 10 | MAKE_LINK  # a folder, a file, a socket, a pipe or a symbolic link
MOVE_BETWEEN_FOLDERS, TRUNCATE = 1 << 13, 1 << 14
REACH_SOCKET = 1 << 16  # a Unix socket that has a path, and whose server is outside
ABSTRACT_SOCKETS, SIGNALS = 1 << 0, 1 << 1

READ = READ_FILE | READ_FOLDER
WRITE = WRITE_FILE | TRUNCATE
EVERYTHING = WRITE | REMOVE_FOLDER | REMOVE_FILE | MAKE_OTHER | MOVE_BETWEEN_FOLDERS

# The version of Landlock that first had each of these.
HAS_MOVES, HAS_TRUNCATE, HAS_SCOPES, HAS_SOCKETS = 2, 3, 6, 9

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


def restrict(
    granted: dict[str, int], *, readable: tuple[str, ...] | None = None, own_signals_only: bool = False
) -> None:
    """From now on, this process and its descendants may change only what is at or below the granted paths.

    If `readable` is given, they may read only those paths and these, and reach no Unix socket of another program's.
    """
    known = version()
    handled = EVERYTHING | MAKE_DEVICE
    scopes = SIGNALS if own_signals_only else 0
    if readable is not None:
        handled |= READ | REACH_SOCKET
        scopes |= ABSTRACT_SOCKETS
        granted = granted | {path: granted.get(path, 0) | READ for path in readable}
    for since, right in ((HAS_MOVES, MOVE_BETWEEN_FOLDERS), (HAS_TRUNCATE, TRUNCATE), (HAS_SOCKETS, REACH_SOCKET)):
        if known < since:
            handled &= ~right
    attributes = struct.pack("QQQ", handled, 0, scopes if known >= HAS_SCOPES else 0)
    ruleset = _call(CREATE_RULESET, attributes, len(attributes), 0)
    for path, rights in granted.items():
        place = os.open(path, os.O_PATH)
        if not os.path.isdir(path):
            rights &= ~READ_FOLDER
        _call(ADD_RULE, ruleset, RULE_FOR_A_PATH, struct.pack("=Qi", rights & handled, place), 0)
        os.close(place)
    checked(libc.prctl(PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0))))
    _call(RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def drop_capabilities() -> None:
    """Root's powers, with which it reads any process's variables. It may still open files of other owners."""
    header = ctypes.create_string_buffer(struct.pack("Ii", CAPABILITIES_VERSION, 0))
    sets = ctypes.create_string_buffer(24)  # effective, permitted and inheritable: the low halves, then the high ones
    checked(libc.capget(header, sets))
    kept = struct.unpack_from("I", sets, 4)[0] & CAP_DAC_OVERRIDE
    checked(libc.capset(header, struct.pack("6I", kept, kept, 0, 0, 0, 0)))
