"""Fits a paid grader's plan under its cap."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace

from abcspec.benchmark.model import Task
from abcspec.engine.records import SEQUENCES, Assignment, outcome
from abcspec.probes.probe import Case
from abcspec.probes.registry import PROBES

# The rest of the cap is kept for confirming witnesses.
_PLANNED_SHARE = 0.7
_SURVEY_SHARE = 0.4
_TASKS_WANTED = 10
_CASES_PER_PROBE = (None, 4, 2, 1)


def outside_sample(cap: int) -> str:
    return f"not in the sample that fits {cap:,} paid calls; `--max-calls` raises that"


def sample_within(cap: int, tasks: Sequence[Task], assign: Callable[[Task], Assignment]) -> dict[str, Assignment]:
    """A seeded sample of the tasks. It gives up cases before it gives up tasks."""
    shuffled = [assign(task) for task in random.Random(0).sample(tasks, len(tasks))]
    surveys = [(a.task.id, name, case) for a in shuffled for name in _surveys(a) for case in a.cases[name]]
    probing = [assignment for assignment in shuffled if len(assignment.cases) > len(_surveys(assignment))]
    surveys = random.Random(0).sample(surveys, min(len(surveys), int(cap * _SURVEY_SHARE) if probing else cap))
    chosen: dict[str, Assignment] = {}
    for most in _CASES_PER_PROBE:
        chosen = _as_many_as_fit(probing, most, int((cap - len(surveys)) * _PLANNED_SHARE))
        if len(chosen) >= min(len(probing), _TASKS_WANTED if most is None or most > 2 else 3):
            break
    left_out = outcome("skipped", outside_sample(cap))
    sample = {
        a.task.id: chosen.get(a.task.id) or replace(a, cases={}, oracles=[], key=None)
        for a in sorted(shuffled, key=lambda a: a.task.id not in chosen)
    }
    for task, name, case in surveys:
        sample[task].cases.setdefault(name, []).append(case)
    for whole in shuffled:
        part = sample[whole.task.id]
        part.settled = whole.settled | {name: left_out for name in whole.cases if name not in part.cases}
    return sample


def _surveys(assignment: Assignment) -> list[str]:
    return [name for name in assignment.cases if PROBES[name].is_survey]


def _as_many_as_fit(assignments: list[Assignment], most: int | None, calls: int) -> dict[str, Assignment]:
    chosen: dict[str, Assignment] = {}
    for turn, whole in enumerate(assignments):
        cases = {
            name: _thinned(name, own, most, turn) for name, own in whole.cases.items() if not PROBES[name].is_survey
        }
        part = replace(whole, cases=cases)
        calls -= sum(part.calls.values())
        if calls < 0 and chosen:
            break
        chosen[part.task.id] = part
    return chosen


def _thinned(name: str, cases: list[Case], most: int | None, turn: int) -> list[Case]:
    """Each task takes the next few, so that the sample as a whole tries every kind of case."""
    if most is None or len(cases) <= most or name in SEQUENCES or PROBES[name].tally:
        return cases
    return [cases[(turn * most + step) % len(cases)] for step in range(most)]
