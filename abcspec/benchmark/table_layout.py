"""Which separator a table has, and which of its rows is the header."""

import csv
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from abcspec.spec.files import format_suffix, lines_of, refusal

_SEPARATORS = ",;\t|"
_ROWS_TO_SAMPLE = 30
_LINES_TO_SAMPLE = 100_000
MOST_COLUMNS = 20_000


class CellRow(NamedTuple):
    """A row of cells, and the lines of the file that it covers."""

    first: int
    last: int
    cells: list[str]


class Layout(NamedTuple):
    separator: str
    header: CellRow


class _Candidate(NamedTuple):
    rank: tuple[int, ...]
    layout: Layout
    above: list[CellRow]


def folded(name: str) -> str:
    return name.strip().casefold()


def filled(cells: list[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def find_layout(path: Path, data: bytes, columns: Collection[str]) -> Layout | None:
    """The header is the row that names most of these columns, or else the first with several. None: no row at all."""
    wanted = set(map(folded, columns))
    separators = sorted(_SEPARATORS, key=lambda mark: mark != "\t" or format_suffix(path) != ".tsv")
    candidates = [found for separator in separators if (found := _best_header(data, separator, wanted))]
    if not candidates:
        if any(islice(lines_of(data), _LINES_TO_SAMPLE, None)):
            raise refusal(f"has no header in its first {_LINES_TO_SAMPLE:,} lines", path)
        return None
    best = max(candidates, key=lambda candidate: candidate.rank)
    separator, header = best.layout
    for rival in candidates:
        if rival is not best and rival.rank == best.rank and rival.rank[0]:
            marks = f"{separator!r} or by {rival.layout.separator!r}"
            raise refusal(f"its columns could be separated by {marks}; quote the header's names", path, header.first)
    for row in best.above:
        if filled(row.cells) >= max(2, filled(header.cells)) and _named(row, wanted) + 1 >= _named(header, wanted):
            cause = f"this row or line {header.first} could be the header; remove what stands above the header"
            raise refusal(cause, path, row.first)
    return best.layout


def _named(row: CellRow, wanted: set[str]) -> int:
    return len(wanted.intersection(map(folded, row.cells)))


def _best_header(data: bytes, separator: str, wanted: set[str]) -> _Candidate | None:
    sample = list(islice(_sample(data, separator), _ROWS_TO_SAMPLE))

    def rank(index: int) -> tuple[int, ...]:
        row, below = sample[index], sample[index + 1 :]
        named, width = _named(row, wanted), len(row.cells)
        fits = width > 1 and 2 * sum(len(other.cells) == width for other in below) >= max(1, len(below))
        return (bool(named) and fits, named, min(filled(row.cells), 2), -row.first, filled(row.cells))

    if not sample:
        return None
    best = max(range(len(sample)), key=rank)
    return _Candidate(rank(best), Layout(separator, sample[best]), sample[:best])


def _sample(data: bytes, separator: str) -> Iterator[CellRow]:
    """Read leniently: faults are named once the separator is known."""
    reader, first = csv.reader(islice(lines_of(data), _LINES_TO_SAMPLE), delimiter=separator, skipinitialspace=True), 1
    try:
        for cells in reader:
            if cells and filled(cells[:MOST_COLUMNS]):
                yield CellRow(first, reader.line_num, cells[:MOST_COLUMNS])
            first = reader.line_num + 1
    except csv.Error:
        yield CellRow(first, first, [""])
