"""Between offsets in the text and the editor's positions, whose columns count UTF-16 or other units."""

from bisect import bisect_right
from itertools import accumulate

from lsprotocol import types
from pygls.workspace import PositionCodec

from abcspec.lint.fixes.outline import split_lines


class Positions:
    def __init__(self, source: str, codec: PositionCodec) -> None:
        self.text = source.removeprefix("\N{BOM}")
        self._codec = codec
        self._mark = codec.client_num_units(source[: len(source) - len(self.text)])
        lines = split_lines(self.text + " ")  # So that a last, empty line is one.
        self._starts = [0, *accumulate(map(len, lines[:-1]))]

    def offset(self, position: types.Position) -> int:
        number = min(position.line, len(self._starts) - 1)
        line, units = self._line(number), position.character - (0 if number else self._mark)
        widths = list(accumulate(map(self._codec.client_num_units, line)))
        return self._starts[number] + bisect_right(widths, units)

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self._position(start), self._position(end))

    def span(self, line: int | None, column: int | None, width: int = 0) -> types.Range:
        """Of a place counted from 1. Without a width, it runs to the end of the word."""
        number = min(line or 1, len(self._starts)) - 1
        text = self._line(number)
        start = min((column or 1) - 1, len(text))
        width = width or len(text[start:].partition(" ")[0].rstrip(":,]}")) or 1
        return self.range(self._starts[number] + start, self._starts[number] + min(start + width, len(text)))

    def _line(self, number: int) -> str:
        end = self._starts[number + 1] if number + 1 < len(self._starts) else None
        return self.text[self._starts[number] : end].rstrip("\r\n")

    def _position(self, offset: int) -> types.Position:
        number = bisect_right(self._starts, offset) - 1
        units = self._codec.client_num_units(self.text[self._starts[number] : offset])
        return types.Position(number, units + (0 if number else self._mark))
