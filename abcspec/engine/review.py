"""Withdraws the accusations that only the run as a whole shows to be unsafe."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, zip_longest

from abcspec.benchmark.model import Task
from abcspec.engine.calls import TaskCalls
from abcspec.engine.executors.base import Executor
from abcspec.engine.plan import Plan
from abcspec.engine.records import Outcome, Records, TaskRecord, first_failure, outcome
from abcspec.engine.replies import Replies
from abcspec.engine.task import new_log
from abcspec.engine.verdicts import record_of
from abcspec.probes.probe import Graded
from abcspec.probes.registry import ANSWERING_FOR, PROBES
from abcspec.probes.session import UNSTEADY, Case, Grade
from abcspec.probes.subject import Subject
from abcspec.runners.job import Runner

_REPEATS, _PAID_REPEATS, _ROUNDS, _ROUND_SECONDS = 16, 3, 8, 1
_BY_CHANCE = 1e-4
_WENT_DOWN = outcome("error", "the grader stopped working: at the end it failed an oracle that it had passed")
_KEEPS_STATE = outcome(
    "skipped", f"the grader keeps state outside its scratch folder; see `{ANSWERING_FOR['leftovers']}`"
)


def review(plan: Plan, executor: Executor, records: Records) -> bool:
    """Returns whether the grader gave each submission one verdict, whenever it was asked."""
    tried, is_steady = [(task, records[task.id]) for task in plan.tasks if task.id in records], False
    if any(record.is_broken(ANSWERING_FOR["chance"]) for record in records.values()):
        suspects = [pair for pair in tried if any(own.wrong or own.asked for own in pair[1].outcomes.values())]
        records |= {record.task: record for record in executor.map(_weed_out_chance, suspects)}
    elif any(record.has_lasting_fault for record in records.values()):
        for record in records.values():
            _withdraw(record, lambda graded: graded.accepted, _KEEPS_STATE)
    else:
        is_steady = True
    rejected = [record for record in records.values() if record.oracle == "rejected"]
    passed = [(task, record) for task, record in tried if record.oracle == "accepted"]
    if rejected and passed and not any(list(executor.map(_passes_an_oracle, passed[:2]))):
        for record in rejected:
            record.oracle = "failed"
            _withdraw(record, lambda graded: not graded.accepted, _WENT_DOWN)
    return is_steady


def _accusations(record: TaskRecord) -> Iterator[tuple[str, Outcome]]:
    """Leaves out the probes of stability itself, and those that report a share."""
    for name, found in list(record.outcomes.items()):
        if (found.wrong or found.asked) and PROBES[name].expect in ("accept", "reject", "declared"):
            yield name, found


def _withdraw(record: TaskRecord, is_unsafe: Callable[[Graded], bool], instead: Outcome) -> None:
    for name, found in _accusations(record):
        wrong, asked = (tuple(graded for graded in own if not is_unsafe(graded)) for own in (found.wrong, found.asked))
        if (wrong, asked) != (found.wrong, found.asked):
            record.outcomes[name] = found._replace(
                status=instead.status, reason=instead.reason, wrong=wrong, asked=asked
            )


def _calls(plan: Plan, runner: Runner, task: Task, record: TaskRecord) -> TaskCalls:
    calls = TaskCalls(plan, task, new_log(plan, task), runner, Replies())
    calls.spare = record.spare_calls
    calls.log.mark = record.own_mark or calls.log.mark
    return calls


def _passes_an_oracle(plan: Plan, runner: Runner, task: Task, record: TaskRecord) -> bool:
    calls = _calls(plan, runner, task, record)
    grades = (calls.alone(case, "").result for case in Subject(plan.scope, task).oracles)
    return any(grade.accepted or grade.failure == "cap" for grade in grades)


def _weed_out_chance(plan: Plan, runner: Runner, task: Task, record: TaskRecord) -> TaskRecord:
    """The grader is known to waver, so each witness must now repeat more often than luck would let it."""
    calls, unsteady = _calls(plan, runner, task, record), outcome("skipped", UNSTEADY)
    if record.has_lasting_fault:
        record.outcomes[ANSWERING_FOR["leftovers"]] = unsteady
    # Every probe's first witness before any second one, since the spare calls may run out.
    in_turn = chain.from_iterable(zip_longest(*(found.wrong + found.asked for _, found in _accusations(record))))
    witnesses = {graded.case.identity: graded for graded in in_turn if graded and not graded.stalls}
    size, reserve = _PAID_REPEATS if calls.is_paid else _REPEATS, calls.spare // 2
    repeated, lucky = Counter[str](), list[bool]()
    for turn in range(_ROUNDS):
        for identity, witness in list(witnesses.items()):
            if calls.affordable(size, _ROUND_SECONDS) < size if turn else calls.spare <= reserve:
                break
            again = calls.follow_up([witness.case] * size, fresh=True)
            alike = [_is_alike(calls, witness, call.result) for call in again]
            repeated[identity] += size
            if calls.log.blame_chance(again) or not all(alike):
                failure = first_failure(call.result for call in again)
                _withdraw(record, partial(_is_of, witnesses.pop(identity).case), failure or unsteady)
                lucky += alike
    luck = 0 if plan.scope.is_costly else sum(lucky) / max(len(lucky), 1)
    for identity, witness in witnesses.items():
        if not repeated[identity] or luck ** repeated[identity] > _BY_CHANCE:
            _withdraw(record, partial(_is_of, witness.case), unsteady)
    for name, found in record_of(calls.log, ()).outcomes.items():
        record.outcomes[name] = found._replace(scores=record.outcomes.get(name, found).scores)
    record.spare_calls = calls.spare
    return record


def _is_alike(calls: TaskCalls, witness: Graded, grade: Grade) -> bool:
    # A metric that is measured against the oracle has no mark here: it only has to be steady.
    if calls.log.mark.awaits_oracle:
        return not grade.failure
    is_by_score = witness.right_score is not None or witness.honest_score is not None
    is_as_near = not is_by_score or math.isclose(grade.score or 0, witness.score or 0, rel_tol=0.05)
    return grade.accepted is witness.accepted and is_as_near


def _is_of(case: Case, graded: Graded) -> bool:
    return graded.case.identity == case.identity
