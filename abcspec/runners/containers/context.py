"""The files that the old builder sees.

The SDK's own reading of `.dockerignore` is not Docker's: it ignores letter case, drops exceptions with wildcards and
follows a link out of the folder. A search for leaks has to be made in the image that the harness would build.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from docker.utils.build import create_archive

from abcspec._util.errors import InputError
from abcspec.analysis.container.dockerfile import Ignored
from abcspec.analysis.container.facts import Inspection
from abcspec.importers.task_folders.confined import Confined
from abcspec.runners.containers.archive import spooled
from abcspec.runners.containers.engine import ContainerError

_IGNORE_FILE = ".dockerignore"
_BROUGHT_IN = ".abcspec.Dockerfile"


def packed_context(folder: Path, dockerfile: Path) -> tuple[IO[bytes], str]:
    """A tar file, and the Dockerfile's name in it."""
    folder, dockerfile = folder.resolve(), dockerfile.resolve()
    own = Inspection(Confined(dockerfile.parent)).text(dockerfile.name + _IGNORE_FILE)
    patterns = ((Inspection(Confined(folder)).text(_IGNORE_FILE) or "") if own is None else own).splitlines()
    try:
        names = set(_kept(folder, Ignored(patterns)))
    except InputError as error:
        raise ContainerError(f"building the image failed: {_IGNORE_FILE} {error}") from None
    extra = []
    if dockerfile.is_relative_to(folder):
        names.add(name := dockerfile.relative_to(folder).as_posix())
    else:
        extra.append((name := _BROUGHT_IN, dockerfile.read_text(encoding="utf-8", errors="replace")))
        patterns += [name] if patterns else [name, _IGNORE_FILE]
    # The engine needs both of these files, and then drops whichever the patterns name.
    has_own_name = _IGNORE_FILE in names or own is None
    patterns += [] if has_own_name else [_IGNORE_FILE]
    extra += [(_IGNORE_FILE, "\n".join([*patterns, ""]))] if patterns else []
    create_archive(str(folder), sorted(names), packed := spooled(), extra_files=extra)
    return packed, name


def _kept(top: Path, ignored: Ignored) -> Iterator[str]:
    for parent, folders, files in os.walk(top):
        prefix = "" if parent == str(top) else f"{Path(parent).relative_to(top).as_posix()}/"
        yield from (prefix + name for name in (*folders, *files) if prefix + name not in ignored)
        folders[:] = [name for name in folders if not ignored.all_under(prefix + name)]
