"""Archives that a build makes: what goes into them, and what comes out again."""

import posixpath
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from abcspec.analysis.container.image import File, Hop, Rights, rebased
from abcspec.analysis.container.state import ContainerState
from abcspec.analysis.shell.syntax import UNKNOWN
from abcspec.analysis.shell.trace import ShellCall
from abcspec.analysis.shell.words import arguments

_SUFFIXES = {"gzip": ".gz", "bzip2": ".bz2", "xz": ".xz"}
_EXPANDERS = {"gunzip": "gzip", "bunzip2": "bzip2", "unxz": "xz"}
_MOST_PACKED = 2000


def contents(archive: File) -> list[File]:
    """The files in it, and in the archives in it. Each one's trail goes on to where the archive lies."""
    found = [archive]
    for outer in found:
        if len(found) < _MOST_PACKED:
            found += [file._replace(trail=file.trail + outer.trail) for _, file in outer.packed]
    return found[1:]


def _gathered(
    session: ContainerState, folder: str, names: list[str], is_deep: bool = True
) -> Iterator[tuple[str, str]]:
    """Each file's name in the archive, and its path."""
    for name in names:
        for top in session.matching(posixpath.normpath(posixpath.join(folder, name))):
            stored = top if name.startswith("/") else posixpath.relpath(top, folder)
            is_hidden = posixpath.basename(top).startswith(".") and posixpath.basename(name).startswith("*")
            for path in session.image.under(top):
                if (is_deep or path == top) and not is_hidden:
                    yield posixpath.normpath(rebased(path, top, stored)).lstrip("/"), path


def _pack(
    session: ContainerState, call: ShellCall, target: str, paths: dict[str, str], left_out: list[str], moves: bool
) -> None:
    image = session.image
    kept = {
        name: path
        for name, path in paths.items()
        if path != target and not any(fnmatchcase(path, f"*{pattern.strip('./')}*") for pattern in left_out)
    }
    packed = tuple((name, image.files[path]) for name, path in kept.items())
    for path in kept.values() if moves else ():
        image.remove(path)
    if packed or target in image.files:
        trail = (Hop("packed into", target, call.spot),)
        image.put(target, File(None, UNKNOWN, trail, Rights(session.user, session.user, 0o644), packed=packed))


def _unpack(session: ContainerState, call: ShellCall, source: str, folder: str) -> None:
    archive = session.image.files.get(source)
    for name, file in archive.packed if archive else ():
        path = posixpath.normpath(posixpath.join(folder, name))
        session.image.put(path, file.moved("unpacked to", path, call.spot))


def _tar(session: ContainerState, call: ShellCall) -> None:
    words = call.words[1:]
    if words and re.fullmatch("[A-Za-z]+", words[0]):  # As in `tar cfz NAME`, whose values follow in turn.
        letters = words.pop(0)
        words = [w for c in letters for w in (f"-{c}", *([words.pop(0)] if c in "fC" and words else []))] + words
    given = arguments(words, ("-f", "--file", "-C", "--directory", "--exclude"))
    names, folders = given.values("-f", "--file"), given.values("-C", "--directory")
    if len(names) != 1 or names == ["-"] or len(folders) > 1:
        return
    target, folder = call.shell.path(names[0]), call.shell.path("".join(folders) or ".")
    if given.has("-c", "--create", "-r", "--append", "--delete"):
        is_known = not given.has("--delete", "-X", "--exclude-from", "-I", "--use-compress-program", "--no-recursion")
        paths = dict(_gathered(session, folder, given.operands)) if is_known else {}
        _pack(session, call, target, paths, given.values("--exclude"), given.has("--remove-files"))
    elif given.has("-x", "--extract") and not (given.operands or given.has("--strip-components", "--exclude", "-O")):
        _unpack(session, call, target, folder)


def _zip(session: ContainerState, call: ShellCall) -> None:
    cut = next((index for index, word in enumerate(call.words) if word in ("-x", "--exclude")), len(call.words))
    given = arguments(call.words[1:cut], ("-P", "--password"))
    name, *names = given.operands or ["-"]
    if name != "-":
        target = call.shell.path(name if "." in posixpath.basename(name) else f"{name}.zip")
        paths = dict(_gathered(session, call.shell.cwd, names, given.has("-r", "--recurse-paths")))
        _pack(session, call, target, paths, call.words[cut + 1 :], given.has("-m", "--move"))
        if given.has("-P", "--password", "-e", "--encrypt", "-d", "--delete", "-i", "--include"):
            _pack(session, call, target, {}, [], moves=False)


def _compress(session: ContainerState, call: ShellCall) -> None:
    given, image = arguments(call.words[1:], ("-S", "-T")), session.image
    suffix, keeps = _SUFFIXES[_EXPANDERS.get(call.program, call.program)], given.has("-k", "--keep")
    if given.has("-c", "--stdout", "-t", "--test", "-l", "--list", "-S"):
        return
    for name, path in list(_gathered(session, call.shell.cwd, given.operands, given.has("-r"))):
        if not (file := image.files.get(path)):
            continue
        if call.program in _SUFFIXES and not given.has("-d", "--decompress"):
            _pack(session, call, path + suffix, {posixpath.basename(name): path}, [], moves=not keeps)
            if packed := image.files.get(path + suffix):
                image.put(path + suffix, packed._replace(rights=file.rights))
        elif len(file.packed) == 1 and path.endswith(file.packed[0][0] + suffix):
            _unpack(session, call, path, posixpath.dirname(path))
            if not keeps:
                image.remove(path)


COMMANDS: dict[str, Callable[[ContainerState, ShellCall], None]] = {
    "tar": _tar,
    "zip": _zip,
    **dict.fromkeys((*_SUFFIXES, *_EXPANDERS), _compress),
}
