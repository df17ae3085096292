"""The folder in which a grader runs, with fresh copies of `run.files`."""

import glob
import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from abcspec.spec.files import is_foreign

Listing = dict[str, tuple[int, int] | None]


def listing(folder: Path, foreign: bool = True) -> Listing:
    """The size and time of each file under a folder; None for each folder."""
    found: Listing = {}
    for parent, folders, files in os.walk(folder):
        if not foreign:
            folders[:] = [name for name in folders if not is_foreign(Path(parent, name))]
        found |= dict.fromkeys(os.path.join(parent, name) for name in folders)
        for name in files:
            try:
                status = os.lstat(path := os.path.join(parent, name))
            except OSError:
                continue
            found[path] = (status.st_size, status.st_mtime_ns)
    return found


def named_files(folder: Path, patterns: Sequence[str]) -> list[str]:
    """What `run.files` names, relative to the folder."""
    names = (
        [pattern] if os.path.exists(folder / pattern) else sorted(glob.glob(pattern, root_dir=folder, recursive=True))
        for pattern in patterns
    )
    return list(dict.fromkeys(os.path.normpath(name) for found in names for name in found))


class Scratch:
    def __init__(self, source: Path, patterns: Sequence[str], inside: Path | None = None) -> None:
        names = named_files(source, patterns)
        self._temporary = tempfile.TemporaryDirectory(prefix="abcspec-", dir=inside, ignore_cleanup_errors=True)
        self.top = Path(self._temporary.name).resolve()
        # Deep enough for `../data` to stay inside, and to keep its place relative to the spec.
        climbs = max((Path(name).parts.count("..") for name in names), default=0)
        self.folder = self.top.joinpath("work", *(source.resolve().parts[-climbs:] if climbs else ()))
        self.folder.mkdir(parents=True)
        for name in names:
            _copy(source / name, Path(os.path.normpath(self.folder / name)))
        self.remember()

    def remember(self) -> None:
        self._clean = listing(self.top)

    def is_untouched(self) -> bool:
        return listing(self.top) == self._clean

    def restore(self) -> bool:
        """Removes what was added since `remember`. False if more than that has changed."""
        now = listing(self.top)
        if any(path not in now or now[path] != stamp for path, stamp in self._clean.items()):
            return False
        try:
            for path in sorted(now.keys() - self._clean.keys(), reverse=True):
                (os.rmdir if now[path] is None and not os.path.islink(path) else os.unlink)(path)
        except OSError:
            return False
        return True

    def remove(self) -> None:
        self._temporary.cleanup()


def _copy(source: Path, target: Path) -> None:
    # Links are followed, so that writing to a copy never reaches the original.
    if source.is_dir():
        shutil.copytree(source, target, ignore=_not_copied, ignore_dangling_symlinks=True, dirs_exist_ok=True)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, target)


def _not_copied(parent: str, names: list[str]) -> list[str]:
    return [name for name in names if name == "__pycache__" or os.path.exists(os.path.join(parent, name, "pyvenv.cfg"))]
