"""The system calls that name a file or an address, and the seccomp filter that stops a run at them."""

import ctypes
import errno
import os
import struct

from .landlock import checked, libc

MACHINE = os.uname().machine
ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}  # as seccomp names them
AT_NOFOLLOW, AT_REMOVEDIR, AT_FOLLOW, AT_EMPTY_PATH = 0x100, 0x200, 0x400, 0x1000
O_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


class Call:
    """A system call: its number here, what it does, and which of its arguments name files.

    Each of `places` is a pair of argument positions: a descriptor, and a path that is relative to it. Either may be
    None. A symbolic link at the end of the path is followed if `follows`, unless the argument at `flags` says not.
    """

    def __init__(
        self,
        x86_64: int,
        aarch64: int | None,
        action: str,
        *places: tuple[int | None, int | None],
        follows: bool = True,
        flags: int | None = None,
    ) -> None:
        self.number = x86_64 if MACHINE == "x86_64" else aarch64
        self.action = action
        self.places = places
        self.follows = follows
        self.flags = flags


PATH, SECOND_PATH = (None, 0), (None, 1)
PATH_AT, SECOND_PATH_AT = (0, 1), (2, 3)
DESCRIPTOR = (0, None)

CALLS = {
    "open": Call(2, None, "open", PATH, flags=1),
    "openat": Call(257, 56, "open", PATH_AT, flags=2),
    "creat": Call(85, None, "change", PATH),
    "stat": Call(4, None, "look", PATH),
    "lstat": Call(6, None, "look", PATH, follows=False),
    "newfstatat": Call(262, 79, "look", PATH_AT, flags=3),
    "statx": Call(332, 291, "look", PATH_AT, flags=2),
    "statfs": Call(137, 43, "look", PATH),
    "access": Call(21, None, "look", PATH),
    "faccessat": Call(269, 48, "look", PATH_AT),
    "faccessat2": Call(439, 439, "look", PATH_AT, flags=3),
    "readlink": Call(89, None, "look", PATH, follows=False),
    "readlinkat": Call(267, 78, "look", PATH_AT, follows=False),
    "getxattr": Call(191, 8, "look", PATH),
    "lgetxattr": Call(192, 9, "look", PATH, follows=False),
    "listxattr": Call(194, 11, "look", PATH),
    "llistxattr": Call(195, 12, "look", PATH, follows=False),
    "inotify_add_watch": Call(254, 27, "look", SECOND_PATH),
    "execve": Call(59, 221, "look", PATH),
    "execveat": Call(322, 281, "look", PATH_AT, flags=4),
    "chdir": Call(80, 49, "enter", PATH),
    "truncate": Call(76, 45, "change", PATH),
    "mkdir": Call(83, None, "make", PATH, follows=False),
    "mkdirat": Call(258, 34, "make", PATH_AT, follows=False),
    "mknod": Call(133, None, "make", PATH, follows=False),
    "mknodat": Call(259, 33, "make", PATH_AT, follows=False),
    "symlink": Call(88, None, "make", SECOND_PATH, follows=False),
    "symlinkat": Call(266, 36, "make", (1, 2), follows=False),
    "link": Call(86, None, "link", PATH, SECOND_PATH, follows=False),
    "linkat": Call(265, 37, "link", PATH_AT, SECOND_PATH_AT, follows=False, flags=4),
    "unlink": Call(87, None, "remove", PATH, follows=False),
    "unlinkat": Call(263, 35, "remove", PATH_AT, follows=False, flags=2),
    "rmdir": Call(84, None, "remove folder", PATH, follows=False),
    "rename": Call(82, None, "rename", PATH, SECOND_PATH, follows=False),
    "renameat": Call(264, 38, "rename", PATH_AT, SECOND_PATH_AT, follows=False),
    "renameat2": Call(316, 276, "rename", PATH_AT, SECOND_PATH_AT, follows=False),
    # Landlock has no say in a file's mode, owner, times and attributes.
    "chmod": Call(90, None, "set", PATH),
    "fchmod": Call(91, 52, "set", DESCRIPTOR),
    "fchmodat": Call(268, 53, "set", PATH_AT),
    "fchmodat2": Call(452, 452, "set", PATH_AT, flags=3),
    "chown": Call(92, None, "set", PATH),
    "fchown": Call(93, 55, "set", DESCRIPTOR),
    "lchown": Call(94, None, "set", PATH, follows=False),
    "fchownat": Call(260, 54, "set", PATH_AT, flags=4),
    "utime": Call(132, None, "set", PATH),
    "utimes": Call(235, None, "set", PATH),
    "futimesat": Call(261, None, "set", PATH_AT),
    "utimensat": Call(280, 88, "set", PATH_AT, flags=3),
    "setxattr": Call(188, 5, "set", PATH),
    "lsetxattr": Call(189, 6, "set", PATH, follows=False),
    "fsetxattr": Call(190, 7, "set", DESCRIPTOR),
    "removexattr": Call(197, 14, "set", PATH),
    "lremovexattr": Call(198, 15, "set", PATH, follows=False),
    "fremovexattr": Call(199, 16, "set", DESCRIPTOR),
    "bind": Call(49, 200, "bind"),
    "connect": Call(42, 203, "connect"),
    "sendto": Call(44, 206, "send to"),
    "sendmsg": Call(46, 211, "send message"),
    "sendmmsg": Call(307, 269, "send messages"),
    "socket": Call(41, 198, "socket"),
    "ioctl": Call(16, 29, "ioctl"),
    "ptrace": Call(101, 117, "trace"),
    # These would get around the others. A program that is told that the kernel lacks them does without.
    "io_uring_setup": Call(425, 425, "missing"),
    "openat2": Call(437, 437, "missing"),
    # The user's keyring, which is no file.
    "add_key": Call(248, 217, "missing"),
    "request_key": Call(249, 218, "missing"),
    "keyctl": Call(250, 219, "missing"),
}
BY_NUMBER = {call.number: call for call in CALLS.values() if call.number is not None}
LAST_KNOWN_CALL = 462  # later ones set attributes in new ways, so they are missing too
SETTING_IOCTLS = (0x40086602, 0x401C5820)  # FS_IOC_SETFLAGS and FS_IOC_FSSETXATTR, as chattr uses
LOCAL_SOCKETS = (1, 16)  # AF_UNIX and AF_NETLINK

