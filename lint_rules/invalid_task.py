from collections.abc import Iterator
from pathlib import Path

from abcspec.benchmark.model import Benchmark, Task
from abcspec.benchmark.strict_json import read_json
from abcspec.lint.rule import ERROR, Outcome, Problem, rule
from abcspec.spec.files import MIB, read_text, refusal


@rule("invalid-task", items=["T.7"], severity=ERROR)
def invalid_task(benchmark: Benchmark) -> Iterator[Outcome]:
    """A task does not match the JSON Schema in `tasks.schema`.

    References to other files or addresses are not followed. A schema that takes over 2 seconds on a task, as a pattern
    that backtracks does, is refused. In the examples, `task.schema.json` holds `{"required": ["answer"]}`.

    Fix: correct the tasks, or the schema.

    Bad:
        tasks: {inline: [{prompt: What is 6 times 7?}], schema: task.schema.json}

    Good:
        tasks: {inline: [{prompt: What is 6 times 7?, answer: 42}], schema: task.schema.json}
    """
    for task_set in benchmark.task_sets:
        if task_set.settings.record_schema:
            faults = _faults(benchmark.folder / task_set.settings.record_schema, task_set.tasks)
            for fault, tasks in faults.items():
                yield Problem(f"break the schema: {fault}", task_set.at("schema"), tasks=tasks, of=len(task_set.tasks))


def _faults(path: Path, tasks: list[Task]) -> dict[str, list[Task]]:
    from abcspec.benchmark.schema_check import BadSchema, schema_faults

    try:
        found = schema_faults(read_json(path, read_text(path, 8 * MIB)), [task.record for task in tasks])
    except BadSchema as error:
        raise refusal(
            str(error) if error.record is None else f"on task {tasks[error.record].id}, {error}", path
        ) from None
    faults: dict[str, list[Task]] = {}
    for task, fault in zip(tasks, found, strict=True):
        if fault:
            faults.setdefault(fault, []).append(task)
    return faults
