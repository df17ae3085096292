"""A plug-in's function as a `Rule`."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from abcspec import plugin
from abcspec.benchmark.model import Benchmark, Task, TaskSet
from abcspec.benchmark.plugins import Plugged
from abcspec.benchmark.views import task_view
from abcspec.lint.rule import Problem, Rule


def as_rule(plugged: Plugged) -> Rule:
    def check(benchmark: Benchmark) -> Iterator[Problem]:
        originals = benchmark.once(_tasks)
        views = [task_view(task) for _, task in originals]
        # By identity, since the tasks of two graders may share an id.
        origin = {id(view): original for view, original in zip(views, originals, strict=True)}

        def check_problem(found: Any) -> None:
            if not isinstance(found, plugin.Problem) or not isinstance(found.message, str):
                raise TypeError(f'it must yield `Problem("message")`, and it yielded a {type(found).__name__}')
            if not isinstance(found.at, list | tuple) or not all(isinstance(key, str | int) for key in found.at):
                raise TypeError('`at` must be a list of keys and indexes, such as ["tools", 0]')
            if not isinstance(found.tasks, list | tuple) or not all(id(task) in origin for task in found.tasks):
                raise TypeError("`tasks` must be a list of tasks from `benchmark.tasks`")

        seen = plugin.Benchmark(spec=deepcopy(benchmark.document.value), folder=benchmark.folder, tasks=tuple(views))
        for found in plugged.results([seen], benchmark.secrets, check_problem):
            own = [origin[id(task)] for task in found.tasks]
            at = tuple(found.at) or (own[0][0].at("from") if own else ("name",))
            yield Problem(found.message, at, tasks=[task for _, task in own], of=len(views))

    return Rule(plugged.name, tuple(plugged.options["items"]), plugged.options["severity"], check, plugged.page)


def _tasks(benchmark: Benchmark) -> list[tuple[TaskSet, Task]]:
    """Each record once, as it is first read."""
    by_record: dict[int, tuple[TaskSet, Task]] = {}
    for task_set in benchmark.task_sets:
        for task in task_set.tasks:
            by_record.setdefault(id(task.record), (task_set, task))
    return list(by_record.values())
