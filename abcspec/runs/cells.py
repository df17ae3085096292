"""Names, numbers and yes or no, as spreadsheets and JSON write them."""

import math
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

import numpy as np

from abcspec._util.phrases import quote
from abcspec.runs.model import Faults
from abcspec.stats.arrays import Floats

# Squares and sums of anything smaller stay finite.
LARGEST = 1e100
_YES_NO = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_COUNTS = ("samples", "correct")
_CELL_ERRORS = frozenset({"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#ERROR!", "#SPILL!"})
_BARE = re.compile(r" *[1-9][0-9]* *")
_DRESSED = re.compile(r"([-+]?)[$€£¥]? ?([-+]?[0-9.,][0-9.,' ’]*?)([eE][-+]?[0-9]+)? ?(%|[$€£¥])?")
_DIGITS = {
    mark: re.compile(rf"[-+]?(?:[1-9][0-9]{{0,2}}(?:[{group}' ’][0-9]{{3}})+|[0-9]*)(?:[{mark}][0-9]*)?")
    for mark, group in (".,", ",.")
}


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def name(cell: Any) -> str:
    """Empty if the cell cannot be a name."""
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell.strip())
    if isinstance(cell, float):
        return "" if math.isnan(cell) else str(cell).removesuffix(".0")
    return str(cell) if isinstance(cell, int) else ""


def names(field: str, cells: list[Any], faults: Faults) -> list[str]:
    found = list(map(name, cells))
    for row in (row for row, text in enumerate(found) if not text or text in _CELL_ERRORS):
        faults.add(row, f"{field} is missing" if is_blank(cells[row]) else f"{field} {quote(cells[row])} is not a name")
    return found


def yes_or_no(field: str, cells: list[Any], faults: Faults) -> Floats:
    """1, 0, or NaN for an empty cell."""
    spellings = _YES_NO | {"1": 1.0, "0": 0.0, "1.0": 1.0, "0.0": 0.0}
    found = np.array([spellings.get(str(cell).strip().lower(), math.nan) for cell in cells])
    for row in map(int, np.flatnonzero(np.isnan(found))):
        if not is_blank(cells[row]):
            faults.add(row, f"{field} must be true or false, not {quote(cells[row])}")
    return found


def numbers(columns: Mapping[str, list[Any]], faults: Faults, semicolons: bool) -> dict[str, Floats]:
    """NaN for an empty cell. The columns go together because any of them may show the file's decimal mark.

    Semicolons between cells suggest a language in which 1.250 is over a thousand.
    """
    found = {field: np.fromiter(map(_plain, cells), float, len(cells)) for field, cells in columns.items()}
    if semicolons or any(not is_blank(columns[f][row]) for f in found for row in np.flatnonzero(np.isnan(found[f]))):
        mark = _decimal_mark(columns, faults)
        found = {f: np.fromiter((_dressed(c, mark) for c in cells), float, len(cells)) for f, cells in columns.items()}
    for field, values in found.items():
        for row in map(int, np.flatnonzero(~(np.abs(values) < LARGEST))):
            if not is_blank(cell := columns[field][row]):
                fault = "is too large" if math.isfinite(values[row]) else "is not a finite number"
                faults.add(row, f"{field} {quote(cell)} {fault}")
    return found


def _plain(cell: Any) -> float:
    try:
        return math.nan if isinstance(cell, str) and "_" in cell else float(cell)
    except (ValueError, TypeError, OverflowError):
        return math.nan


def _dressed(cell: Any, mark: str) -> float:
    """With this decimal mark, and perhaps with thousands, a currency or a per cent sign."""
    if not isinstance(cell, str):
        return _plain(cell)
    text = unicodedata.normalize("NFKC", cell).strip().replace("−", "-")
    if not (match := _DRESSED.fullmatch(text)) or not _DIGITS[mark].fullmatch(match[2]):
        return _YES_NO.get(text.lower(), math.nan)
    digits = re.sub(f"[^-+0-9{mark}]", "", match[2]).replace(",", ".")
    return _plain(match[1] + digits + (match[3] or "")) / (100 if match[4] == "%" else 1)


def _decimal_mark(columns: Mapping[str, list[Any]], faults: Faults) -> str:
    proofs: dict[str, tuple[int, str]] = {}
    doubt, hint = None, None
    for field, cells in columns.items():
        # Three decimals that end in 0 come only from a fixed format, which would give every number of that kind three.
        kind = columns.values() if field in _COUNTS else [cells]
        unfixed = field != "score" and any(_BARE.fullmatch(str(cell)) for column in kind for cell in column)
        for row, cell in enumerate(cells):
            if not isinstance(cell, str) or ("." not in cell and "," not in cell):
                continue
            point, comma = _dressed(cell, "."), _dressed(cell, ",")
            if math.isnan(point) != math.isnan(comma):
                proofs.setdefault("," if math.isnan(point) else ".", (row, f"{field} {quote(cell)}"))
            elif not math.isnan(point):
                doubt = doubt or (row, f"{field} {quote(cell)} could be {point:g} or {comma:g}")
                if (unfixed and cell.strip().endswith("0")) or (field in _COUNTS and min(point, comma) % 1):
                    hint = "." if "," in cell else ","
    if len(proofs) > 1:
        (row, comma_text), (other, point_text) = proofs[","], proofs["."]
        faults.add(row, f"{comma_text} has a decimal comma, but {point_text} ({faults.place(other)}) a decimal point")
        faults.check()
    if doubt and not proofs and not hint:
        faults.add(doubt[0], f"{doubt[1]}; write it with no thousands separator, or with one more decimal place")
        faults.check()
    return next(iter(proofs), hint or ".")
