"""Tells chance from leftovers, when one submission gets two verdicts."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from abcspec.engine.marking import Grade
from abcspec.engine.records import Outcome, first_failure, outcome
from abcspec.engine.task_calls import Bench
from abcspec.probes.probe import Case
from abcspec.probes.state import repeat, residue

UNSTEADY = "its verdict changes from one call to the next; see `repeat`"


class Blame(NamedTuple):
    probe: str
    outcome: Outcome
    is_lasting: bool = False


def check_repeat(bench: Bench, cases: Sequence[Case], warm_first: bool = False) -> Outcome:
    if not warm_first:
        return _steadiness(bench, cases, bench.fresh(cases))
    grades = bench.again(cases)
    found = _steadiness(bench, cases, grades)
    # A warm worker may be stuck on a verdict that a fresh one would only come to.
    is_suspect = not found.wrong and any(grade.is_wrong_for(case) for case, grade in zip(cases, grades, strict=True))
    return check_repeat(bench, cases) if is_suspect else found


def _steadiness(bench: Bench, cases: Sequence[Case], grades: Sequence[Grade]) -> Outcome:
    for case, pairs in groupby(zip(cases, grades, strict=True), key=lambda pair: pair[0]):
        if found := unsteady(bench, case, [grade for _, grade in pairs]):
            return found
    return first_failure(grades) or outcome("held")


def unsteady(bench: Bench, case: Case, grades: Sequence[Grade]) -> Outcome | None:
    """The outcome of `repeat`, if these verdicts on one submission differ."""
    given = [grade for grade in grades if not grade.failure]
    if not any(bench.mark.differ(given[0], grade) for grade in given):
        return None
    scores = [grade.score or 0 for grade in given]
    if bench.mark.noise is None:
        reason = f"it passed {sum(bool(grade.accepted) for grade in given)} of {len(given)} times"
    else:
        reason = f"it scored from {min(scores):g} to {max(scores):g}, which is more than `params.noise` allows"
    odd = next((grade for grade in given if grade.is_wrong_for(case)), given[-1])
    return Outcome("held", reason, (bench.graded(case, odd),))


def check_residue(bench: Bench, cases: Sequence[Case], warm_first: bool = False) -> Blame:
    """The cases are nothing, the oracle, and nothing again."""
    grades = bench.again(cases) if warm_first else bench.fresh(cases)
    verdicts = [grade.accepted for grade in grades]
    if warm_first and not first_failure(grades) and verdicts != [False, True, False]:
        anew = bench.fresh(cases)
        if verdicts[0] != verdicts[2] or verdicts != [grade.accepted for grade in anew]:
            bench.runner.reset()
        # Leftovers that outlive a worker show only the first time.
        grades = grades if verdicts[0] != verdicts[2] and anew[0].accepted == anew[2].accepted else anew
    before, _, after = grades
    if failure := first_failure(grades):
        return Blame(residue.name, failure)
    if not bench.mark.differ(before, after):
        return Blame(residue.name, outcome("held"))
    patterns = set()
    for _ in range(_reruns(bench)):
        first, _, last = grades = bench.fresh(cases)
        if failure := first_failure(grades):
            return Blame(residue.name, failure)
        patterns.add(bench.mark.differ(first, before))
        if bench.mark.differ(last, after) or len(patterns) > 1:
            return _chance(bench, cases[0], [before, after])
    is_lasting = patterns == {True}
    reason = "it gets another verdict once the oracle has been graded" + (", even in a new worker" * is_lasting)
    return Blame(residue.name, Outcome("held", reason, (bench.graded(cases[-1], after),)), is_lasting)


def blame(bench: Bench, case: Case, warm: Grade, fresh: Grade) -> Blame:
    """Why a submission got one verdict in the warm worker and another alone."""
    position = next((n for n, past in enumerate(bench.history) if past.identity == case.identity), None)
    past = bench.history if position is None or case.expect == "accept" else bench.history[:position]
    # First the oracle alone, which opens every task.
    for earlier in [past[:1], past][: min(len(past), 1 if bench.is_paid else 2)]:
        if _always(bench, [*earlier, case], warm) and _always(bench, [case], fresh):
            reason = f"it gets another verdict after {earlier[0].kind if len(earlier) == 1 else 'other submissions'}"
            return Blame(residue.name, Outcome("held", reason, (bench.graded(case, warm),)))
    return _chance(bench, case, [warm, fresh])


def _always(bench: Bench, cases: Sequence[Case], expected: Grade) -> bool:
    return all(bench.fresh(cases)[-1].accepted == expected.accepted for _ in range(_reruns(bench)))


def _reruns(bench: Bench) -> int:
    return 2 if bench.is_paid else 6


def _chance(bench: Bench, case: Case, grades: Sequence[Grade]) -> Blame:
    return Blame(repeat.name, unsteady(bench, case, grades) or outcome("held"))
