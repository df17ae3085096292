from collections.abc import Iterator
from typing import Any

from abcspec.benchmark.model import Benchmark, Task
from abcspec.lint.in_tasks import in_tasks
from abcspec.lint.rule import ERROR, NOTE, Outcome, Problem, rule

_TOOL_FIELDS = ("tools", "functions", "function", "available_tools", "tool_definitions", "tool_schemas", "mcp_tools")


@rule("invalid-call", items=["T.7", "T.8"], severity=ERROR)
def invalid_call(benchmark: Benchmark) -> Iterator[Outcome]:
    """A task's answer calls a tool in a way that the tool's own schema forbids.

    An agent that follows the schema then fails. The rule finds an unknown tool, an unknown or missing argument, a wrong
    type, and a value outside an `enum`, a range or a pattern. The tools are read from a field such as `tools`, in the
    shapes of OpenAI, Anthropic, MCP, Gemini or BFCL. The answer, or the oracle's solution, may be an object, JSON text,
    a list of actions, or `f(a=1)`. Where it lists several values for an argument, as in BFCL, one sound one will do.

    References to other files or addresses are not followed. A schema that takes over 2 seconds on a value is left
    out, and so is what lies beyond 50,000 different arguments; a note says so.

    Fix: correct the answer, or the tool's schema.

    Bad:
        tasks:
          inline:
            - tools: [{name: forecast, parameters: {properties: {days: {type: integer}}}}]
              answer: forecast(days="three")
        graders: [{type: answer}]

    Good:
        tasks:
          inline:
            - tools: [{name: forecast, parameters: {properties: {days: {type: integer}}}}]
              answer: forecast(days=3)
        graders: [{type: answer}]
    """
    for suite in benchmark.suites:
        if not (offers := [(task, tools) for task in suite.tasks if (tools := _tools_in(task.record))]):
            continue
        from abcspec.analysis.keys.call_faults import call_faults

        faults, left_out = call_faults(suite, offers)
        by_fault: dict[str, dict[str, tuple[Task, str]]] = {}
        for task, fault, detail in faults:
            by_fault.setdefault(fault, {}).setdefault(task.id, (task, detail))
        for fault, by_task in by_fault.items():
            faulty = list(by_task.values())
            message = f"expect a call with {fault}, such as {{answer}}"
            yield in_tasks(benchmark, suite, message, faulty, answer=faulty[0][1])
        if left_out:
            message, advice = f"some calls were not checked: {left_out}", "check those calls yourself"
            yield Problem(message, suite.task_set.at("answer"), suite=suite, severity=NOTE, help=advice)


def _tools_in(record: dict[str, Any], is_inner: bool = False) -> Any:
    for name, value in record.items():
        if name in _TOOL_FIELDS and value:
            return value
        if not is_inner and isinstance(value, dict) and (found := _tools_in(value, is_inner=True)):
            return found
    return None
