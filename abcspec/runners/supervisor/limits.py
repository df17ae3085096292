"""What a confined process may change, and the system calls that hold it to that."""

import ctypes
import os

_LIBC = ctypes.CDLL(None, use_errno=True)


class WriteLimits:
    """All paths are absolute, and hold no links."""

    def __init__(self, private: str, scratch: str, writable: list[str], expected: list[str]) -> None:
        self.private = private
        """The supervisor's own folder, which is removed at the end."""
        self.scratch = scratch
        """Inside `private`."""
        self.writable = writable
        """The user's files and folders that may really change."""
        self.expected = expected
        """Folders in which writes are likely."""


def libc(function: str, *arguments: object) -> int:
    """Raises `OSError`, as the functions of `os` do."""
    plain = [os.fsencode(a) if isinstance(a, str) else ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]
    result: int = getattr(_LIBC, function)(*plain)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result
