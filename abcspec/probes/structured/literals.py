"""JSON and Python literals: reading them, and writing a changed one in the same style."""

import ast
import json
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from abcspec.probes.structured.trees import Curly, Round


class Written(NamedTuple):
    """A value that was read from a submission."""

    value: Any
    write: Callable[[Any], Any]
    """From a changed value back to a submission."""


def read_literal(text: str) -> Written | None:
    """Of a list, tuple, set or object."""
    if text[:1] not in ("[", "{", "("):
        return None
    is_tight = ", " not in text and ": " not in text
    try:
        indent = len(line) - len(line.lstrip()) if (line := "".join(text.split("\n")[1:2])) else None
        separators = (",", ":") if is_tight else None
        write = partial(json.dumps, ensure_ascii=text.isascii(), indent=indent, separators=separators)
        return Written(json.loads(text), write)
    except ValueError:
        pass
    try:
        value = literal(expression(text))
    except ValueError:
        return None
    return (
        Written(value, partial(python_text, comma="," if is_tight else ", "))
        if isinstance(value, list | dict)
        else None
    )


def expression(text: str) -> ast.expr:
    """Raises `ValueError` for what is not Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text, mode="eval").body
    except (SyntaxError, MemoryError) as error:
        raise ValueError(error) from None


def literal(node: ast.expr | None) -> Any:
    """Raises `ValueError` for what is no literal."""
    match node:
        case ast.List(elts=parts):
            return list(map(literal, parts))
        case ast.Tuple(elts=parts):
            return Round(map(literal, parts))
        case ast.Set(elts=parts):
            return Curly(map(literal, parts))
        case ast.Dict(keys=keys, values=entries) if not any(isinstance(literal(key), list | dict) for key in keys):
            return dict(zip(map(literal, keys), map(literal, entries), strict=True))
        case ast.Constant(value=str() | int() | float() | None as value):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
    raise ValueError("it is no literal")


def python_text(value: Any, comma: str = ", ") -> str:
    if isinstance(value, dict):
        return "{" + comma.join(f"{name!r}: {python_text(entry, comma)}" for name, entry in value.items()) + "}"
    if not isinstance(value, list):
        return repr(value)
    inner = comma.join(python_text(part, comma) for part in value)
    if isinstance(value, Round):
        return f"({inner},)" if len(value) == 1 else f"({inner})"
    return f"{{{inner}}}" if isinstance(value, Curly) else f"[{inner}]"
