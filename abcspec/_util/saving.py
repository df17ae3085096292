"""Writing a user's file, so that a failure leaves the old one whole."""

import errno
import os
import shutil
from pathlib import Path

from abcspec._util.errors import refusing_os_errors


def save(path: Path, text: str) -> None:
    target = path.resolve()  # A link stays a link.
    scratch = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    with refusing_os_errors("written", str(path)):
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "it is read-only")
        try:
            with scratch.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, scratch)
                stream.write(text.encode())
                stream.flush()
                os.fsync(stream.fileno())
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
