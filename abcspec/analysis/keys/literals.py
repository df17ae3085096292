"""Values written as JSON or as Python, read without running anything."""

import ast
import json
import warnings
from typing import Any

_LONGEST_PYTHON = 100_000
UNREADABLE = (SyntaxError, ValueError, TypeError, RecursionError, MemoryError)


def expression(text: str) -> ast.expr | None:
    if len(text) > _LONGEST_PYTHON:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):  # Python warns of `"\d"`.
            return ast.parse(text.strip(), mode="eval").body
    except UNREADABLE:
        return None


def literal(text: str) -> Any:
    """None where the text is no value."""
    try:
        return json.loads(text)
    except UNREADABLE:
        tree = expression(text)
    try:
        # Through JSON, which has no tuples, and refuses sets and bytes.
        return json.loads(json.dumps(ast.literal_eval(tree))) if tree else None
    except UNREADABLE:
        return None
