"""Keys whose tool calls the task's own tools would refuse."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from abcspec.analysis.keys.argument_check import ArgumentCheck, required_in
from abcspec.analysis.keys.calls import UNKNOWN, KeyedCall, calls_in
from abcspec.analysis.keys.tools import Toolbox, plain_name, toolbox
from abcspec.benchmark.model import Suite, Task

# Harnesses write the agent's own words, and its stopping, as actions.
_NO_TOOLS = {"respond", "reply", "say", "finish", "final_answer", "answer", "submit", "stop", "done", "none", "noop"}
_EARLIER_RESULT = re.compile(r"\$[\w{].*|#E?\d+|<[^<>]+>|\{\{.*\}\}|API_call_\d+")
_VARIABLE = re.compile(r'"([a-z]+(?:[A-Z_]\w*(?=")|(?=[\[(])))')
_CONSTANT = re.compile(r'"(?:\w+\.)*[A-Z]+(?:_[A-Z]+)+"')
_OPENS_ARGUMENTS = ("additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "$ref", "if")
_BY_KEYWORD = {
    "type": "an argument of the wrong type",
    "enum": "a value that is not among those that the tool lists",
    "required": "no value for a required argument",
    "additionalProperties": "an argument that the tool does not take",
}
_MOST_ALTERNATIVES = 8


class CallFault(NamedTuple):
    task: Task
    fault: str
    """It continues "a call with ..."."""
    detail: str


def call_faults(suite: Suite, offers: Sequence[tuple[Task, Any]]) -> tuple[list[CallFault], str | None]:
    """`offers` has each task with its record's tools. Also returns why some calls were not checked."""
    keyed: list[tuple[Task, Toolbox, list[KeyedCall]]] = []
    last: tuple[Any, Toolbox | None] = None, None
    for task, listed in offers:
        last = last if listed == last[0] else (listed, toolbox(listed))
        solution = suite.solution(task) if suite.oracle.has_source and suite.grader.submission != "code" else None
        if last[1] and (calls := list(calls_in([*task.answers, solution]))):
            keyed.append((task, last[1], calls))
    every = [(call, tools.schemas.get(plain_name(call.name))) for _, tools, calls in keyed for call in calls]
    are_calls = sum(schema is not None for _, schema in every) * 2 > len(every)
    checker = _CallChecker(_lists_alternatives(every))
    for task, tools, calls in keyed:
        for call in calls:
            if (schema := tools.schemas.get(plain_name(call.name))) is not None:
                checker.add(task, call, schema)
            elif tools.is_whole and (are_calls or call.is_explicit) and _may_be_a_tool(call, tools):
                checker.faults.append(CallFault(task, "a tool that the task does not offer", call.name))
    return checker.finish()


def _may_be_a_tool(call: KeyedCall, tools: Toolbox) -> bool:
    """`client.search` may be `search`, called on an object."""
    return call.name.lower().replace(" ", "_") not in _NO_TOOLS and call.name.rpartition(".")[2] not in tools.schemas


def _lists_alternatives(every: Sequence[tuple[KeyedCall, dict[str, Any] | None]]) -> bool:
    """Whether nearly every argument is a list, and not just because the tools take lists."""
    values = [
        (value, _properties(schema or {}).get(name))
        for call, schema in every
        if call.is_under_name
        for name, value in (call.arguments or {}).items()
    ]
    lists = [(value, wanted) for value, wanted in values if isinstance(value, list)]
    return len(lists) >= 0.9 * len(values) and any(
        (isinstance(wanted, dict) and wanted.get("type") not in ("array", "list", "tuple"))
        or any(isinstance(entry, list) for entry in value)
        for value, wanted in lists
    )


def _properties(schema: dict[str, Any]) -> dict[str, Any]:
    return properties if isinstance(properties := schema.get("properties"), dict) else {}


