"""Lets a grader rename a file between the mounts of its confinement, as it could outside. For Python 3.8 or later."""

from __future__ import annotations

import errno
import functools
import os
from typing import Any, Callable


def allow_across_mounts() -> None:
    # Partial objects, since an older `pathlib` keeps these in a class, where a plain function would become a method.
    os.rename, os.replace = (functools.partial(_move, rename) for rename in (os.rename, os.replace))


def _move(rename: Callable[..., None], src: Any, dst: Any, **folders: Any) -> None:
    try:
        rename(src, dst, **folders)
    except OSError as error:
        if error.errno != errno.EXDEV or any(folders.values()):
            raise
        import shutil
        import tempfile

        # Copied beside its target first, so that the target still changes in one step.
        with tempfile.TemporaryDirectory(dir=os.path.dirname(os.path.abspath(os.fsdecode(dst)))) as beside:
            copy, source = os.path.join(beside, "copy"), os.fsdecode(src)
            is_folder = os.path.isdir(source) and not os.path.islink(source)
            if is_folder:
                shutil.copytree(source, copy, symlinks=True)
            else:
                shutil.copy2(source, copy, follow_symlinks=False)
            rename(copy, dst)
        if is_folder:
            shutil.rmtree(source)
        else:
            os.unlink(source)
