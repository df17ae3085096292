"""Parquet files, and the folders that the `datasets` library saves, as plain records."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from abcspec.benchmark.select import Record
from abcspec.benchmark.strict_json import read_json
from abcspec.spec.files import MIB, read_text, refusal, size_text
from abcspec.spec.tasks import MOST_TASKS

ARROW_FORMATS = (".parquet", ".arrow")
SPLITS_FILE, _STATE_FILE = "dataset_dict.json", "state.json"
_UNPACKED_LIMIT = 1024 * MIB
_ROWS_AT_ONCE = 256


def is_saved_dataset(folder: Path) -> bool:
    is_one = all(os.path.isfile(folder / name) for name in (_STATE_FILE, "dataset_info.json"))
    return is_one or os.path.isfile(folder / SPLITS_FILE)


def saved_files(folder: Path) -> Iterator[tuple[Path, str | None]]:
    """The Arrow files of a saved `Dataset` or `DatasetDict`, each with its split. Caches beside them are left out."""
    has_splits = os.path.isfile(folder / SPLITS_FILE)
    for split in _listed(folder / SPLITS_FILE, "splits") if has_splits else [""]:
        yield from (
            (folder / split / name, split or None) for name in _listed(folder / split / _STATE_FILE, "_data_files")
        )


def _listed(path: Path, key: str) -> list[str]:
    data = read_json(path, read_text(path, 16 * MIB))
    entries = data.get(key) if isinstance(data, dict) else None
    names = [e.get("filename") if isinstance(e, dict) else e for e in entries] if isinstance(entries, list) else [None]
    if not all(isinstance(name, str) and name not in ("", "..") and not {"/", "\0"} & set(name) for name in names):
        raise refusal(f"has no list of names under `{key}`, as `save_to_disk` writes it", path)
    return list(map(str, names))


def read_rows(path: Path) -> Iterator[Record]:
    try:
        import pyarrow
    except ModuleNotFoundError:
        advice = "install abcspec with its `parquet` extra, or run `pip install pyarrow` beside it"
        raise refusal(f"needs the package pyarrow to be read; {advice}", path) from None
    size = 0
    with _refusing_damage(path, pyarrow.ArrowException), path.open("rb") as stream:
        for batch in (
            _parquet_batches(path, stream) if path.suffix.lower() == ".parquet" else pyarrow.ipc.open_stream(stream)
        ):
            _check_size(path, size := size + batch.nbytes)
            kinds = {column.name: column.type for column in batch.schema}
            for row in batch.to_pylist():
                yield {name: _plain(value, kinds[name]) for name, value in row.items()}


def _parquet_batches(path: Path, stream: Any) -> Iterable[Any]:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(stream, arrow_extensions_enabled=True)
    if file.metadata.num_rows > MOST_TASKS:
        raise refusal(f"has more than the limit of {MOST_TASKS:,} tasks; split it", path)
    _check_size(path, sum(file.metadata.row_group(n).total_byte_size for n in range(file.num_row_groups)))
    batches: Iterable[Any] = file.iter_batches(_ROWS_AT_ONCE, use_threads=False)
    return batches


def _check_size(path: Path, size: int) -> None:
    if size > _UNPACKED_LIMIT:
        raise refusal(f"is larger than the limit of {size_text(_UNPACKED_LIMIT)}, once unpacked; split it", path)


@contextmanager
def _refusing_damage(path: Path, library_error: type[Exception]) -> Iterator[None]:
    try:
        yield
    except (library_error, OSError, ValueError, OverflowError) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise refusal(f"cannot be read as {path.suffix[1:].capitalize()}: {cause}", path) from None


def _plain(value: Any, kind: Any) -> Any:
    """As JSON data. Of bytes that are no text, such as an image, only the length is kept."""
    if isinstance(value, str):
        return json.loads(value) if getattr(kind, "extension_name", None) == "arrow.json" else value
    if value is None or isinstance(value, int | float):
        return value
    kind = getattr(kind, "storage_type", kind)
    if isinstance(value, dict):
        return {name: _plain(entry, kind.field(name).type) for name, entry in value.items()}
    if isinstance(value, list) and hasattr(kind, "key_type"):
        return {str(name): _plain(entry, kind.item_type) for name, entry in value}
    if isinstance(value, list):
        return [_plain(entry, kind.value_type) for entry in value]
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return f"<{len(value)} bytes>"
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
