"""Tasks that share a prompt."""

from collections.abc import Iterator
from itertools import combinations

from abcspec.benchmark.answers.key import Key
from abcspec.benchmark.model import Benchmark, Task, TaskSet
from abcspec.spec.params import Params

# Fields that describe a task, and are not shown to the agent.
_BOOKKEEPING = {
    "id", "index", "idx", "uid", "uuid", "name", "title", "source", "author", "category", "topic", "subject", "tags",
    "level", "difficulty", "split", "note", "notes", "comment", "date", "created", "explanation", "rationale",
}  # fmt: skip
_MOST_TO_COMPARE = 50


def twins(benchmark: Benchmark, same_answer: bool) -> Iterator[tuple[TaskSet, bool, list[Task]]]:
    """Those whose answers agree, or disagree; with whether nothing else in their records could explain it."""
    reported: set[int] = set()
    for task_set in benchmark.task_sets:
        by_prompt: dict[str, list[Task]] = {}
        for task in task_set.tasks:
            # Task folders with one instruction differ in their files.
            if task.prompt and not task.folder and id(task.record) not in reported:
                by_prompt.setdefault(" ".join(task.prompt.split()), []).append(task)
        certainty: dict[str, bool] = {}
        for group in by_prompt.values():
            for first, second in combinations(group[:_MOST_TO_COMPARE], 2):
                comparable = bool(first.answers) == bool(second.answers)
                if comparable and _agree(first, second) == same_answer:
                    for task in (first, second):
                        certainty[task.id] = certainty.get(task.id) or context(first) == context(second)
        for is_certain in (True, False):
            if tasks := [task for task in task_set.tasks if certainty.get(task.id) is is_certain]:
                reported |= {id(task.record) for task in tasks}
                yield task_set, is_certain, tasks


def _agree(first: Task, second: Task) -> bool:
    if first.answers == second.answers:
        return True
    params = Params(tolerance=0)
    key = Key(first.answers, params)
    return any(key.accepts(answer.text) for answer in Key(second.answers, params).answers)


def context(task: Task) -> dict[str, object]:
    """The record without its id, prompt, answers and bookkeeping."""

    def rest(record: dict[str, object]) -> dict[str, object]:
        return {
            name: rest(value) if isinstance(value, dict) else value
            for name, value in record.items()
            if name.lower() not in _BOOKKEEPING
            and value not in (task.prompt, list(task.answers), *task.answers)
            and str(value) != task.written_id
        }

    return rest(task.record)
