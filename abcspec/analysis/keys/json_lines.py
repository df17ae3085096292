"""The line on which each object of a JSON text starts. Python's reader keeps no positions."""

import json
from collections.abc import Iterator
from typing import Any

from abcspec._util.patterns import lazy_pattern

_TEXT_OR_BRACE = lazy_pattern(r'"(?:[^"\\]++|\\.)*+"|[{}]')


def objects_with_lines(text: str) -> Iterator[tuple[dict[str, Any], int]]:
    """Of one value or many, inner objects first. It ends where the text stops being JSON."""
    objects: list[dict[str, Any]] = []

    def keep(found: dict[str, Any]) -> dict[str, Any]:
        objects.append(found)
        return found

    decoder, position = json.JSONDecoder(object_hook=keep), 0
    try:
        while (position := json.decoder.WHITESPACE.match(text, position).end()) < len(text):  # type: ignore[attr-defined]
            position = decoder.raw_decode(text, position)[1]
    except (ValueError, RecursionError):
        pass
    return zip(objects, _lines(text), strict=False)


def _lines(text: str) -> Iterator[int]:
    """In the order in which the objects close, which is the one in which the reader makes them."""
    opened: list[int] = []
    line, counted = 1, 0
    for token in _TEXT_OR_BRACE.finditer(text):
        if token[0] == "{":
            line, counted = line + text.count("\n", counted, token.start()), token.start()
            opened.append(line)
        elif token[0] == "}" and opened:
            yield opened.pop()
