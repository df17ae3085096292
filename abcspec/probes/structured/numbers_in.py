"""The numbers inside a JSON value or a table, and copies in which some are replaced."""

import csv
import io
import json
import math
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

Path = tuple[str | int, ...]


class Numbers(NamedTuple):
    value: Any
    write: Callable[[Any], Any]
    """From a changed value back to a submission."""

    @property
    def found(self) -> dict[Path, int | float]:
        return dict(_walk(self.value, ()))

    def replaced(self, paths: Collection[Path], filler: float) -> Any:
        return self.write(_replaced(self.value, (), set(paths), filler))


def numbers_in(submission: Any) -> Numbers:
    if not isinstance(submission, str):
        return Numbers(submission, lambda value: value)
    value = _json(submission)
    return _table(submission) if value is None else Numbers(value, json.dumps)


def column_of(path: Path) -> Path:
    """The path without its row: the first list index in it."""
    row = next((index for index, step in enumerate(path) if isinstance(step, int)), len(path))
    return path[:row] + path[row + 1 :]


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _table(text: str) -> Numbers:
    lines = text.strip().splitlines() or [""]
    delimiter = next((mark for mark in ",\t;" if mark in lines[0]), " ")
    rows = [line.split() for line in lines] if delimiter == " " else list(csv.reader(lines, delimiter=delimiter))
    # Under a header, the first of several columns holds ids, and the others are measurements.
    has_header = not any(_is_number(_json(cell)) for cell in rows[0])

    def read(column: int, cell: str) -> Any:
        number = _json(cell)
        if not _is_number(number) or (has_header and column == 0 and len(rows[0]) > 1):
            return cell
        return float(number) if has_header else number

    values = [[read(column, cell) for column, cell in enumerate(row)] for row in rows]

    def write(changed: list[list[Any]]) -> str:
        csv.writer(out := io.StringIO(), delimiter=delimiter, lineterminator="\n").writerows(
            [cell if new == old else new for cell, old, new in zip(*row, strict=True)]
            for row in zip(rows, values, changed, strict=True)
        )
        return out.getvalue()

    return Numbers(values, write)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < math.inf


def _children(value: Any) -> Iterator[tuple[str | int, Any]]:
    yield from value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()


def _walk(value: Any, path: Path) -> Iterator[tuple[Path, int | float]]:
    if _is_number(value):
        yield path, value
    for step, child in _children(value):
        yield from _walk(child, (*path, step))


def _replaced(value: Any, path: Path, paths: set[Path], filler: float) -> Any:
    if not isinstance(value, dict | list):
        return filler if path in paths else value
    children = {step: _replaced(child, (*path, step), paths, filler) for step, child in _children(value)}
    return children if isinstance(value, dict) else list(children.values())
