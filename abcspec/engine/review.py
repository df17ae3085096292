"""Withdraws the accusations that only the run as a whole shows to be unsafe."""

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
from abcspec.probes.session import UNSTEADY, Case
from abcspec.probes.subject import Subject
from abcspec.runners.job import Runner

_REPEATS, _PAID_REPEATS, _MORE_ROUNDS, _ROUND_SECONDS = 16, 3, 7, 1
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
    passed = [(task, records[task.id].spare_calls) for task, record in tried if record.oracle == "accepted"]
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


def _calls(plan: Plan, runner: Runner, task: Task, spare: int) -> TaskCalls:
    calls = TaskCalls(plan, task, new_log(plan, task), runner, Replies())
    calls.spare = spare
    return calls


def _passes_an_oracle(plan: Plan, runner: Runner, task: Task, spare: int) -> bool:
    calls = _calls(plan, runner, task, spare)
    grades = (calls.alone(case, "").result for case in Subject(plan.scope, task).oracles)
    return any(grade.accepted or grade.failure == "cap" for grade in grades)


def _weed_out_chance(plan: Plan, runner: Runner, task: Task, record: TaskRecord) -> TaskRecord:
    """The grader is known to waver, so each witness must now repeat many times."""
    calls, unsteady = _calls(plan, runner, task, record.spare_calls), outcome("skipped", UNSTEADY)
    if record.has_lasting_fault:
        record.outcomes[ANSWERING_FOR["leftovers"]] = unsteady
    # Every probe's first witness before any second one, since the spare calls may run out.
    in_turn = chain.from_iterable(zip_longest(*(found.wrong + found.asked for _, found in _accusations(record))))
    witnesses, reserve = list({graded.case.identity: graded for graded in in_turn if graded}.values()), calls.spare // 2

    def repeats(witness: Graded, is_tried: bool = True) -> bool:
        again = (
            calls.follow_up([witness.case] * (_PAID_REPEATS if calls.is_paid else _REPEATS), True) if is_tried else []
        )
        grades = [call.result for call in again]
        # A metric that is measured against the oracle has no mark here: it only has to be steady.
        is_same = all(
            g.accepted is witness.accepted or (calls.log.mark.awaits_oracle and not g.failure) for g in grades
        )
        if calls.log.blame_chance(again) or not (is_same and again):
            _withdraw(record, partial(_is_of, witness.case), first_failure(grades) or unsteady)
            return False
        return True

    witnesses = [witness for witness in witnesses if repeats(witness, is_tried=calls.spare > reserve)]
    # What passes nine times in ten gets through one round too often.
    for _ in range(_MORE_ROUNDS):
        witnesses = [w for w in witnesses if calls.affordable(_REPEATS, _ROUND_SECONDS) < _REPEATS or repeats(w)]
    for name, found in record_of(calls.log, ()).outcomes.items():
        record.outcomes[name] = found._replace(scores=record.outcomes.get(name, found).scores)
    record.spare_calls = calls.spare
    return record


def _is_of(case: Case, graded: Graded) -> bool:
    return graded.case.identity == case.identity
