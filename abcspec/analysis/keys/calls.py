"""The tool calls in a key: objects, JSON text, lists of actions, or `f(a=1)`."""

import ast
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from abcspec._util.patterns import lazy_pattern
from abcspec.analysis.keys.literals import UNREADABLE, expression, literal

UNKNOWN: Any = object()
"""A value that only running the call would give, such as a variable."""
_NAMES = ("name", "tool", "tool_name", "function", "function_name", "action", "api_name")
_ARGUMENTS = ("arguments", "args", "kwargs", "input", "parameters", "params", "tool_input", "action_input")
_WRAPPERS = (
    "tool_calls",
    "function_call",
    "functionCall",
    "function",
    "tool_call",
    "calls",
    "actions",
    "content",
    "params",
)
_MARKED = lazy_pattern(r"<tool_call>([^<]*+(?:<(?!/?tool_call>)[^<]*+)*+)</tool_call>|\A```\w*\n(.*)```\Z", re.DOTALL)
_CONSTANTS = {"true": True, "false": False, "null": None}
_DEEPEST = 8


class KeyedCall(NamedTuple):
    name: str
    arguments: dict[str, Any] | None
    """None where they are not an object."""
    positional: tuple[Any, ...] = ()
    is_explicit: bool = False
    """Whether it can be nothing but a call. `sqrt(2)` and `{"Oslo": {"days": 3}}` may be plain answers."""
    is_under_name: bool = False
    """Whether it is `{name: arguments}`, where BFCL gives a list of accepted values for each argument."""


def calls_in(value: Any, depth: int = 0) -> Iterator[KeyedCall]:
    if depth > _DEEPEST:
        return
    if isinstance(value, list):
        for entry in value:
            yield from calls_in(entry, depth + 1)
    elif isinstance(value, dict):
        yield from _in_object(value, depth)
    elif isinstance(value, str):
        if marked := _MARKED.findall(text := value.strip()):
            yield from calls_in(["".join(groups) for groups in marked], depth + 1)
        elif text[:1] in ("[", "{") and (read := literal(text)) is not None:
            yield from calls_in(read, depth + 1)
        elif "(" in text:
            whole = expression(text)
            for tree in [whole] if whole else map(expression, text.splitlines()):
                yield from _in_python(tree)


def _in_object(value: dict[str, Any], depth: int) -> Iterator[KeyedCall]:
    name = next((value[field] for field in _NAMES if isinstance(value.get(field), str)), None)
    field = next((field for field in _ARGUMENTS if field in value), None)
    if name is not None and field:
        arguments = value["kwargs"] if "kwargs" in value else value[field]
        positional = value["args"] if isinstance(value.get("args"), list) else ()
        if arguments is positional or arguments in (None, ""):
            arguments = {}
        elif isinstance(arguments, str) and arguments.lstrip().startswith("{"):
            arguments = literal(arguments)
        elif not isinstance(arguments, dict):  # A lone value, as ReAct agents give, or a form that is not known here.
            return
        yield KeyedCall(name, arguments if isinstance(arguments, dict) else None, tuple(positional), is_explicit=True)
    elif wrappers := [field for field in _WRAPPERS if isinstance(value.get(field), list | dict)]:
        yield from calls_in(value[wrappers[0]], depth + 1)
    elif len(value) == 1:
        ((name, arguments),) = value.items()
        if isinstance(arguments := literal(arguments) if isinstance(arguments, str) else arguments, dict):
            yield KeyedCall(str(name), arguments, is_under_name=True)


def _in_python(tree: ast.expr | None) -> Iterator[KeyedCall]:
    for node in tree.elts if isinstance(tree, ast.List | ast.Tuple) else [tree]:
        if not isinstance(node, ast.Call) or not (name := _dotted(node.func)):
            continue
        if all(keyword.arg for keyword in node.keywords) and not any(isinstance(a, ast.Starred) for a in node.args):
            arguments = {str(keyword.arg): _value(keyword.value) for keyword in node.keywords}
            yield KeyedCall(name, arguments, tuple(map(_value, node.args)), is_explicit=bool(arguments))


def _dotted(node: ast.expr) -> str | None:
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else None


def _value(node: ast.expr) -> Any:
    if isinstance(node, ast.Constant) and isinstance(node.value, (str, float)):
        return node.value
    if isinstance(node, ast.Name):
        return _CONSTANTS.get(node.id, UNKNOWN)
    try:
        return json.loads(json.dumps(ast.literal_eval(node)))
    except UNREADABLE:
        return UNKNOWN
