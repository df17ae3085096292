"""Which key or value the cursor is in, in YAML that may be half written."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from abcspec.lint.fixes.outline import Outline, OutlineNode, split_lines

_MARK = "ABCSPECCURSOR"
_WORD = re.compile(r"[\w.-]*")
_CLOSERS = {"{": "}", "[": "]"}
_MOST_LINES_TO_SKIP = 4


class Cursor(NamedTuple):
    root: OutlineNode
    entry: OutlineNode
    in_key: bool
    word: str
    start: int
    end: int
    """With `start`, where the word under the cursor stands."""


def find_cursor(text: str, offset: int) -> Cursor | None:
    """Swaps the word for a mark and parses, leaving out broken lines, so that the parser says where the mark is."""
    lines = split_lines(text[:offset] + " ")
    number, before = len(lines) - 1, lines[-1][:-1]
    left = _run(before[::-1])[::-1]
    right = _run(text[offset:])
    before, (after, *rest) = before.removesuffix(left), split_lines(text[offset + len(right) :]) or [""]
    for line in _readings(before, after.rstrip("\r\n")):
        if root := _read([*lines[:-1], line + "\n", *rest], number):
            for entry in root.walk():
                in_key = bool(entry.key and entry.key.value == _MARK)
                if in_key or entry.value == _MARK:
                    return Cursor(root, entry, in_key, left + right, offset - len(left), offset + len(right))
    return None


def _run(text: str) -> str:
    match = _WORD.match(text)
    return match[0] if match else ""


def _readings(before: str, after: str) -> Iterator[str]:
    """The line as it may be meant."""
    if not before.strip(" -") and not after.partition("#")[0].strip():
        yield f"{before}{_MARK}:"
    yield before + _MARK + after
    opened: list[str] = []
    for bracket in re.findall(r"[\[\]{}]", re.sub(r"\"[^\"]*\"|'[^']*'", "", before)):
        opened = [*opened, _CLOSERS[bracket]] if bracket in _CLOSERS else opened[:-1]
    quote = before[-1] if before.endswith(("'", '"')) else ""
    if opened or quote:
        yield before + _MARK + quote + "".join(reversed(opened))


def _read(lines: list[str], cursor_line: int) -> OutlineNode | None:
    """What follows the cursor is wanted too, for a grader's `type` and for the names defined there."""
    for _ in range(_MOST_LINES_TO_SKIP):
        outline = Outline("".join(lines))
        if not outline.broken_lines:
            return outline.root
        blamed = [n for n in outline.broken_lines if n < len(lines) and lines[n].strip()]
        if not blamed or blamed[0] == cursor_line:
            break
        lines[blamed[0]] = "\n"
    return outline.root
