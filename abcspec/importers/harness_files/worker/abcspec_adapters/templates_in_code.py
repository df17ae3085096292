"""The forms of reply that a scorer's regular expressions and texts point to. It runs on Python 3.8 too."""

from __future__ import annotations

import functools
import importlib
import inspect
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

PLAIN = "{answer}"
_DEEPEST = 4
_MOST = 24
_MARKER = re.compile(r"[^\n{}%]{1,30}[:=>\]] ?")
_TAG = re.compile(r"</?([\w|-]{1,30})>")


def templates_in(functions: Iterable[Any]) -> list[str]:
    texts = list(dict.fromkeys(text for function in functions for text in _texts(function, _DEEPEST, set())))
    found = [template for text in texts if "(" in text and len(text) < 300 for template in template_of(text)]
    for text in filter(_MARKER.fullmatch, texts):
        tag = _TAG.fullmatch(text)
        found.append(f"<{tag[1]}>{PLAIN}</{tag[1]}>" if tag else f"{text.strip()} {PLAIN}")
    return list(dict.fromkeys(found))[:_MOST]


def _texts(value: Any, depth: int, seen: set[int]) -> Iterator[str]:
    """Those in a function, and in what it names."""
    if isinstance(value, (str, re.Pattern)):
        yield from (text for text in [getattr(value, "pattern", value)] if isinstance(text, str))
    elif depth and id(value) not in seen:
        seen.add(id(value))
        for part in _parts(value):
            yield from _texts(part, depth - inspect.isfunction(value), seen)


def _parts(value: Any) -> list[Any]:
    if inspect.iscode(value):
        return list(value.co_consts)
    if inspect.isfunction(value):
        code = value.__code__
        names = [name for own in [code, *filter(inspect.iscode, code.co_consts)] for name in own.co_names]
        cells = []
        with suppress(ValueError):  # A cell that is still empty.
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
        return [code, value.__defaults__, *cells, *map(value.__globals__.get, names)]
    if isinstance(value, functools.partial):
        return [value.func, *value.keywords.values()]
    if inspect.ismethod(value):
        return [value.__func__, *getattr(value.__self__, "__dict__", {}).values()]
    if isinstance(value, (list, tuple)):
        return list(value[:_MOST])
    return [value.__call__] if callable(value) and inspect.ismethod(value.__call__) else []


def template_of(pattern: Any) -> list[str]:
    """A text that a regular expression matches, with the answer in place of its first group; or nothing."""
    parser = importlib.import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")
    with suppress(re.error, TypeError, ValueError, IndexError):
        text = _example(parser.parse(pattern))
        return [text] if text.count(PLAIN) == 1 and len(text) < 200 else []
    return []


def _example(nodes: Any) -> str:
    return "".join(_piece(str(kind), value) for kind, value in nodes)


def _piece(kind: str, value: Any) -> str:
    if kind == "LITERAL":
        return chr(value)
    if kind == "SUBPATTERN":
        return PLAIN if value[0] == 1 else _example(value[-1])
    if kind == "BRANCH":
        return _example(value[1][0])
    if kind.endswith("_REPEAT"):
        once = _example(value[2])
        return once if once == " " or PLAIN in once else once * min(int(value[0]), 200)
    if kind == "IN":
        return _example(value[:1])
    if kind == "ASSERT":
        return _example(value[1])
    return " " if kind == "CATEGORY" and str(value) == "CATEGORY_SPACE" else ""
