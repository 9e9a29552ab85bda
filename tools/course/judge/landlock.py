"""Confines a command where bubblewrap is not to be had. That needs Linux 5.13, and no privilege.

sandbox.py starts this as a script: landlock.py SETTINGS_JSON COMMAND... Landlock decides which
files can be opened. A seccomp filter refuses the system calls that Landlock does not govern.
"""

import contextlib
import ctypes
import errno
import json
import os
import struct
import sys

libc = ctypes.CDLL(None, use_errno=True)
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, SECCOMP_MODE_FILTER = 22, 38, 2
# From linux/landlock.h. Version 1 knows 13 rights, and versions 2 and 3 each add one.
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, MAKE_DEVICES = 1, 2, 4, 8, 1 << 6 | 1 << 11

# Each one's audit number, and which of a system call's two numbers it uses.
MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
REFUSED = {
    "socket": ([41], [198]),
    "chmod and chown": (range(90, 95), range(52, 56)),
    "fchownat, futimesat and fchmodat": ([260, 261, 268], []),
    "truncate and utime": ([76, 132, 235, 280], [45, 88]),
    "setxattr and removexattr": ([188, 189, 190, 197, 198, 199], [5, 6, 7, 14, 15, 16]),
    "System V's IPC": ([29, 30, 31, *range(64, 72), 220], range(186, 198)),
    "POSIX's queues": ([240, 241], [180, 181]),
    "keys": ([248, 249, 250], [217, 218, 219]),
    "tkill, sigqueue and setpriority": ([200, 129, 297, 141], [130, 138, 240, 140]),
}
# These may name this process alone. For the last, 0 does that.
KILL, TGKILL, PRLIMIT = (62, 129), (234, 131), (302, 261)
# From here on, calls are recent, such as io_uring's, and the C library manages without them.
FIRST_RECENT = 424
LOAD, IF_EQUAL, IF_AT_LEAST, RETURN = 0x20, 0x15, 0x35, 0x06  # Classic BPF.
NUMBER, MACHINE, FIRST_ARGUMENT = 0, 4, 16  # Offsets in seccomp_data.
ALLOW, FAIL_WITH = 0x7FFF0000, 0x00050000


def checked(result: int) -> int:
    if result < 0:
        sys.exit(f"Landlock: {os.strerror(ctypes.get_errno())}")
    return result


def without(path: str, hidden: list[str]) -> list[str]:
    """Landlock can only allow, so a folder with something hidden in it is allowed in parts."""
    if path in hidden:
        return []
    if not any(one.startswith(f"{path}/") for one in hidden):
        return [path]
    children = (entry.path for entry in os.scandir(path) if not entry.is_symlink())
    return [part for child in children for part in without(child, hidden)]


def restrict_files(readable: list[str]) -> None:
    """The working folder can also be written."""
    version = checked(libc.syscall(CREATE_RULESET, None, ctypes.c_size_t(0), 1))
    every = (1 << 12 + min(version, 3)) - 1
    ruleset = checked(libc.syscall(CREATE_RULESET, struct.pack("Q", every), ctypes.c_size_t(8), 0))
    rights = dict.fromkeys(readable, EXECUTE | READ_FILE | READ_DIR)
    rights |= {".": every & ~MAKE_DEVICES, os.devnull: READ_FILE | WRITE_FILE}
    for path, allowed in rights.items():
        with contextlib.suppress(FileNotFoundError):
            place = os.open(path, os.O_PATH)
            rule = struct.pack(
                "=Qi", allowed if os.path.isdir(path) else allowed & ~READ_DIR, place
            )
            checked(libc.syscall(ADD_RULE, ruleset, 1, rule, 0))
            os.close(place)
    checked(libc.syscall(RESTRICT_SELF, ruleset, 0))


def restrict_calls() -> None:
    audit, column = MACHINES[os.uname().machine]
    refuse, allow = (RETURN, 0, 0, FAIL_WITH | errno.EPERM), (RETURN, 0, 0, ALLOW)
    steps = [(LOAD, 0, 0, MACHINE), (IF_EQUAL, 1, 0, audit), refuse, (LOAD, 0, 0, NUMBER)]
    steps += [(IF_AT_LEAST, 0, 1, FIRST_RECENT), (RETURN, 0, 0, FAIL_WITH | errno.ENOSYS)]
    for number in (number for both in REFUSED.values() for number in both[column]):
        steps += [(IF_EQUAL, 0, 1, number), refuse]
    for call, own in ((KILL, os.getpid()), (TGKILL, os.getpid()), (PRLIMIT, 0)):
        steps += [(IF_EQUAL, 0, 4, call[column]), (LOAD, 0, 0, FIRST_ARGUMENT)]
        steps += [(IF_EQUAL, 0, 1, own), allow, refuse]
    steps.append(allow)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    checked(libc.prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program, 0, 0))


def main() -> None:
    settings = json.loads(sys.argv[1])
    roots = map(os.path.realpath, settings["toolchain"])
    readable = [part for root in roots for part in without(root, settings["hidden"])]
    checked(libc.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
    restrict_files([*readable, *settings["visible"], "/proc/self", "/dev/zero", "/dev/urandom"])
    if settings["untrusted"]:  # The linker needs chmod.
        restrict_calls()
    os.execvp(sys.argv[2], sys.argv[2:])


if __name__ == "__main__":
    main()
