"""Reads a buffer entry by entry and remembers each, since parsing is most of a check and an edit changes one."""

import copy
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from ruamel.yaml import events

from abcspec.lint.fixes.outline import split_lines
from abcspec.spec.document import MAX_DEPTH, PARSER_ERRORS, Document, parser_events
from abcspec.spec.files import KIB

_FEW_LINES = 8
_LONGEST_PIECE = 8 * KIB
_CONTENT = re.compile(r"( *)(?:(-(?:\s|$))|[^\s#])")
_KEY = re.compile(r" *[\w\"'<]")
_KEY_ALONE = re.compile(r" *[\w-]+:( +#.*)?\s*")


class _ReadWhole(Exception):
    """These lines cannot be read apart from their neighbours, or are wrong."""


class _EventPosition(NamedTuple):
    line: int
    column: int


class Buffer(Document):
    """Gives just what `Document` gives. Whatever is in doubt is left to it."""

    def _events(self, text: str) -> Iterator[Any]:
        try:
            return iter([events.DocumentStartEvent(), *_block(split_lines(text), 0, 0)])
        except _ReadWhole:
            return parser_events(text)


def _block(lines: list[str], first: int, depth: int) -> list[Any]:
    """The events of the mapping or list that these lines hold. `first` is their place in the file."""
    content = [(n, match) for n, line in enumerate(lines) if (match := _CONTENT.match(line))]
    if content and not depth and lines[content[0][0]].rstrip() == "---":
        content = content[1:]
    if not content or depth > MAX_DEPTH:
        raise _ReadWhole
    indent, is_list = len(content[0][1][1]), bool(content[0][1][2])
    if any(len(match[1]) < indent for _, match in content):
        raise _ReadWhole
    # A list may stand at its key's own indentation.
    heads = [n for n, match in content if len(match[1]) == indent and (is_list or not match[2])]
    if not is_list and not all(_KEY.match(lines[n]) for n in heads):
        raise _ReadWhole
    entries = [
        _entry(lines[start:end], head - start, first + start, is_list, depth)
        for start, head, end in zip([0, *heads[1:]], heads, [*heads[1:], len(lines)], strict=True)
    ]
    return [entries[0][0], *(event for entry in entries for event in entry[1:-1]), entries[0][-1]]


def _entry(lines: list[str], head: int, first: int, is_list: bool, depth: int) -> tuple[Any, ...]:
    if len(lines) > _FEW_LINES and not is_list and _KEY_ALONE.fullmatch(lines[head]):
        try:
            start, key, _, end = _placed("".join(lines[: head + 1]), is_list, first)
            return start, key, *_block(lines[head + 1 :], first + head + 1, depth + 1), end
        except _ReadWhole:
            pass
    return _placed("".join(lines), is_list, first)


@lru_cache(maxsize=4096)
def _placed(text: str, is_list: bool, first: int) -> tuple[Any, ...]:
    placed = tuple(copy.copy(event) for event in _parsed(text, is_list))
    for event in placed:
        event.start_mark = _EventPosition(event.start_mark.line + first, event.start_mark.column)
        event.end_mark = _EventPosition(event.end_mark.line + first, event.end_mark.column)
    return placed


@lru_cache(maxsize=4096)
def _parsed(text: str, is_list: bool) -> list[Any]:
    # Here the limits that `Document` applies as it reads would come too late.
    if len(text) > _LONGEST_PIECE:
        raise _ReadWhole
    try:
        _, _, *body, end, _ = parser_events(text)
    except PARSER_ERRORS:
        raise _ReadWhole from None
    is_one = not end.explicit and not any(isinstance(event, events.DocumentStartEvent) for event in body)
    kind = events.SequenceStartEvent if is_list else events.MappingStartEvent
    if not (is_one and isinstance(body[0], kind)) or body[0].flow_style or body[0].anchor or body[0].tag:
        raise _ReadWhole
    return body
