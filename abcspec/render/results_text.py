"""Tables and notes for the terminal, shared by `stats` and `scaling`."""

from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len

from abcspec._util.phrases import one_line
from abcspec.render.terminal import coloured, dim, wrapped


def table(header: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> Iterator[str]:
    """The first `left` columns hold names, and the rest numbers."""
    lines = [[one_line(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for number, row in enumerate(lines):
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = (cell + gap if at < left else gap + cell for at, (cell, gap) in enumerate(zip(row, gaps, strict=True)))
        line = ("  " + "  ".join(padded)).rstrip()
        yield line if number else dim(line)


def notes_text(notes: Iterable[str]) -> Iterator[str]:
    for note in notes:
        first, *rest = wrapped(note, "note: ")
        yield coloured("note", "note") + first.removeprefix("note")
        yield from rest