# A filter is a program in classic BPF. A jump gives the instructions to skip if its test holds, and if it does not.
Instruction = tuple[int, int, int, int]
LOAD, IF_EQUAL, IF_GREATER, IF_ANY_BIT, RETURN = 0x20, 0x15, 0x25, 0x45, 0x06
ALLOW = (RETURN, 0, 0, 0x7FFF0000)
STOP = (RETURN, 0, 0, 0x7FF00000)
REFUSE = (RETURN, 0, 0, 0x50000 | errno.EPERM)
MISSING = (RETURN, 0, 0, 0x50000 | errno.ENOSYS)
PR_SET_SECCOMP, FILTER_MODE = 22, 2


def _load_argument(position: int, *, high_half: bool = False) -> Instruction:
    return LOAD, 0, 0, 16 + 8 * position + (4 if high_half else 0)


def _by_bits(position: int, bits: int, if_any: Instruction, otherwise: Instruction) -> list[Instruction]:
    return [_load_argument(position), (IF_ANY_BIT, 0, 1, bits), if_any, otherwise]


def _by_value(position: int, values: tuple[int, ...], if_one: Instruction, otherwise: Instruction) -> list[Instruction]:
    program = [_load_argument(position)]
    for value in values:
        program += [(IF_EQUAL, 0, 1, value), if_one]
    return [*program, otherwise]


def _with_a_guard(call: Call, sees_reads: bool) -> list[Instruction]:
    """Each stop takes time, so the filter lets through what the guard need not see."""
    if call.action == "socket":
        return [ALLOW]
    if call.action == "send to":  # only if it has an address
        low_half = [_load_argument(4), (IF_EQUAL, 1, 0, 0), STOP]
        return [*low_half, _load_argument(4, high_half=True), (IF_EQUAL, 1, 0, 0), STOP, ALLOW]
    if call.action == "open" and call.flags and not sees_reads:
        return _by_bits(call.flags, O_WRITING | os.O_DIRECTORY, STOP, ALLOW)
    if call.action in ("look", "enter") and not sees_reads:
        return [ALLOW]
    if call.action == "look" and call.flags:  # the C library's fstat is such a call with no path
        return _by_bits(call.flags, AT_EMPTY_PATH, ALLOW, STOP)
    return [STOP]


def _without_a_guard(call: Call, families: tuple[int, ...] | None) -> list[Instruction]:
    """A filter cannot read a path, so what Landlock does not cover is refused everywhere."""
    if call.action == "set":
        return [REFUSE]
    if call.action == "socket" and families is not None:
        return _by_value(0, families, ALLOW, REFUSE)
    return [ALLOW]


def install_filter(*, guarded: bool, sees_reads: bool, families: tuple[int, ...] | None) -> None:
    """For this process and its descendants. If the guard should go, each call that would stop for it fails.

    With no guard, they may open only sockets of these `families`, or of any if that is None.
    """
    program = [(LOAD, 0, 0, 4), (IF_EQUAL, 1, 0, ARCHITECTURES[MACHINE]), MISSING]
    program += [(LOAD, 0, 0, 0), (IF_GREATER, 0, 1, LAST_KNOWN_CALL), MISSING]
    for number, call in BY_NUMBER.items():
        if call.action == "missing":
            answer = [MISSING]
        elif call.action == "ioctl":
            answer = _by_value(1, SETTING_IOCTLS, REFUSE, ALLOW)
        elif guarded:
            answer = _with_a_guard(call, sees_reads)
        else:
            answer = _without_a_guard(call, families)
        program += [(IF_EQUAL, 0, len(answer), number), *answer]
    program.append(ALLOW)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *instruction) for instruction in program))
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    checked(libc.prctl(PR_SET_SECCOMP, ctypes.c_ulong(FILTER_MODE), header))
