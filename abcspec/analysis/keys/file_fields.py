"""The named values in a data file: the fields of JSON, the cells of a table, the `name: value` lines of a text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from abcspec._util.errors import InputError
from abcspec._util.patterns import lazy_pattern
from abcspec.analysis.keys.json_lines import objects_with_lines
from abcspec.benchmark.select import as_text
from abcspec.spec.files import format_suffix

_NAMED_LINE = lazy_pattern(
    r"^[ \t#/*;%<!>-]{0,12}([A-Za-z][\w -]{0,30}?)\**[ \t]{0,4}[:=]\**[ \t]{0,8}(\S.{0,500})$", re.M
)
_ANNOUNCED = lazy_pattern(r"^\W{0,12}the ((?:\w{1,10} )?answer) is:? (\S.{0,500})$", re.IGNORECASE | re.MULTILINE)
_LONGEST_VALUE = 500
_ENOUGH_TO_JUDGE = 4_000
_LONGEST_LIST = 20


class FieldRow(NamedTuple):
    line: int
    fields: dict[str, str]


def rows_in(path: Path, text: str) -> Iterator[FieldRow]:
    suffix = format_suffix(path)
    if suffix in (".json", ".jsonl", ".ndjson"):
        for record, line in objects_with_lines(text):
            if fields := dict(_fields(record)):
                yield FieldRow(line, fields)
        return
    if suffix in (".csv", ".tsv"):
        from abcspec.benchmark.tables import read_table

        with suppress(InputError):  # An input may be malformed on purpose.
            yield from (FieldRow(line, dict(row)) for line, row in read_table(path, text.encode(), ()))
    for pattern in (_NAMED_LINE, _ANNOUNCED):
        line, counted = 1, 0
        for found in pattern.finditer(text):
            line, counted = line + text.count("\n", counted, found.start(1)), found.start(1)
            yield FieldRow(line, {found[1]: found[2].strip().removesuffix("-->").removesuffix("*/")})
    if "\n" not in text.strip() and len(text) <= _LONGEST_VALUE:  # As `label.txt` or `clip1.label` holds it.
        yield FieldRow(
            1, {suffix[1:] if suffix in (".label", ".ann") else path.name.split(".")[-2 if suffix else 0]: text}
        )


def is_measurements(text: str) -> bool:
    """Whether it is mostly numbers, and so has to be worked out and not read."""
    start = text[:_ENOUGH_TO_JUDGE]
    return len(re.findall(r"\d+(?:\.\d+)?", start)) >= max(8, 2 * len(set(re.findall(r"[^\W\d_]+", start))))


def _fields(record: dict[str, Any], is_inner: bool = False) -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if isinstance(value, dict):
            # A row's `meta` belongs to the row, and `{"label": {"name": "cat"}}` is a label.
            if not is_inner:
                for inner, text in _fields(value, is_inner=True):
                    yield name if inner in ("name", "value", "text") else f"{name}.{inner}", text
        elif isinstance(value, list):
            if 0 < len(value) <= _LONGEST_LIST and not any(isinstance(entry, list | dict) for entry in value):
                yield name, ", ".join(map(as_text, value))
        elif value is not None:
            yield name, as_text(value)
