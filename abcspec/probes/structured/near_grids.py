"""Grids and matrices with one cell, row or column changed."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from abcspec.probes.structured.changes import BLANK, ORDER, OTHER_SOLUTION, Change, in_turns
from abcspec.probes.structured.demands import Demands
from abcspec.probes.structured.near_leaves import are_far_apart, as_number, chosen, other_leaf
from abcspec.probes.structured.trees import leaves, put, relisted

Grid = list[list[Any]]
_NAMES = r"\b(?:grid|matrix|matrices|board|sudoku|square|image|pixels?)\b"


def is_grid(value: Any, demands: Demands) -> bool:
    """Pairs, triples and groups of words are lists of parts, unless the task speaks of a grid."""
    if not isinstance(value, list) or len(value) < 2 or not all(isinstance(row, list) and row for row in value):
        return False
    cells, width = [cell for row in value for cell in row], len(value[0])
    if any(len(row) != width for row in value) or any(isinstance(cell, list | dict | None) for cell in cells):
        return False
    if any(as_number(cell) is None and len(str(cell)) > 1 and not isinstance(cell, bool) for cell in cells):
        return demands.says(_NAMES) and width > 2
    is_of_places = width == 2 and demands.says(r"\b(?:path|cells|positions|coordinates|moves|pairs|edges)\b")
    return demands.ordered is not False and not is_of_places and (width > 3 or demands.says(_NAMES))


def near_grids(grid: Grid, demands: Demands, is_matrix: bool = False) -> Iterator[Change]:
    """Unless it is known for a grid or a matrix, it may be a table, whose rows come in any order and number."""
    is_table = not (is_matrix or demands.says(_NAMES) or demands.ordered)
    shapes = _resized(grid, demands, is_table), _rearranged(grid, demands, is_table)
    return in_turns(_blank(grid, demands), _cells(grid, demands), *shapes)


def _differ(one: Any, other: Any, demands: Demands) -> bool:
    first, second = as_number(one), as_number(other)
    if first is None or second is None:
        return str(one).lower() != str(other).lower()
    return are_far_apart(first, second, demands)


def _is_another(changed: Grid, grid: Grid, demands: Demands) -> bool:
    pairs = (pair for rows in zip(changed, grid, strict=False) for pair in zip(*rows, strict=False))
    return any(_differ(one, other, demands) for one, other in pairs if one != other)


def _blank(grid: Grid, demands: Demands) -> Iterator[Change]:
    """Filled with its commonest cell, it earns most from a grader that pays for each right cell."""
    ((background, count),) = Counter(cell for row in grid for cell in row).most_common(1)
    zeros = [] if as_number(background) is None else ["0" if isinstance(background, str) else 0]
    for filler in dict.fromkeys([background, *zeros] if count > 1 else zeros):
        if _is_another(blank := relisted(grid, (relisted(row, [filler] * len(row)) for row in grid)), grid, demands):
            yield Change(BLANK, blank, OTHER_SOLUTION if demands.invites_any else None)


def _cells(grid: Grid, demands: Demands) -> Iterator[Change]:
    cells = leaves(grid)
    symbols = list(dict.fromkeys(cell for _, cell in cells))
    is_latin = len(symbols) == len(grid) and all(len(set(row)) == len(symbols) for row in grid)
    is_free = demands.invites_any or (demands.choice and demands.says(r"colou?r|path|route|at (?:most|least)"))
    rarest = [place for place in cells if place[1] == symbols[-1]][:1]
    for path, cell in [*chosen(cells, demands), *rarest]:
        other = next((symbol for symbol in symbols if _differ(symbol, cell, demands)), other_leaf(cell, demands))
        if other != cell:
            changed = put(grid, path, other)
            yield Change(
                "one cell changed", changed, _doubt(changed, grid, demands) if is_free and not is_latin else None
            )


def _resized(grid: Grid, demands: Demands, is_table: bool) -> Iterator[Change]:
    doubt = demands.choice if is_table or len(grid[0]) == 2 != len(grid) else None
    if not (is_table and grid[-1] in grid[:-1]):
        yield Change("its last row missing", relisted(grid, grid[:-1]), doubt)
    extra = relisted(grid[-1], (other_leaf(cell, demands) for cell in grid[-1])) if is_table else grid[-1]
    if not (is_table and extra in grid):
        yield Change("a row added at the end", relisted(grid, [*grid, extra]), doubt)
    if len(grid[0]) > 1:
        yield Change("its last column missing", relisted(grid, (relisted(row, row[:-1]) for row in grid)), doubt)
    yield Change("a column added at the end", relisted(grid, (relisted(row, [*row, row[-1]]) for row in grid)), doubt)
    if len(grid) > 2 and not (is_table and all(row == grid[0] for row in grid)):
        yield Change("its first row alone", relisted(grid, grid[:1]), doubt)


def _rearranged(grid: Grid, demands: Demands, is_table: bool) -> Iterator[Change]:
    changes = {
        "two rows swapped": [grid[1], grid[0], *grid[2:]],
        "its rows in reverse": grid[::-1],
        "its columns in reverse": [relisted(row, row[::-1]) for row in grid],
    }
    if len(grid) == len(grid[0]):
        changes["its rows as columns"] = [relisted(grid[0], column) for column in zip(*grid, strict=True)]
    for kind, changed in changes.items():
        if _is_another(changed, grid, demands) and demands.params.ordered is not False:
            # A magic square stays one in the mirror.
            is_free = demands.choice or demands.says(r"\b(?:fill|complete|place|arrange|magic|latin|sudoku)\b")
            doubt = _doubt(changed, grid, demands) if is_free else ORDER if is_table else None
            yield Change(kind, relisted(grid, changed), doubt)


def _doubt(changed: Grid, grid: Grid, demands: Demands) -> str | None:
    """Whatever else solves a puzzle keeps the cells that it gives."""
    moves_one = any(changed[row][column] != grid[row][column] for row, column in _given_cells(grid, demands.prompt))
    return None if moves_one else OTHER_SOLUTION


def _given_cells(grid: Grid, prompt: str) -> list[tuple[int, int]]:
    """Those of a copy of the grid in the prompt, in which one symbol stands for all other cells."""
    lines = (re.findall(r"\w+|[.*?]", line) for line in re.split(r"\n|\],", prompt))
    rows = [cells for cells in lines if len(cells) == len(grid[0])]
    for start in range(len(rows) - len(grid) + 1):
        shown = {(r, c): cell for r, row in enumerate(rows[start : start + len(grid)]) for c, cell in enumerate(row)}
        if len(blanks := {cell for (r, c), cell in shown.items() if cell != str(grid[r][c])}) == 1:
            return [place for place, cell in shown.items() if cell not in blanks]
    return []
