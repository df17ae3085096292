"""Writing a user's file, so that a failure leaves the old one whole."""

import errno
import os
import shutil
from pathlib import Path

from abcspec._util.errors import Complaint, InputError


def save(path: Path, text: str) -> None:
    target = path.resolve()  # A link stays a link.
    scratch = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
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
    except OSError as error:
        raise InputError(Complaint(f"cannot be written: {error.strerror or error}", str(path))) from None
