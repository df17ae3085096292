from collections.abc import Iterator

from abcspec._util.phrases import count
from abcspec.benchmark.model import Benchmark
from abcspec.lint.rule import WARNING, Outcome, Problem, rule


@rule("task-count", items=["T.7"], severity=WARNING)
def task_count(benchmark: Benchmark) -> Iterator[Outcome]:
    """There are more or fewer tasks than `tasks.count` says.

    A file may be cut short, or a filter may be wrong.

    Fix: restore the tasks, or correct the count.

    Bad:
        tasks: {inline: [{id: a}, {id: b}], count: 3}

    Good:
        tasks: {inline: [{id: a}, {id: b}], count: 2}
    """
    for task_set in benchmark.task_sets:
        expected, found = task_set.settings.count, len(task_set.tasks)
        if expected and found and expected != found:
            yield Problem(
                f"the spec says {count(expected, 'task')}, and the data holds {found:,}", task_set.at("count")
            )
