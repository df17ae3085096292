"""Makes and removes a temporary folder, as `tempfile` does."""

import contextlib
import os
import stat


def make(inside: str) -> str:
    """Only its owner can enter it."""
    while True:
        with contextlib.suppress(FileExistsError):
            os.mkdir(path := os.path.join(inside, f"abcspec-{os.urandom(4).hex()}"), stat.S_IRWXU)
            return path


def remove(path: str) -> None:
    """As much as can be, whatever its permissions. It follows no link."""
    with contextlib.suppress(RecursionError):
        _remove(path, None)
    if not os.path.lexists(path):
        return
    import shutil

    if hasattr(os, "chflags"):  # On macOS, a flag can protect a file.
        for folder, folders, files in os.walk(path):
            for name in folders + files:
                with contextlib.suppress(OSError):
                    os.chflags(os.path.join(folder, name), 0, follow_symlinks=False)
    shutil.rmtree(path, ignore_errors=True)  # From Python 3.12, it takes any depth.


def _remove(name: str, parent: int | None) -> None:
    with contextlib.suppress(OSError):
        status = os.lstat(name, dir_fd=parent)
        if not stat.S_ISDIR(status.st_mode):
            os.unlink(name, dir_fd=parent)
            return
        if ~status.st_mode & stat.S_IRWXU:
            os.chmod(name, stat.S_IRWXU, dir_fd=parent)
        folder = os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
        try:
            for inner in os.listdir(folder):
                _remove(inner, folder)
        finally:
            os.close(folder)
        os.rmdir(name, dir_fd=parent)
