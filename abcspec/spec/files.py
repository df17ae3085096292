"""Finding a user's files, and reading them within limits."""

import codecs
import glob
import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from io import BytesIO, TextIOWrapper
from pathlib import Path

from abcspec._util.errors import Complaint, InputError

KIB = 1024
MIB = 1024 * KIB
LONGEST_LINE = 256 * MIB
MOST_UNPACKED_VALUES = 20_000_000
"""A few compressed bytes can stand for millions of empty values, and each takes a hundred bytes once it is read."""
_NOT_UTF8 = "is not UTF-8 text; save it as UTF-8"
_VALUE_MARKS = b",;|\t\r\n[{"
_OTHER_BYTES = bytes(set(range(256)) - set(_VALUE_MARKS))
# Folders that hold other people's code, never a benchmark's own files.
_FOREIGN_FOLDERS = {"node_modules", "__pycache__", "site-packages"}


def shown(path: Path | str) -> str:
    """The path as a user would type it from here."""
    absolute, here = os.path.abspath(path), os.getcwd()
    return "." if absolute == here else absolute.removeprefix(os.path.join(here, ""))


def is_foreign(folder: Path, listing: Collection[str] | None = None) -> bool:
    """`listing`: the names in it, where the caller has them."""
    if folder.name.startswith(".") or folder.name in _FOREIGN_FOLDERS:
        return True
    signs = ("pyvenv.cfg", "conda-meta")
    return any(os.path.exists(folder / sign) if listing is None else sign in listing for sign in signs)


def files_under(root: Path) -> Iterator[Path]:
    """The files under a folder, in order, without those in foreign folders."""
    for parent, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not is_foreign(Path(parent, name)))
        yield from (Path(parent, name) for name in sorted(names))


def format_suffix(path: Path) -> str:
    """In lower case, and before any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def matching_files(folder: Path, pattern: str) -> list[Path]:
    """The file of that name or, if there is none, the files that match it as a glob."""
    if os.path.isfile(folder / pattern):
        return [folder / pattern]
    if "\0" in pattern:
        return []
    found = (folder / name for name in sorted(glob.glob(pattern, root_dir=folder, recursive=True)))
    return [path for path in found if os.path.isfile(path)]


def matching_folders(folder: Path, pattern: str) -> list[Path]:
    """The folder of that name or, for a glob that matches no file, the folders that match."""
    if "\0" in pattern or not pattern:
        return []
    if os.path.isdir(folder / pattern):
        return [folder / pattern]
    found = [folder / name for name in sorted(glob.glob(pattern, root_dir=folder, recursive=True))]
    folders = [path for path in found if os.path.isdir(path)]
    holds_tasks = any(os.path.exists(path / name) for path in folders for name in ("task.toml", "task.yaml"))
    return folders if holds_tasks or len(folders) == len(found) else []


def read_text(path: Path, limit: int) -> str:
    """UTF-8 text, gunzipped if the name ends in .gz."""
    with within_memory(path):
        return decode(read_unpacked(path, limit), path)


def read_unpacked(path: Path, limit: int) -> bytes:
    return read_bytes(path, limit, gunzip=path.suffix.lower() == ".gz")


def read_bytes(path: Path | str, limit: int, gunzip: bool = False) -> bytes:
    try:
        with within_memory(path):
            if gunzip:
                return _read_gzip(path, limit)
            with open(path, "rb") as stream:
                if os.fstat(stream.fileno()).st_size > limit:
                    raise PastLimit(f"is larger than the limit of {size_text(limit)}")
                return read_within(lambda: stream.read(MIB), limit, is_compressed=False)
    except OSError as error:
        raise refusal(f"cannot be read: {error.strerror or error}", path) from None
    except PastLimit as error:
        raise refusal(str(error), path) from None


class PastLimit(Exception):
    pass


def read_within(next_chunk: Callable[[], bytes], limit: int, is_compressed: bool) -> bytes:
    """Raises `PastLimit` as soon as one is passed, so that the rest is never unpacked."""
    data, line, values = BytesIO(), 0, 0
    while chunk := next_chunk():
        data.write(chunk)
        end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))
        line = line + len(chunk) if end < 0 else len(chunk) - end - 1
        values += len(chunk.translate(None, _OTHER_BYTES)) if is_compressed else 0
        if data.tell() > limit:
            raise PastLimit(f"is larger than the limit of {size_text(limit)}{', once unpacked' * is_compressed}")
        if line > LONGEST_LINE:
            raise PastLimit(f"has a line longer than the limit of {size_text(LONGEST_LINE)}")
        if values > MOST_UNPACKED_VALUES:
            cause = f"unpacks to more than the limit of {MOST_UNPACKED_VALUES:,} separators and brackets"
            raise PastLimit(f"{cause}; if you trust it, unpack it first")
    return data.getvalue()


def size_text(size: int) -> str:
    return f"{size // MIB:,} MiB" if size >= MIB else f"{size // KIB} KiB"


@contextmanager
def within_memory(path: Path | str) -> Iterator[None]:
    """For a file within the limits, on a machine or under a cap that has less room than they assume."""
    try:
        yield
    except MemoryError as error:
        error.__traceback__ = None  # Its frames hold what filled the memory.
        raise refusal("is too large for the memory that abcspec may use; split it", path) from None


def decode(data: bytes, path: Path | str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise refusal(_NOT_UTF8, path, data.count(b"\n", 0, error.start) + 1) from None


def check_utf8(data: bytes, path: Path | str) -> None:
    """For a file that is decoded line by line: as one text, it could take four times its size."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    for start in range(0, len(data), MIB):
        try:
            decoder.decode(data[start : start + MIB], final=start + MIB >= len(data))
        except UnicodeDecodeError as error:
            raise refusal(_NOT_UTF8, path, data.count(b"\n", 0, start + error.start) + 1) from None


def lines_of(data: bytes) -> Iterator[str]:
    """Each with its own ending."""
    return TextIOWrapper(BytesIO(data), encoding="utf-8-sig", newline="")


def refusal(message: str, path: Path | str, line: int | None = None) -> InputError:
    return InputError(Complaint(message, shown(path), line))


def stray_text(line: str) -> str | None:
    """What a merge, or a copy from a web page or a chat, left on a line that does not parse."""
    if line.lstrip().startswith("```"):
        return "remove the Markdown fence"
    if line.startswith(("<<<<<<< ", ">>>>>>> ")):
        return "resolve the merge conflict"
    if re.search(r"(^[\s-]*\w*|:|= ?| (?=\xa0=))\xa0", line):
        return "replace the no-break space with a plain one"
    return None


def _read_gzip(path: Path | str, limit: int) -> bytes:
    import gzip
    import zlib

    try:
        with gzip.open(path) as stream:
            return read_within(lambda: stream.read(MIB), limit, is_compressed=True)
    except (EOFError, zlib.error) as error:
        raise OSError(f"damaged gzip data ({error})") from None
