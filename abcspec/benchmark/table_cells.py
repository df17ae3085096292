"""A table's rows as cells, where its quotes and spaces can be read in only one way."""

import csv
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from abcspec._util.phrases import quote
from abcspec.benchmark.table_layout import MOST_COLUMNS, CellRow, Layout, filled
from abcspec.spec.files import MIB, lines_of, refusal

LONGEST_CELL = 32 * MIB
# Some programs quote such cells as in CSV, and others write every character as it is.
_WITHOUT_A_STANDARD = "\t|"
_KEEP_QUOTES = 'to keep a quote, double it and put the cell in quotes, as in """Yes"""'


def table_lines(path: Path, data: bytes, layout: Layout, keeps_spaces: bool) -> Iterator[CellRow]:
    """The header, and every row after it that is not empty. Without `keeps_spaces`, a cell's leading ones go."""
    table = _CellReader(path, data, layout)
    has_quoting = layout.separator not in _WITHOUT_A_STANDARD or b'"' not in data or table.has_quoting()
    return table.rows(has_quoting, skips_spaces=not keeps_spaces or table.has_spaced_separator(has_quoting))


class _BadQuotes(Exception):
    def __init__(self, line: int, cause: str) -> None:
        self.line, self.cause = line, cause


class _CellReader:
    def __init__(self, path: Path, data: bytes, layout: Layout) -> None:
        self._path, self._data, self._separator, self._header = path, data, layout.separator, layout.header
        self._width = len(layout.header.cells)
        if self._width >= MOST_COLUMNS:
            raise refusal(f"reaches the limit of {MOST_COLUMNS:,} columns", path, layout.header.first)

    def rows(self, has_quoting: bool, skips_spaces: bool) -> Iterator[CellRow]:
        try:
            yield from self._read(has_quoting, skips_spaces)
        except _BadQuotes as fault:
            raise refusal(fault.cause, self._path, fault.line) from None

    def _read(self, has_quoting: bool, skips_spaces: bool = False, is_strict: bool = True) -> Iterator[CellRow]:
        first = start = self._header.first
        reader = csv.reader(
            islice(lines_of(self._data), start - 1, None),
            delimiter=self._separator,
            quoting=csv.QUOTE_MINIMAL if has_quoting else csv.QUOTE_NONE,
            skipinitialspace=skips_spaces,
            strict=is_strict,
        )
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield CellRow(first, start + reader.line_num - 1, cells)
                first = start + reader.line_num
        except csv.Error as error:
            if "field limit" in str(error):
                cause = f"has a cell longer than the limit of {LONGEST_CELL:,} characters"
                raise refusal(cause, self._path, first) from None
            fault = "is never closed" if "end of data" in str(error) else "is closed before its cell ends"
            raise _BadQuotes(first, f"a quote in this row {fault}; check the quotes: {_KEEP_QUOTES}") from None

    def has_spaced_separator(self, has_quoting: bool) -> bool:
        """Whether the file is typed as `a, b, c`, so that the space is a part of the separator."""
        plain = self._read(has_quoting, is_strict=False)
        names = [cell for cell in next(plain, self._header).cells[1:] if cell.strip()]
        if self._separator == "\t" or not names or not all(name.startswith(" ") for name in names):
            return False
        if not any(cell.startswith(" ") for row in plain for cell in row.cells):
            return True  # Only the header is typed so, and either reading gives the same cells.
        lines = enumerate(lines_of(self._data), 1)
        for row in self.rows(has_quoting, skips_spaces=True):
            text = "".join(next(line for number, line in lines if number == n) for n in range(row.first, row.last + 1))
            if row.first > self._header.first and not _is_evenly_spaced(text, row.cells):
                cause = (
                    f"the header has a space after each `{self._separator}`, and this row is spaced otherwise, so its "
                    "spaces may or may not be text; remove those that are not, in the header too"
                )
                raise refusal(cause, self._path, row.first)
        return True

    def has_quoting(self) -> bool:
        """Whether quotes around a cell are the table's, as in CSV, and not a part of the text."""
        opened = (row for row in self._read(has_quoting=False) if any(cell.startswith('"') for cell in row.cells))
        if not (first := next(opened, None)) or first.first == self._header.first:
            return True
        is_proved = any(_is_escaped(cell) for row in self._read(has_quoting=False) for cell in row.cells)
        fits_unquoted = all(self._fits(row.cells) for row in self._read(has_quoting=False))
        try:
            for row in self._read(has_quoting=True):
                if row.last > row.first and (fits_unquoted or self._may_be_several(row)):
                    cause = (
                        f"a quote here is closed on line {row.last}, so these lines are one row or several; "
                        f"{_KEEP_QUOTES}; if they are one, put the header's names in quotes"
                    )
                    raise refusal(cause, self._path, row.first)
        except _BadQuotes:
            # No program that quotes wrote this, unless other cells show that one did.
            return is_proved or not fits_unquoted
        if fits_unquoted and not is_proved:
            cell = next(cell for cell in first.cells if cell.startswith('"'))
            cause = (
                f"the quotes of {quote(cell, 40)} may or may not be a part of the text; "
                f"{_KEEP_QUOTES}; if they are not, put the header's names in quotes too"
            )
            raise refusal(cause, self._path, first.first)
        return True

    def _fits(self, cells: list[str]) -> bool:
        return len(cells) >= self._width and not filled(cells[self._width :])

    def _may_be_several(self, row: CellRow) -> bool:
        """Whether a cell of several lines holds what looks like the end of one row and the start of another."""
        if not any(self._separator in cell for cell in row.cells):
            return False
        lines = [line.split(self._separator) for line in self._separator.join(row.cells).splitlines() if line.strip()]
        return all(1 < len(cells) <= self._width and cells[0].strip() for cells in lines)


def _is_escaped(cell: str) -> bool:
    """Whether it is in quotes, with each quote inside doubled."""
    inside = cell[1:-1]
    return cell[:1] == cell[-1:] == '"' and '""' in inside and '"' not in inside.replace('""', "")


def _is_evenly_spaced(text: str, cells: list[str]) -> bool:
    """Whether one space stands before each of these cells but the first. Quoted and empty ones leave no doubt."""
    position = 0
    for index, cell in enumerate(cells):
        start = position
        while text.startswith(" ", position):
            position += 1
        is_quoted = text.startswith('"', position)
        if cell and not is_quoted and position - start != min(index, 1):
            return False
        position += len(cell) + 1 + (cell.count('"') + 2 if is_quoted else 0)
    return True
