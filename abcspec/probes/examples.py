"""A few tasks of each kind, on which the probes of how a reply is read are run."""

import re
from collections import Counter
from collections.abc import Iterator

from abcspec.benchmark.model import Suite, Task

FIRST_TASKS = 12
NOT_AN_EXAMPLE = (
    f"it runs on the first {FIRST_TASKS} tasks and on two of each other kind, unless asked for with `--probe`"
)
_OF_EACH_KIND, _MOST_KINDS = 2, 100
# One reward function often serves many kinds of task, and tells them apart by such a field.
_KIND_FIELDS = ("data_source", "source", "dataset", "subset", "task", "task_type", "type", "category", "ability")
_SHAPES = (re.compile(r"[^\W\d]+(?: [^\W\d]+)*"), re.compile(r"\d+"))
_LONGEST_SHAPE = 6


def one_of_each_kind(suite: Suite) -> set[str]:
    """The ids of the first tasks with each shape of answer, such as a fraction or a list, from each source."""
    seen, chosen = Counter[tuple[str, ...]](), set[str]()
    for task, source in _with_sources(suite):
        answer = key.first.text[:40] if (key := suite.keys.get(task.id)) else ""
        shape = _SHAPES[1].sub("0", _SHAPES[0].sub("a", answer))[:_LONGEST_SHAPE]
        for kind in (source, (*source, shape)):
            if seen[kind] < _OF_EACH_KIND and (kind == source or kind in seen or len(seen) < _MOST_KINDS):
                seen[kind] += 1
                chosen.add(task.id)
    return chosen


def first_of_each_source(suite: Suite) -> set[str]:
    firsts = {source: task.id for task, source in reversed(list(_with_sources(suite)))}
    return set(firsts.values()) if len(firsts) > 1 else set()


def _with_sources(suite: Suite) -> Iterator[tuple[Task, tuple[str, ...]]]:
    fields = [name for name in _KIND_FIELDS if _names_a_kind(suite.tasks, name)][:1]
    return ((task, tuple(str(task.record.get(name)) for name in fields)) for task in suite.tasks)


def _names_a_kind(tasks: list[Task], field: str) -> bool:
    values = {value for task in tasks if isinstance(value := task.record.get(field), str)}
    return 1 < len(values) <= min(len(tasks) // 2, 2 * _MOST_KINDS)
