"""Fits a paid grader's plan under its cap."""

import random
from collections.abc import Sequence

from abcspec.benchmark.model import Task
from abcspec.engine.plan import Plan, Quota
from abcspec.engine.rehearsal import Rehearsal, rehearse

# The rest of the cap is kept for confirming witnesses.
_PLANNED_SHARE = 0.7
_SURVEY_SHARE = 0.4
_TASKS_WANTED = 10
_CASES_PER_PROBE = (None, 4, 2, 1)


def sample_within(cap: int, plan: Plan) -> dict[str, Quota]:
    """A seeded sample of the tasks, in the order in which they run. It gives up cases before it gives up tasks."""
    shuffled = random.Random(0).sample(plan.own_tasks, len(plan.own_tasks))
    plan.scope.task_ids = [task.id for task in shuffled]
    wholes = [(task, rehearse(plan, task, None)) for task in shuffled]
    surveyed = {call.probe for _, whole in wholes for call in whole.calls if call.role == "survey"}
    surveys = [
        (t.id, name, n) for t, whole in wholes for name in sorted(surveyed) for n in range(whole.cases.get(name, 0))
    ]
    probing = [(task, whole) for task, whole in wholes if whole.cases.keys() - surveyed]
    surveys = random.Random(0).sample(surveys, min(len(surveys), int(cap * _SURVEY_SHARE) if probing else cap))
    sample: dict[str, Quota] = {}
    for most in _CASES_PER_PROBE:
        sample = _as_many_as_fit(plan, probing, surveyed, most, int((cap - len(surveys)) * _PLANNED_SHARE))
        if len(sample) >= min(len(probing), _TASKS_WANTED if most is None or most > 2 else 3):
            break
    for task, name, number in surveys:
        quota = sample.setdefault(task, {})
        quota[name] = {number, *(quota.get(name) or ())}
    return sample


def _as_many_as_fit(
    plan: Plan, wholes: Sequence[tuple[Task, Rehearsal]], surveyed: set[str], most: int | None, calls: int
) -> dict[str, Quota]:
    chosen: dict[str, Quota] = {}
    for turn, (task, whole) in enumerate(wholes):
        quota: Quota = {}
        for name, cases in whole.cases.items():
            if most is not None and cases > most and name not in whole.unforeseen and not plan.by_name[name].tally:
                # Each task takes the next few, so that the sample as a whole tries every kind of case.
                quota[name] = {(turn * most + step) % cases for step in range(most)}
            elif name not in surveyed:
                quota[name] = None
        calls -= len(rehearse(plan, task, quota).calls)
        if calls < 0 and chosen:
            break
        chosen[task.id] = quota
    return chosen
