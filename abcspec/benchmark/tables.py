"""CSV as people save it: any usual separator, empty rows, a title above the header. Cells stay as written."""

import csv
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from abcspec._util.phrases import series, shorten
from abcspec.benchmark.table_cells import LONGEST_CELL, table_lines
from abcspec.benchmark.table_layout import find_layout, folded
from abcspec.spec.files import check_utf8, refusal, stray_text

_TOTALS = {"total", "totals", "grand total"}


class TableRow(dict[str, Any]):
    """Its keys are the header's own names. Looking one up in another letter case finds it too."""

    __slots__ = ("names",)
    names: dict[str, str]
    """The header's names, by their folded form."""

    def __missing__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return self[self.names[folded(name)]]

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or super().__contains__(self.names.get(folded(str(name))))

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401


def read_table(
    path: Path, data: bytes, wanted: Collection[str], keeps_spaces: bool = True
) -> Iterator[tuple[int, TableRow]]:
    """Each row with its line. `wanted` are the columns that will be read, in any letter case."""
    check_utf8(data, path)
    csv.field_size_limit(LONGEST_CELL)
    if not (layout := find_layout(path, data, wanted)):
        return
    rows = table_lines(path, data, layout, keeps_spaces)
    line, _, cells = next(rows, layout.header)
    header = [cell.strip() for cell in cells]
    names = _by_folded_name(path, line, header, wanted)
    asked = set(map(folded, wanted))
    read = [name for name in header if name in wanted or (folded(name) in asked and folded(name) in names)]
    for line, _, cells in rows:
        if len(cells) > len(header) and any(map(str.strip, cells[len(header) :])):
            message = f"has {len(cells)} cells under a header of {len(header)}"
            mark = "a tab" if layout.separator == "\t" else f"`{layout.separator}`"
            raise refusal(f"{message}; quote text that contains {mark}", path, line)
        if cells[0].strip("\ufeff ") == header[0] and [cell.strip() for cell in cells[1:]] == header[1:]:
            continue  # The header again, where two files were joined.
        if len(cells) == 1 < len(header):
            advice = stray_text(cells[0]) or "remove notes from the table"
            raise refusal(f"has one cell under a header of {len(header)}; {advice}", path, line)
        row = dict(zip(header, cells, strict=False))
        row.pop("", None)
        has_text = [bool(row.get(name, "").strip()) for name in read]
        if len(read) > 1 and not any(has_text):
            raise refusal(f"has nothing under {series(read, last='or')}; remove rows that are not tasks", path, line)
        if not all(has_text) and cells[0].strip(" :").casefold() in _TOTALS:
            raise refusal("looks like a row of totals; remove rows that are not tasks", path, line)
        record = TableRow(row)
        record.names = names
        yield line, record


def _by_folded_name(path: Path, line: int, header: list[str], wanted: Collection[str]) -> dict[str, str]:
    """Names that differ only in case are left out: each can be asked for only as it is written."""
    if repeated := [name for name, times in Counter(header).items() if name and times > 1]:
        raise refusal(f"two columns are named `{shorten(repeated[0], 60)}`", path, line)
    times = Counter(map(folded, header))
    for name in sorted(wanted):
        if name not in header and times[folded(name)] > 1:
            alike = series([f"`{other}`" for other in header if folded(other) == folded(name)], last="or")
            raise refusal(f"`{name}` could be the column {alike}; rename one", path, line)
    return {folded(name): name for name in header if name and times[folded(name)] == 1}
