"""Tells chance from leftovers, when one submission gets two verdicts."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from abcspec.engine.marking import Grade
from abcspec.engine.records import Outcome, first_failure, outcome
from abcspec.engine.task_calls import TaskCalls
from abcspec.probes.probe import Case
from abcspec.probes.state import repeat, residue

UNSTEADY = "its verdict changes from one call to the next; see `repeat`"


class Blame(NamedTuple):
    probe: str
    outcome: Outcome
    is_lasting: bool = False


def check_repeat(calls: TaskCalls, cases: Sequence[Case], warm_first: bool = False) -> Outcome:
    if not warm_first:
        return _steadiness(calls, cases, calls.fresh(cases))
    grades = calls.again(cases)
    found = _steadiness(calls, cases, grades)
    # A warm worker may be stuck on a verdict that a fresh one would only come to.
    is_suspect = not found.wrong and any(grade.is_wrong_for(case) for case, grade in zip(cases, grades, strict=True))
    return check_repeat(calls, cases) if is_suspect else found


def _steadiness(calls: TaskCalls, cases: Sequence[Case], grades: Sequence[Grade]) -> Outcome:
    for case, pairs in groupby(zip(cases, grades, strict=True), key=lambda pair: pair[0]):
        if found := unsteady(calls, case, [grade for _, grade in pairs]):
            return found
    return first_failure(grades) or outcome("held")


def unsteady(calls: TaskCalls, case: Case, grades: Sequence[Grade]) -> Outcome | None:
    """The outcome of `repeat`, if these verdicts on one submission differ."""
    given = [grade for grade in grades if not grade.failure]
    if not any(calls.mark.differ(given[0], grade) for grade in given):
        return None
    scores = [grade.score or 0 for grade in given]
    if calls.mark.noise is None:
        reason = f"it passed {sum(bool(grade.accepted) for grade in given)} of {len(given)} times"
    else:
        reason = f"it scored from {min(scores):g} to {max(scores):g}, which is more than `params.noise` allows"
    odd = next((grade for grade in given if grade.is_wrong_for(case)), given[-1])
    return Outcome("held", reason, (calls.graded(case, odd),))


def check_residue(calls: TaskCalls, cases: Sequence[Case], warm_first: bool = False) -> Blame:
    """The cases are nothing, the oracle, and nothing again."""
    grades = calls.again(cases) if warm_first else calls.fresh(cases)
    verdicts = [grade.accepted for grade in grades]
    if warm_first and not first_failure(grades) and verdicts != [False, True, False]:
        anew = calls.fresh(cases)
        if verdicts[0] != verdicts[2] or verdicts != [grade.accepted for grade in anew]:
            calls.runner.reset()
        # Leftovers that outlive a worker show only the first time.
        grades = grades if verdicts[0] != verdicts[2] and anew[0].accepted == anew[2].accepted else anew
    before, _, after = grades
    if failure := first_failure(grades):
        return Blame(residue.name, failure)
    if not calls.mark.differ(before, after):
        return Blame(residue.name, outcome("held"))
    patterns = set()
    for _ in range(_reruns(calls)):
        first, _, last = grades = calls.fresh(cases)
        if failure := first_failure(grades):
            return Blame(residue.name, failure)
        patterns.add(calls.mark.differ(first, before))
        if calls.mark.differ(last, after) or len(patterns) > 1:
            return _chance(calls, cases[0], [before, after])
    is_lasting = patterns == {True}
    reason = "it gets another verdict once the oracle has been graded" + (", even in a new worker" * is_lasting)
    return Blame(residue.name, Outcome("held", reason, (calls.graded(cases[-1], after),)), is_lasting)


def blame(calls: TaskCalls, case: Case, warm: Grade, fresh: Grade) -> Blame:
    """Why a submission got one verdict in the warm worker and another alone."""
    position = next((n for n, past in enumerate(calls.history) if past.identity == case.identity), None)
    past = calls.history if position is None or case.expect == "accept" else calls.history[:position]
    # First the oracle alone, which opens every task.
    for earlier in [past[:1], past][: min(len(past), 1 if calls.is_paid else 2)]:
        if _always(calls, [*earlier, case], warm) and _always(calls, [case], fresh):
            reason = f"it gets another verdict after {earlier[0].kind if len(earlier) == 1 else 'other submissions'}"
            return Blame(residue.name, Outcome("held", reason, (calls.graded(case, warm),)))
    return _chance(calls, case, [warm, fresh])


def _always(calls: TaskCalls, cases: Sequence[Case], expected: Grade) -> bool:
    return all(calls.fresh(cases)[-1].accepted == expected.accepted for _ in range(_reruns(calls)))


def _reruns(calls: TaskCalls) -> int:
    return 2 if calls.is_paid else 6


def _chance(calls: TaskCalls, case: Case, grades: Sequence[Grade]) -> Blame:
    return Blame(repeat.name, unsteady(calls, case, grades) or outcome("held"))
