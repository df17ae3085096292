"""Faults in tasks' records, as problems that point at each record's own line."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from abcspec.benchmark.model import Benchmark, Suite, Task
from abcspec.lint.rule import Problem, Site
from abcspec.spec.files import format_suffix, read_text

if TYPE_CHECKING:
    from abcspec.analysis.keys.questions import ChoiceTask


def multiple_choice(benchmark: Benchmark) -> list[tuple[Suite, list["ChoiceTask"]]]:
    """Each grader that compares replies with keys, and those of its tasks that have options."""
    if not any(task.answers for suite in benchmark.suites for task in suite.tasks):
        return []
    from abcspec.analysis.keys.questions import questions

    return benchmark.once(questions)


def in_tasks(
    benchmark: Benchmark, suite: Suite, message: str, faulty: Sequence[tuple[Task, str]], **details: Any
) -> Problem:
    """`faulty` has each task with what shows the fault, which only the terminal prints."""
    tasks = [task for task, _ in faulty]
    places = record_places(benchmark, tasks)
    sites = [
        Site(task.id, str(places[task.id][0]), places[task.id][1], " ".join(shown.split())) for task, shown in faulty
    ]
    return Problem(message, suite.task_set.at("answer"), suite=suite, tasks=tasks, sites=sites, **details)


def record_places(benchmark: Benchmark, tasks: Iterable[Task]) -> dict[str, tuple[Path, int]]:
    """Each task's file and line. Tasks that code returns have the line of the spec that names the code."""
    known = benchmark.once(_lines_by_file)
    places = {}
    for task in tasks:
        if task.path is None:
            places[task.id] = benchmark.document.path, benchmark.document.span(benchmark.task_set.at("from")).line
        elif task.line is None and format_suffix(task.path) in (".json", ".jsonl"):
            if task.path not in known:
                known[task.path] = _record_lines(task.path)
            lines = known[task.path]
            # A file that maps ids to records has no `id` inside them.
            bare = {name: value for name, value in task.record.items() if name != "id"}
            places[task.id] = task.path, lines.get(_digest(task.record)) or lines.get(_digest(bare), 1)
        else:
            places[task.id] = task.path, task.line or 1
    return places


def _lines_by_file(_: Benchmark) -> dict[Path, dict[int, int]]:
    return {}


def _record_lines(path: Path) -> dict[int, int]:
    from abcspec.analysis.keys.json_lines import objects_with_lines
    from abcspec.benchmark.records import TASK_FILE_LIMIT

    return {_digest(record): line for record, line in objects_with_lines(read_text(path, TASK_FILE_LIMIT))}


def _digest(record: dict[str, Any]) -> int:
    return hash(json.dumps(record, default=str))
