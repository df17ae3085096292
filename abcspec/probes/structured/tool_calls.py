"""Tool calls in their usual spellings: JSON, `f(a=1)`, and either inside `<tool_call>` tags."""

import ast
import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from abcspec._util.patterns import lazy_pattern
from abcspec.benchmark.answers.formulas import values
from abcspec.probes.structured.literals import Written, expression, literal, python_text, read_literal
from abcspec.probes.structured.trees import Path, put

_NAME_FIELDS = ("name", "tool", "tool_name", "function", "function_name", "action", "api", "method")
_ARGUMENT_FIELDS = ("arguments", "args", "parameters", "params", "kwargs", "input", "tool_input", "action_input")
_TAGGED = lazy_pattern(r"(<(tool_call|function_call|tool_use|tool)>\s*)(.*?)(\s*</\2>)", re.S)
_STARTS_A_CALL = lazy_pattern(r"\[?\s*[A-Za-z_][\w.]*\(")


class ToolCall(NamedTuple):
    name: str
    arguments: dict[Any, Any]
    """Those without a name are under their positions."""
    spell: Callable[[str, dict[Any, Any]], Any]

    @property
    def spelt(self) -> Any:
        return self.spell(self.name, self.arguments)


def read_calls(submission: Any) -> Written | None:
    """The value is a list of `ToolCall`."""
    if not isinstance(submission, str):
        return _in_data(submission)
    if "<" in submission and (tags := list(_TAGGED.finditer(submission))):
        return _in_tags(submission, tags)
    if _STARTS_A_CALL.match(submission):
        return _in_python(submission)
    if (outer := read_literal(submission)) and (inner := _in_data(outer.value)):
        return Written(inner.value, lambda calls: outer.write(inner.write(calls)))
    return None


def call_in(data: Any) -> ToolCall | None:
    if not isinstance(data, dict):
        return None
    at: Path = ("function",) if isinstance(data.get("function"), dict) else ()
    fields = data["function"] if at else data
    name = next((field for field in _NAME_FIELDS if isinstance(fields.get(field), str)), None)
    held = next((field for field in _ARGUMENT_FIELDS if field in fields), None)
    if not name or not held:
        return None
    given = fields[held]
    arguments = (read_literal(given) if isinstance(given, str) else None) or Written(given, lambda value: value)
    if not isinstance(arguments.value, dict):
        return None
    return ToolCall(
        fields[name],
        arguments.value,
        lambda tool, new: put(put(data, (*at, name), tool), (*at, held), arguments.write(new)),
    )


def _in_data(data: Any) -> Written | None:
    if isinstance(data, dict) and isinstance(data.get("tool_calls"), list):
        inner = _in_data(data["tool_calls"])
        return inner and Written(inner.value, lambda calls: {**data, "tool_calls": inner.write(calls)})
    calls = [call_in(entry) for entry in (data if isinstance(data, list) else [data])]
    if not calls or not all(calls):
        return None
    is_alone = not isinstance(data, list)
    return Written(calls, lambda new: new[0].spelt if is_alone and len(new) == 1 else [call.spelt for call in new])


def _in_tags(text: str, tags: list[re.Match[str]]) -> Written | None:
    calls = []
    for tag in tags:
        if not (inner := read_calls(tag[3])):
            return None
        calls += [_tagged(call, inner, tag) for call in inner.value]
    before, after = text[: tags[0].start()], text[tags[-1].end() :]
    if len(tags) == 1 and inner and len(calls) > 1:
        write = inner.write
        return Written(inner.value, lambda new: f"{before}{tag[1]}{write(new)}{tag[4]}{after}")
    gap = text[tags[0].end() : tags[1].start()] if len(tags) > 1 else "\n"
    return Written(calls, lambda new: before + gap.join(call.spelt for call in new) + after)


def _tagged(call: ToolCall, inner: Written, tag: re.Match[str]) -> ToolCall:
    return call._replace(spell=lambda name, new: f"{tag[1]}{inner.write([ToolCall(name, new, call.spell)])}{tag[4]}")


def _in_python(text: str) -> Written | None:
    is_list = text.startswith("[")
    try:
        tree = expression(text if is_list else "[" + text.replace(")\n", "),\n") + "]")
        calls = [_python_call(node, '"' in text) for node in tree.elts] if isinstance(tree, ast.List) else []
    except ValueError:
        return None
    if not calls or (values(text) and "=" not in text):  # sqrt(2) is a number.
        return None
    gap = "\n" if ")\n" in text else ", "
    return Written(calls, lambda new: ("[{}]" if is_list else "{}").format(gap.join(call.spelt for call in new)))


def _python_call(node: ast.expr, has_double_quotes: bool) -> ToolCall:
    if not isinstance(node, ast.Call):
        raise ValueError("it is no call")

    def text_of(value: Any) -> str:
        return (
            json.dumps(value, ensure_ascii=False)
            if has_double_quotes and isinstance(value, str)
            else python_text(value)
        )

    def spell(name: str, arguments: dict[Any, Any]) -> str:
        given = (f"{key}={text_of(v)}" if isinstance(key, str) else text_of(v) for key, v in arguments.items())
        return f"{name}({', '.join(given)})"

    named = {keyword.arg: literal(keyword.value) for keyword in node.keywords}
    return ToolCall(ast.unparse(node.func), {**dict(enumerate(map(literal, node.args))), **named}, spell)
