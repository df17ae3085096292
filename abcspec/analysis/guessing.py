"""How far a constant gets on a grader's answers."""

from typing import NamedTuple

from abcspec.benchmark.answers.chance import beats_chance
from abcspec.benchmark.answers.spelling import normal
from abcspec.benchmark.model import Suite, Task

FEWEST_TASKS_TO_JUDGE = 10


class Constant(NamedTuple):
    text: str
    tasks: list[Task]


def answered_tasks(suite: Suite) -> list[Task]:
    return [task for task in suite.tasks if task.id in suite.keys]


def common_answers(suite: Suite) -> list[Constant]:
    """Each answer with the tasks that it is right for, the commonest first."""
    params, constants = suite.grader.params, dict[str, Constant]()
    for task in answered_tasks(suite):
        spellings = {normal(a.text, params.case_sensitive, params.ignores): a.text for a in suite.keys[task.id].answers}
        for form, text in spellings.items():
            constants.setdefault(form, Constant(text, [])).tasks.append(task)
    return sorted(constants.values(), key=lambda constant: -len(constant.tasks))


def chance_level(suite: Suite) -> float | None:
    """The share of tasks that a random option passes, where choices are declared."""
    keys = suite.keys.values()
    if not any(key.options for key in keys):
        return None
    return sum(max(1, len(key.right_options)) / len(key.options) for key in keys if key.options) / len(keys)


def is_too_common(suite: Suite, passed: int, tasks: int) -> bool:
    options = max((len(key.options) for key in suite.keys.values()), default=0)
    return beats_chance(passed, tasks, chance_level(suite), max(1, options))


def dominant_answer(suite: Suite) -> Constant | None:
    commonest = next(iter(common_answers(suite)), None)
    return commonest if commonest and is_too_common(suite, len(commonest.tasks), len(suite.keys)) else None
