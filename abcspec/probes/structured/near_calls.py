"""Tool calls with another name, with an argument changed, dropped or added, or cut off."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from abcspec.benchmark.model import Suite
from abcspec.probes.structured.changes import (
    DETAIL,
    EMPTY,
    UNWANTED_BROKEN_CALL,
    UNWANTED_CALL,
    Change,
    in_turns,
    respelt,
)
from abcspec.probes.structured.demands import Demands
from abcspec.probes.structured.literals import Written
from abcspec.probes.structured.near_leaves import chosen, with_one_leaf_changed
from abcspec.probes.structured.near_values import UNKNOWN_NAME, inner_changes
from abcspec.probes.structured.tool_calls import ToolCall, read_calls
from abcspec.probes.structured.trees import is_incidental, leaves, put, with_keys_reversed, without

_MOST_SEARCHED = 200


def near_calls(written: Written, demands: Demands) -> Iterator[Change]:
    calls: list[ToolCall] = written.value
    each = [
        [change.within(partial(put, calls, (index,))) for change in _near_call(calls[index], demands)]
        for index in dict.fromkeys([len(calls) - 1, 0])
    ]
    yield from _cut_off("a call that does not parse", written)
    yield from (change.within(written.write) for change in in_turns(*each, _other_calls(calls)))


def unwanted_calls(example: Written) -> Iterator[Change]:
    """For a task on which no call is right. The example is another task's."""
    yield Change(UNWANTED_CALL, example.write(example.value))
    yield from _cut_off(UNWANTED_BROKEN_CALL, example)


def example_call(suite: Suite) -> Written | None:
    for task in [task for task in suite.tasks if not task.unanswerable][:_MOST_SEARCHED]:
        key = suite.keys.get(task.id)
        right = key.first.text.strip() if key and suite.grader.submission == "text" else suite.solution(task)
        if calls := read_calls(right):
            return calls
    return None


def _cut_off(kind: str, written: Written) -> Iterator[Change]:
    """Before its first value, so that no mending brings it back. Tags around it are closed."""
    call, marker = written.value[0], 987654321987
    arguments = dict.fromkeys(list(call.arguments)[:1], marker)
    text = written.write([call._replace(arguments=arguments)])
    if isinstance(text, str) and arguments:
        start, _, rest = text.partition(str(marker))
        yield Change(kind, start + rest.lstrip("\"'}]) \n") if "</" in rest else start)


def _near_call(call: ToolCall, demands: Demands) -> Iterator[Change]:
    names = [
        Change("a call of another tool", call._replace(name="unknown_tool")),
        Change("a call of a tool with a longer name", call._replace(name=call.name + "_all")),
    ]
    arguments = call.arguments
    values = with_one_leaf_changed(arguments, demands, "an argument", None)
    changes = in_turns(values, _other_arguments(arguments, demands), inner_changes(arguments, demands))
    if demands.choice and arguments and not any(isinstance(name, str) for name in arguments):
        # The task is to find inputs for a function, and others may do.
        changes = (change._replace(doubt=demands.choice) for change in changes)
    filled = (change.within(lambda new: call._replace(arguments=new)) for change in changes)
    return in_turns(names, filled, filled, filled)


def _other_arguments(arguments: dict[Any, Any], demands: Demands) -> Iterator[Change]:
    def is_asked_for(value: Any) -> bool:
        """Otherwise it may be the tool's default."""
        return any(demands.gives(leaf) for _, leaf in leaves(value) if leaf not in (0, 1))

    needed = [((name,), value) for name, value in arguments.items() if not is_incidental(name)]
    dropped = [
        Change("an argument missing", without(arguments, name), None if is_asked_for(value) else DETAIL)
        for (name,), value in chosen(needed, demands)[:3]
    ]
    yield from dropped[:1]
    yield Change("an unknown argument added", {**arguments, UNKNOWN_NAME: 1})
    if len(needed) > 1:
        yield Change(EMPTY, {})
    for path, leaf in leaves(arguments)[::-1]:
        if isinstance(leaf, int | float):
            yield Change("an argument of another type", put(arguments, path, str(leaf).lower()), DETAIL)
            break
    if len(arguments) > 1 and all(isinstance(name, str) for name in arguments):
        yield respelt(with_keys_reversed(arguments))
    yield from dropped[1:]


def _other_calls(calls: list[ToolCall]) -> Iterator[Change]:
    yield Change("a call added at the end", [*calls, calls[-1]._replace(name="unknown_tool")])
    if len(calls) > 1 and calls[-1][:2] != calls[0][:2]:
        yield Change(
            "its last call missing", calls[:-1], DETAIL if calls[-1][:2] in [c[:2] for c in calls[:-1]] else None
        )
        yield Change("one call repeated in place of another", [*calls[:-1], calls[0]])
    yield Change("a call repeated", [*calls, calls[-1]], DETAIL)
