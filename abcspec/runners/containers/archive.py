"""Files on their way into or out of a container, as a tar stream."""

import io
import posixpath
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO

from abcspec.runners.containers.engine import explained
from abcspec.spec.files import MIB

_IN_MEMORY = 16 * MIB
_PACKING = "packing files for the container"


def spooled(chunks: Iterable[bytes] = ()) -> IO[bytes]:
    file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
    for chunk in chunks:
        file.write(chunk)
    file.seek(0)
    return file


class Archive:
    """To be unpacked at `/`. What it holds belongs to root, unless it keeps its owner."""

    def __init__(self) -> None:
        self._file = spooled()
        self._tar = tarfile.open(fileobj=self._file, mode="w")  # noqa: SIM115

    def __bool__(self) -> bool:
        return bool(self._tar.getmembers())

    def add_open_folder(self, target: str) -> None:
        """One that everyone can write to."""
        entry = _entry(target, 0o777)
        entry.type = tarfile.DIRTYPE
        self._tar.addfile(entry)

    def add_text(self, target: str, text: str, mode: int = 0o644) -> None:
        entry, data = _entry(target, mode), text.encode(errors="replace")
        entry.size = len(data)
        self._tar.addfile(entry, io.BytesIO(data))

    def add_path(
        self,
        source: Path,
        target: str,
        rights: int = 0,
        is_merged: bool = False,
        keeps_owner: bool = False,
        is_left_out: Callable[[str], bool] | None = None,
    ) -> None:
        """A link inside a folder stays a link. `rights` are added to each mode.

        A merged folder gives only its contents, so that one which is there already keeps its owner.
        """

        def adjusted(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
            if is_left_out and is_left_out(posixpath.relpath(f"/{entry.name}", target)):
                return None
            if not keeps_owner:
                entry.uid = entry.gid = 0
            entry.uname = entry.gname = ""
            entry.mode |= rights | (0o111 if rights and entry.isdir() else 0)
            return entry

        with explained(_PACKING):
            source = source.resolve()
            for name in sorted(path.name for path in source.iterdir()) if is_merged and source.is_dir() else [""]:
                self._tar.add(source / name, posixpath.normpath(posixpath.join(target, name)), filter=adjusted)

    def add_entry(self, entry: tarfile.TarInfo, target: str, content: IO[bytes] | None) -> None:
        entry.name = target.lstrip("/")
        with explained(_PACKING):
            self._tar.addfile(entry, content)

    def add_packed(self, packed: IO[bytes], folder: str) -> None:
        """What another container gave, under `folder`."""
        with explained(_PACKING), packed, tarfile.open(fileobj=packed) as source:
            for entry in source:
                content = source.extractfile(entry) if entry.isfile() else None
                entry.name, entry.pax_headers = posixpath.join(folder, entry.name).lstrip("/"), {}
                if entry.islnk():
                    entry.linkname = posixpath.join(folder, entry.linkname).lstrip("/")
                self._tar.addfile(entry, content)

    def finished(self) -> IO[bytes]:
        self._tar.close()
        self._file.seek(0)
        return self._file


def _entry(target: str, mode: int) -> tarfile.TarInfo:
    entry = tarfile.TarInfo(target.lstrip("/"))
    entry.mode, entry.mtime = mode, int(time.time())
    return entry
