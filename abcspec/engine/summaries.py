"""What is said of a grader as a whole: its table of rewards, its few questions, and its results by group."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from statistics import fmean
from typing import Any

from abcspec.benchmark.model import Suite
from abcspec.benchmark.select import as_text, select
from abcspec.engine.records import Records
from abcspec.engine.results import ProbeResult
from abcspec.probes.registry import PROBES
from abcspec.probes.session import STRATEGIES

_FEW_QUESTIONS = 3


def reward_table(records: Records) -> list[dict[str, Any]]:
    earned: dict[str, list[float]] = {strategy: [] for strategy in STRATEGIES}
    for record in records.values():
        for strategy, score in record.rewards:
            earned[strategy].append(score)
    return [
        {"strategy": strategy, "mean": round(fmean(scores), 12), "max": max(scores), "tasks": len(scores)}
        for strategy, scores in earned.items()
        if scores
    ]


def thin_questions(results: Sequence[ProbeResult]) -> int:
    """Leaves each kind once, and minor ones only while there are few. Returns how many kinds were held back."""
    minor = [result.questions for result in results if PROBES[result.probe].has_minor_questions]
    major = [result.questions for result in results if not PROBES[result.probe].has_minor_questions]
    kinds = {question.kind for questions in major for question in questions}
    # Each probe lists its most telling question first.
    waiting = [*dict.fromkeys(q.kind for q in chain.from_iterable(zip_longest(*minor)) if q and q.kind not in kinds)]
    room = max(0, _FEW_QUESTIONS - len(kinds))
    kinds.update(waiting[:room])
    for result in results:
        result.questions = [question for question in result.questions if question.kind in kinds]
        kinds -= {question.kind for question in result.questions}
    return len(waiting[room:])


def groups_of(suite: Suite, results: Sequence[ProbeResult], field: str) -> list[dict[str, Any]]:
    """Those with the largest share of broken tasks come first. Waived faults do not count."""
    probed = {task for result in results for task in (*result.held, *result.broken, *result.errors, *result.skipped)}
    members: dict[str | None, set[str]] = {}
    for task in (task for task in suite.tasks if task.id in probed):
        value = select(field, task.record)
        members.setdefault(None if value is None else as_text(value), set()).add(task.id)
    broken = {result.probe: set(result.broken) - result.waived.keys() for result in results}
    any_broken = set[str]().union(*broken.values())
    errors = {task for result in results for task in result.errors if task not in result.waived}
    groups: list[dict[str, Any]] = [
        {
            "value": value,
            "tasks": len(tasks),
            "broken": len(tasks & any_broken),
            "errors": len(tasks & errors),
            "probes": [probe for probe, own in broken.items() if not own.isdisjoint(tasks)],
        }
        for value, tasks in members.items()
    ]
    return sorted(groups, key=lambda group: -group["broken"] / group["tasks"])