class _CallChecker:
    def __init__(self, lists_alternatives: bool) -> None:
        self.faults: list[CallFault] = []
        self._lists_alternatives = lists_alternatives
        self._values = ArgumentCheck()
        self._waiting: list[tuple[Task, str, Any, list[int | None]]] = []
        self._numbers: dict[int, tuple[int, bool]] = {}

    def add(self, task: Task, call: KeyedCall, schema: dict[str, Any]) -> None:
        if call.arguments is None:
            self.faults.append(CallFault(task, "arguments that do not parse", call.name))
            return
        properties, required = _properties(schema), required_in(schema)
        is_closed = isinstance(schema.get("properties"), dict) and not any(map(schema.get, _OPENS_ARGUMENTS))
        # A record may list the arguments in another order than the function does.
        if len(call.positional) > len(properties) and is_closed:
            self.faults.append(CallFault(task, _BY_KEYWORD["additionalProperties"], call.name))
        missing = [name for name in required if name not in call.arguments]
        for name in missing[len(call.positional) :]:
            self.faults.append(CallFault(task, _BY_KEYWORD["required"], f"{call.name}({name})"))
        given = dict(zip(properties, call.positional, strict=False)) if len(properties) == 1 else {}
        for name, value in (given | call.arguments).items():
            has_alternatives = self._lists_alternatives and call.is_under_name and isinstance(value, list)
            values = [_first_choices(v) for v in value[:_MOST_ALTERNATIVES]] if has_alternatives else [value]
            # An empty text among the alternatives means that the argument may be left out.
            if name not in required and (None in values or (has_alternatives and "" in value)):
                continue
            if name not in properties:
                if is_closed and name not in required:
                    self.faults.append(CallFault(task, _BY_KEYWORD["additionalProperties"], f"{call.name}({name})"))
            elif values and not any(_is_unknown(v) for v in values):
                if (wanted := id(properties[name])) not in self._numbers:
                    self._numbers[wanted] = self._values.schema_number(properties[name], schema)
                checks = [self._values.add(self._numbers[wanted], _without_nulls(v, properties[name])) for v in values]
                self._waiting.append((task, f"{call.name}({name}", values[0], checks))

    def finish(self) -> tuple[list[CallFault], str | None]:
        broken = self._values.run()
        for task, start, value, checks in self._waiting:
            if all(keywords := [None if check is None else broken[check] for check in checks]):
                written = json.dumps(value, ensure_ascii=False, default=str)
                if keywords[0] != "type" or not _names_a_variable(written, task):
                    fault = _BY_KEYWORD.get(keywords[0] or "", "a value that the tool's schema refuses")
                    self.faults.append(CallFault(task, fault, f"{start}={written})"))
        return self.faults, self._values.left_out


def _names_a_variable(written: str, task: Task) -> bool:
    """As in "Sort myItemList", where the key passes that name in place of a list; or a constant's name."""
    return bool(_CONSTANT.fullmatch(written)) or any(name in (task.prompt or "") for name in _VARIABLE.findall(written))


def _is_unknown(value: Any) -> bool:
    return value is UNKNOWN or (isinstance(value, str) and bool(_EARLIER_RESULT.fullmatch(value)))


def _first_choices(value: Any, depth: int = 0) -> Any:
    """Inside an object, too, each field has a list of accepted values."""
    if depth > _MOST_ALTERNATIVES:
        return value
    if isinstance(value, list):
        return [_first_choices(entry, depth + 1) for entry in value]
    if not isinstance(value, dict):
        return value
    return {name: _first_choices(choice, depth + 1) for name, entry in value.items() for choice in _first(entry)}


def _first(choices: Any) -> Iterator[Any]:
    if not isinstance(choices, list) or not choices:
        yield choices
    elif given := [choice for choice in choices if choice != ""]:
        yield given[0]


def _without_nulls(value: Any, schema: Any) -> Any:
    """Null stands for an optional field that is left out, as tables and strict APIs write it."""
    if not isinstance(schema, dict):
        return value
    if isinstance(value, list) and "items" in schema:
        return [_without_nulls(entry, schema["items"]) for entry in value]
    if not isinstance(value, dict):
        return value
    required, properties = required_in(schema), _properties(schema)
    return {
        name: _without_nulls(entry, properties.get(name))
        for name, entry in value.items()
        if entry is not None or name in required or "properties" not in schema
    }
