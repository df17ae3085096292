"""What a confined process may change, and the system calls that hold it to that."""

import ctypes
import os
from typing import NamedTuple

_LIBC = ctypes.CDLL(None, use_errno=True)


class WriteLimits(NamedTuple):
    """All paths are absolute, and hold no links."""

    private: str
    """The supervisor's own folder, which is removed at the end."""
    scratch: str
    """Inside `private`."""
    writable: list[str]
    """The user's files and folders that may really change."""
    expected: list[str]
    """Folders in which writes are likely."""


def libc(function: str, *arguments: object) -> int:
    """Raises `OSError`, as the functions of `os` do."""
    plain = [os.fsencode(a) if isinstance(a, str) else ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]
    result: int = getattr(_LIBC, function)(*plain)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result
