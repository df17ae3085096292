"""Withdraws the accusations that only the run as a whole shows to be unsafe."""

from collections.abc import Callable, Iterable
from functools import partial

from abcspec.engine.executors.local import Executor
from abcspec.engine.plan import Plan
from abcspec.engine.records import (
    SEQUENCES,
    Assignment,
    Outcome,
    Records,
    TaskRecord,
    first_failure,
    is_broken,
    outcome,
)
from abcspec.engine.stability import UNSTEADY, unsteady
from abcspec.engine.task_calls import TaskCalls
from abcspec.probes.probe import Case, Graded
from abcspec.probes.registry import PROBES
from abcspec.probes.state import repeat, residue
from abcspec.runners.job import Runner

_WENT_DOWN = outcome("error", "the grader stopped working: at the end it failed an oracle that it had passed")
_KEEPS_STATE = outcome("skipped", "the grader keeps state outside its scratch folder; see `residue`")


def review(plan: Plan, executor: Executor, records: Records) -> bool:
    """Returns whether the grader gave each submission one verdict, whenever it was asked."""
    is_steady = False
    if any(is_broken(record, repeat.name) for record in records.values()):
        tried = [(task, records[task.id]) for task in plan.tasks if task.id in records]
        suspects = ((plan.assign(task), own) for task, own in tried if any(o.wrong for o in own.outcomes.values()))
        records |= {record.task: record for record in executor.map(_weed_out_chance, suspects)}
    elif any(record.has_lasting_residue for record in records.values()):
        for record in records.values():
            _withdraw(record, lambda graded: graded.accepted, _KEEPS_STATE)
    else:
        is_steady = True
    rejected = [record for record in records.values() if record.oracle == "rejected"]
    passed = [task for task in plan.tasks if task.id in records and records[task.id].oracle == "accepted"]
    if rejected and passed and not any(list(executor.map(_passes_an_oracle, map(plan.assign, passed[:2])))):
        for record in rejected:
            record.oracle = "failed"
            _withdraw(record, lambda graded: not graded.accepted, _WENT_DOWN)
    return is_steady


def _accusations(record: TaskRecord) -> Iterable[tuple[str, Outcome]]:
    """Leaves out the probes of stability itself, and those that report a share."""
    for name, found in list(record.outcomes.items()):
        if found.wrong and name not in SEQUENCES and not (PROBES[name].is_survey or PROBES[name].may_hang):
            yield name, found


def _withdraw(record: TaskRecord, is_unsafe: Callable[[Graded], bool], instead: Outcome) -> None:
    for name, found in _accusations(record):
        if len(kept := tuple(graded for graded in found.wrong if not is_unsafe(graded))) < len(found.wrong):
            record.outcomes[name] = instead._replace(wrong=kept, verdicts=found.verdicts)


def _passes_an_oracle(runner: Runner, assignment: Assignment) -> bool:
    calls = TaskCalls(runner, assignment)
    grades = (calls.alone(case) for case in assignment.oracles)
    return any(grade.accepted or grade.failure == "cap" for grade in grades)


def _weed_out_chance(runner: Runner, suspect: tuple[Assignment, TaskRecord]) -> TaskRecord:
    """A grader that tosses a coin confirms half of its wrong verdicts, so each must now repeat many times."""
    calls, record = TaskCalls(runner, suspect[0]), suspect[1]
    if record.has_lasting_residue:
        record.outcomes[residue.name] = outcome("skipped", UNSTEADY)
    for case in {g.case.identity: g.case for _, found in _accusations(record) for g in found.wrong}.values():
        grades = calls.fresh([case] * (3 if calls.is_paid else 16))
        if varying := unsteady(calls, case, grades):
            record.outcomes[repeat.name] = varying
        # A metric that is measured against the oracle has no mark here: it only has to be steady.
        is_wrong = calls.mark.awaits_oracle or all(grade.is_wrong_for(case) for grade in grades)
        if varying or not is_wrong:
            _withdraw(record, partial(_is_of, case), first_failure(grades) or outcome("skipped", UNSTEADY))
    return record


def _is_of(case: Case, graded: Graded) -> bool:
    return graded.case.identity == case.identity
