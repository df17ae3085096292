"""Reading JSON, with the place of each fault. Python's own reader would silently keep a key's last value."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from abcspec._util.errors import Complaint, InputError
from abcspec._util.phrases import shorten
from abcspec.spec.document import WrittenFloat
from abcspec.spec.files import refusal, shown, stray_text, within_memory

_KEY_OR_BRACE = re.compile(r'("(?:[^"\\]|\\.)*+")(\s*:)?|[{}]')
_LAST_COMMA = re.compile(r",\s*([]}])")


class RepeatedKey(Exception):
    def __init__(self, key: str) -> None:
        super().__init__(f"duplicate key `{shorten(key, 60)}`, with another value")
        self.key = key

    def position(self, text: str, start: int) -> int:
        """Where the key first stands again in one object. The decoder does not say."""
        is_seen: list[bool] = []
        for token in _KEY_OR_BRACE.finditer(text, start):
            if token[0] == "{":
                is_seen.append(False)
            elif token[0] == "}":
                is_seen.pop()
            elif token[2] and json.loads(token[1]) == self.key:
                if is_seen[-1]:
                    return token.start()
                is_seen[-1] = True
        return start


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        # Published data does repeat keys, and with the same value nothing is lost.
        for key, value in pairs:
            if json.dumps(value) != json.dumps(mapping[key]):
                raise RepeatedKey(key)
    return mapping


def _written_float(text: str) -> float:
    return plain if repr(plain := float(text)) == text else WrittenFloat(text)


DECODER = json.JSONDecoder(object_pairs_hook=_mapping)
TASK_DECODER = json.JSONDecoder(object_pairs_hook=_mapping, parse_float=_written_float)
"""Numbers remember their spelling, as in a spec: the id 1.10 is not 1.1."""


def read_json(path: Path, text: str) -> Any:
    with within_memory(path):
        values = [value for _, value in islice(json_values(path, text), 2)]
    if len(values) != 1:
        raise refusal("must hold one JSON value", path)
    return values[0]


def json_values(path: Path, text: str, decoder: json.JSONDecoder = DECODER) -> Iterator[tuple[int, Any]]:
    """One JSON value or many, so that a name ending in .json or .jsonl need not be the right one."""
    position, line, counted = 0, 1, 0
    while (position := json.decoder.WHITESPACE.match(text, position).end()) < len(text):  # type: ignore[attr-defined]
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            message = f"invalid JSON: {json_cause(error)}"
            raise InputError(Complaint(message, shown(path), error.lineno, error.colno)) from None
        except RepeatedKey as error:
            raise refusal(str(error), path, text.count("\n", 0, error.position(text, position)) + 1) from None
        except (RecursionError, ValueError):
            raise refusal("is nested too deeply, or has a number too long, to be read", path, line) from None
        yield line, value


def json_cause(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos : error.pos + 10]
    if rest.startswith(("//", "/*", "#")):
        return "remove the comment"
    # Python points at the bracket, and from 3.13 on at the comma.
    found = _LAST_COMMA.match(error.doc, max(0, error.doc.rfind(",", 0, error.pos + 1)))
    if found and found.end() > error.pos:
        return f"remove the comma before `{found[1]}`"
    if rest.startswith(("'", "“")):
        return "text takes straight double quotes"
    return stray_text(rest) or error.msg.removesuffix(" at")
