"""Selectors that do more than name a field."""

import math
import re
from collections.abc import Callable
from typing import Any

import jmespath
from jmespath.functions import Functions

from abcspec._util.errors import InputError
from abcspec._util.phrases import shorten

_MOST_COPIES = 10_000
_IN_TURN = {"pipe", "subexpression", "index_expression", "projection", "value_projection", "filter_projection"}
_SIDE_BY_SIDE = {"multi_select_list", "multi_select_dict"}


class _Functions(Functions):
    def call_function(self, function_name: str, resolved_args: Any) -> Any:
        return super().call_function(function_name, _plain(resolved_args))


_OPTIONS = jmespath.Options(custom_functions=_Functions())


def query(selector: str) -> Callable[[Any], Any]:
    def search(value: Any) -> Any:
        try:
            return expression.search(value, _OPTIONS)
        except (TypeError, ValueError, ArithmeticError, RecursionError) as error:
            raise failure(error) from None

    def failure(error: Exception) -> InputError:
        # The library's own message quotes the record, which may hold the answer.
        cause = re.sub(r"for value: .*, expected", "for a value, expected", str(error), flags=re.DOTALL)
        return InputError(f"the selector `{selector}` fails on a task: {cause}")

    try:
        expression = jmespath.compile(selector)
        copies = _copies(expression.parsed)
    except (ValueError, RecursionError) as error:
        raise failure(error) from None
    if copies > _MOST_COPIES:
        cause = f"could make more than the limit of {_MOST_COPIES:,} copies of a value"
        raise InputError(f"the selector `{shorten(selector, 60)}` {cause}")
    return search


def _copies(node: Any) -> int:
    """At most how many times the result holds its input. Each step of `[@, @] | [@, @] | …` doubles that."""
    if not isinstance(node, dict):
        return 1
    counts = [_copies(child) for child in node["children"]] or [1]
    if node["type"] == "function_expression":
        # Escaping doubles a text's backslashes.
        return math.prod(counts) * (2 if node["value"] in ("to_string", "join", "merge") else 1)
    return (
        math.prod(counts) if node["type"] in _IN_TURN else sum(counts) if node["type"] in _SIDE_BY_SIDE else max(counts)
    )


def _plain(value: Any) -> Any:
    """The library's functions know a type by its name, and so take no subclass."""
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {key: _plain(entry) for key, entry in value.items()}
    return float(value) if isinstance(value, float) else value
