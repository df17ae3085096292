"""Values and the files that they speak of, packed for a machine that shares no disk with this one.

The files are unpacked under one folder, each at its full path, and every `Path` in the value is moved there too.
"""

import io
import os
import pickle
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from abcspec._util.errors import InputError
from abcspec.spec.files import MIB, shown

_LIMIT = 512 * MIB


class Packed(NamedTuple):
    value: bytes
    files: dict[str, tuple[int, bytes]]
    """Mode and compressed content."""
    links: dict[str, str]
    folders: list[str]


class _Packer(pickle.Pickler):
    def persistent_id(self, value: Any) -> str | None:
        return os.path.abspath(value) if isinstance(value, Path) else None


class _Unpacker(pickle.Unpickler):
    def __init__(self, data: bytes, top: Path) -> None:
        super().__init__(io.BytesIO(data))
        self._top = top

    def persistent_load(self, path: str) -> Path:
        return _moved(path, self._top)


def pack(value: Any, files: Iterable[Path] = (), task_folders: Iterable[Path] = ()) -> Packed:
    """Links among `files` are followed. Those in task folders stay links, since they may point anywhere."""
    _Packer(stream := io.BytesIO()).dump(value)
    tops = list(task_folders)
    inside = [Path(parent, name) for top in tops for parent, folders, names in os.walk(top) for name in folders + names]
    links = {os.path.abspath(path): os.readlink(path) for path in inside if path.is_symlink()}
    paths = {os.path.abspath(path) for path in [*files, *tops, *inside]} - links.keys()
    sizes = {path: os.path.getsize(path) for path in paths if os.path.isfile(path)}
    if sum(sizes.values()) > _LIMIT:
        largest = shown(Path(max(sizes, key=sizes.__getitem__)))
        raise InputError(f"--scheduler: over {_LIMIT // MIB} MiB would be sent at once; the largest file is {largest}")
    try:
        contents = {path: (os.stat(path).st_mode, zlib.compress(Path(path).read_bytes(), 1)) for path in sizes}
    except OSError as error:
        raise InputError(f"--scheduler: {error.filename} cannot be sent: {error.strerror}") from None
    return Packed(stream.getvalue(), contents, links, sorted(filter(os.path.isdir, paths)))


def unpack(packed: Packed, top: Path) -> Any:
    for folder in [*packed.folders, *map(os.path.dirname, [*packed.files, *packed.links])]:
        _moved(folder, top).mkdir(parents=True, exist_ok=True)
    for path, (mode, content) in packed.files.items():
        _moved(path, top).write_bytes(zlib.decompress(content))
        _moved(path, top).chmod(mode)
    for path, target in packed.links.items():
        _moved(path, top).symlink_to(target)
    return _Unpacker(packed.value, top).load()


def _moved(path: str, top: Path) -> Path:
    return top / path.lstrip("/")
