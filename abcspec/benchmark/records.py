"""Task files to records, each with the place that it came from."""

import os
from collections.abc import Collection, Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from abcspec._util.errors import InputError
from abcspec._util.phrases import quote, series
from abcspec.benchmark.arrow_files import ARROW_FORMATS, is_saved_dataset, read_rows, saved_files
from abcspec.benchmark.select import Record, select
from abcspec.benchmark.strict_json import TASK_DECODER, json_values
from abcspec.spec.document import DATA_LIMITS, Document
from abcspec.spec.files import KIB, MIB, format_suffix, read_bytes, read_text, read_unpacked, refusal, within_memory
from abcspec.spec.tasks import MOST_TASKS

if TYPE_CHECKING:
    from abcspec.importers.task_folders.folder import TaskFolder

TASK_FILE_LIMIT = 256 * MIB
_TABLES = (".csv", ".tsv")
_JSON_LINES = (".jsonl", ".ndjson")
_FORMATS = (".json", *_JSON_LINES, *_TABLES, ".yaml", ".yml", *ARROW_FORMATS)


class Entry(NamedTuple):
    record: Record
    path: Path | None = None
    line: int | None = None
    folder: "TaskFolder | None" = None


def read_entries(path: Path, inside: str | None = None, columns: Collection[str] = ()) -> list[Entry]:
    """`inside` selects the list in a file that wraps it; `columns` are the fields that will be read."""
    with within_memory(path):
        entries = list(islice(_entries(path, inside, columns), MOST_TASKS + 1))
    if len(entries) > MOST_TASKS:
        raise refusal(f"has more than the limit of {MOST_TASKS:,} tasks; split it", path)
    return entries


def _entries(path: Path, inside: str | None, columns: Collection[str]) -> Iterable[Entry]:
    if is_saved_dataset(path):
        return (
            entry._replace(record=entry.record | {"split": entry.record.get("split", split)}) if split else entry
            for file, split in saved_files(path)
            for entry in _entries(file, None, columns)
        )
    suffix = format_suffix(path)
    if suffix not in _FORMATS:
        raise refusal(f"is not a task file: its name must end in {series(_FORMATS, 9, 'or')}", path)
    if _is_lfs_pointer(path):
        raise refusal("is a Git LFS pointer, not the data; fetch that with `git lfs pull`", path)
    if suffix in ARROW_FORMATS:
        return (Entry(row, path) for row in read_rows(path))
    if suffix in (".yaml", ".yml"):
        return _yaml_entries(path, inside, columns)
    if suffix in _TABLES:
        from abcspec.benchmark.tables import read_table

        return (Entry(row, path, line) for line, row in read_table(path, read_unpacked(path, TASK_FILE_LIMIT), columns))
    values = list(islice(json_values(path, read_text(path, TASK_FILE_LIMIT), TASK_DECODER), MOST_TASKS + 1))
    if len(values) == 1 and (suffix == ".json" or inside or isinstance(values[0][1], list)):
        return (Entry(record, path) for record in as_records(values[0][1], inside, path, columns))
    for line, value in values:
        if not isinstance(value, dict):
            raise refusal(f"a task must be a JSON object, not {quote(value, 30)}", path, line)
    return [Entry(value, path, line) for line, value in values]


def as_records(value: Any, inside: str | None, path: Path, columns: Collection[str] = ()) -> list[Record]:
    if inside and (value := select(inside, value)) is None:
        raise refusal(f"has nothing at `{inside}`, which `tasks.records` names", path)
    if isinstance(value, dict):
        if value and all(isinstance(entry, dict) for entry in value.values()) and not value.keys() & columns:
            return [{"id": key} | entry for key, entry in value.items()]
        lists = [key for key, v in value.items() if isinstance(v, list) and v and isinstance(v[0], dict)]
        if lists and not value.keys() & (set(columns) - {"id"}):
            raise refusal(f"wraps its tasks; say where they are, as with `records: {lists[0]}`", path)
        return [value]
    if not isinstance(value, list):
        raise refusal(f"must hold a list of tasks, not {quote(value, 30)}", path)
    for number, record in enumerate(value, 1):
        if not isinstance(record, dict):
            raise refusal(f"task number {number} must be a mapping, not {quote(record, 30)}", path)
    return value


def _is_lfs_pointer(path: Path) -> bool:
    """What a clone made without Git LFS has in place of a large file."""
    is_small = os.path.isfile(path) and os.path.getsize(path) < KIB
    return is_small and read_bytes(path, KIB).startswith(b"version https://git-lfs.")


def _yaml_entries(path: Path, inside: str | None, columns: Collection[str]) -> list[Entry]:
    document = Document(path, DATA_LIMITS)
    if document.complaints:
        raise InputError(*document.complaints)
    listed = isinstance(document.value, list) and not inside
    return [
        Entry(record, path, document.span((index,)).line if listed else None)
        for index, record in enumerate(as_records(document.value or [], inside, path, columns))
    ]
