"""Refuses writes outside the scratch folder, where the system offers no copies: Landlock, or macOS's sandbox."""

import os
import struct

from abcspec.runners.supervisor.limits import WriteLimits, libc

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH, _NO_NEW_PRIVILEGES = 1, 1, 38
_WRITE, _MAKE_OR_REMOVE, _MOVE, _TRUNCATE = 0x2, 0x1FF0, 0x2000, 0x4000
_SANDBOX_EXEC = "/usr/bin/sandbox-exec"


def confine_with_landlock(limits: WriteLimits) -> None:
    """Raises `OSError` where the kernel lacks Landlock."""
    version = libc("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
    of_files = _WRITE | _TRUNCATE * (version >= 3)
    of_folders = of_files | _MAKE_OR_REMOVE | _MOVE * (version >= 2)
    rules = libc("syscall", _CREATE_RULESET, struct.pack("Q", of_folders), 8, 0)
    # `multiprocessing` keeps its locks in /dev/shm.
    granted = dict.fromkeys(["/dev", "/proc"], of_files) | {
        path: of_folders if os.path.isdir(path) else of_files for path in ["/dev/shm", limits.scratch, *limits.writable]
    }
    for path in filter(os.path.exists, granted):
        handle = os.open(path, os.O_PATH)
        libc("syscall", _ADD_RULE, rules, _PATH_BENEATH, struct.pack("=Qi", granted[path], handle), 0)
        os.close(handle)
    libc("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    libc("syscall", _RESTRICT_SELF, rules, 0)
    os.close(rules)


def sandbox_exec_words(limits: WriteLimits) -> list[str]:
    """To put before a command. The paths travel as parameters, so that none is read as part of the profile."""
    os.stat(_SANDBOX_EXEC)
    paths = dict(enumerate(["/dev", limits.scratch, *limits.writable]))
    allowed = " ".join(f'(subpath (param "PATH{number}"))' for number in paths)
    profile = f"(version 1) (allow default) (deny file-write*) (allow file-write* {allowed})"
    return [_SANDBOX_EXEC, *(word for n, path in paths.items() for word in ("-D", f"PATH{n}={path}")), "-p", profile]
