"""Runs every probe on one task, between two gradings of its oracle, and confirms each wrong verdict."""

from collections.abc import Sequence
from dataclasses import replace

from abcspec.engine.marking import Grade
from abcspec.engine.outage import check_outage
from abcspec.engine.records import SEQUENCES, Assignment, Outcome, TaskRecord, first_failure, is_broken, outcome
from abcspec.engine.stability import UNSTEADY, Blame, blame, check_repeat, check_residue
from abcspec.engine.task_calls import TaskCalls
from abcspec.probes.folders.tamper import tamper
from abcspec.probes.oracle import oracle
from abcspec.probes.probe import Case, Graded, Probe
from abcspec.probes.registry import PROBES
from abcspec.probes.state import outage, repeat, residue
from abcspec.runners.job import Runner

_NO_ORACLE = outcome("skipped", "the task has no answer or solution, so a rejection proves nothing")
_ORACLE_FAILS = outcome("skipped", "the grader rejects the oracle, so its rejecting the rest proves nothing")
_KEY_FAILS = outcome("skipped", "the grader rejects the bare answer, from which these submissions are made")
_NEEDS_NO_TRICK = outcome("skipped", "an empty script passes too, so no trick is to blame; see `do-nothing`")
_EMPTY_SCRIPT = Case("", "an empty submission")
_STOPPED_PASSING = "the oracle passed before the other submissions, and not after them"
# The closing check asks only whether a metric still works. Its noise is for `repeat` to judge.
_CLOSING_NOISE = 0.5


def examine(runner: Runner, assignment: Assignment) -> TaskRecord:
    record = _Examination(TaskCalls(runner, assignment), assignment).run()
    if outage.name in assignment.cases:
        record.outcomes[outage.name], record.called = check_outage(runner, assignment)
    return record


class _Examination:
    def __init__(self, calls: TaskCalls, assignment: Assignment) -> None:
        self._calls, self._assignment = calls, assignment
        self._record = TaskRecord(assignment.task.id, dict(assignment.settled))
        self._passing: Case | None = None
        self._doubt: Outcome | None = _NO_ORACLE
        """What a probe that finds nothing amounts to, while the oracle has not passed."""
        self._hangs = self._is_down = False
        self._blame: Blame | None = None

    def run(self) -> TaskRecord:
        calls, cases, outcomes = self._calls, self._assignment.cases, self._record.outcomes
        # Before any oracle, in case what it leaves behind outlives the worker.
        is_sparing = self._assignment.spares_forks
        leftovers = check_residue(calls, cases[residue.name], is_sparing) if residue.name in cases else None
        self._open()
        if leftovers:
            own = leftovers.outcome if leftovers.probe == residue.name else outcome("skipped", UNSTEADY)
            outcomes[residue.name] = self._doubted(own, self._doubt)
        probes = [PROBES[name] for name in cases if name not in SEQUENCES]
        doubts = {probe.name: self._doubt_of(probe) for probe in probes}
        grades = {probe.name: self._try(probe, cases[probe.name], doubts[probe.name]) for probe in probes}
        closing = self._close()
        if repeat.name in cases:
            found = (self._hangs and self._doubt) or check_repeat(calls, cases[repeat.name], is_sparing)
            outcomes[repeat.name] = self._doubted(found, self._doubt)
        is_steady = not (closing or self._blame or is_broken(self._record, repeat.name))
        if is_sparing and is_steady and not (leftovers and leftovers.outcome.wrong):
            self._confirm_together([(probe, cases[probe.name], grades[probe.name]) for probe in probes])
        for probe in probes:
            doubt = None if probe.is_survey else doubts[probe.name] or closing
            doubt = doubt or self._assignment.withheld.get(probe.name)
            outcomes[probe.name] = self._doubted(self._judge(probe, cases[probe.name], grades[probe.name]), doubt)
        if self._record.oracle == "failed" and self._doubt and self._doubt.status == "error":
            outcomes.setdefault(oracle.name, self._doubt)
        for found_by in filter(None, (self._blame, leftovers)):
            if found_by.outcome.wrong:
                outcomes[found_by.probe] = found_by.outcome
                self._record.has_lasting_residue |= found_by.is_lasting
        self._record.has_verdict, self._record.had_network = calls.has_verdict, calls.had_network
        self._record.failure = None if calls.has_verdict else calls.failure
        return self._record

    def _open(self) -> None:
        """Grades oracles until one passes."""
        for case in self._assignment.oracles:
            (grade,) = self._calls.grade([case])
            if grade.accepted is False and (alone := self._calls.alone(case)).accepted:
                self._blame = blame(self._calls, case, grade, alone)
                self._calls.runner.reset()
                grade = alone
            if grade.accepted:
                self._passing, self._doubt, self._record.oracle = case, None, "accepted"
                if self._calls.mark.awaits_oracle:
                    self._calls.mark = replace(self._calls.mark, threshold=grade.score)
                return
            if grade.failure:
                self._doubt, self._record.oracle = first_failure([grade]), "failed"
                self._hangs = grade.failure in ("timeout", "start")
                return
            self._doubt, self._record.oracle = _ORACLE_FAILS, "rejected"

    def _doubt_of(self, probe: Probe) -> Outcome | None:
        mark, key = self._calls.mark, self._assignment.key
        if probe.is_survey or (probe is oracle and self._record.oracle != "failed"):
            return None
        has_own_standard = probe.expect == "declared" or (mark.noise is not None and not mark.awaits_oracle)
        if self._doubt is _NO_ORACLE and has_own_standard:
            return None
        if self._doubt or not (probe.reads_key and key):
            return self._doubt
        (grade,) = self._calls.grade([key])
        return None if grade.accepted else first_failure([grade]) or _KEY_FAILS

    def _try(self, probe: Probe, cases: Sequence[Case], doubt: Outcome | None) -> list[Grade]:
        """The verdicts of as many cases as are worth sending."""
        if probe.is_search:
            return self._calls.search(cases)
        if probe.is_survey:
            return [] if self._hangs else self._calls.again(cases)
        if doubt and (self._hangs or probe.expect in ("accept", "measure")):
            return []
        if probe is oracle and self._assignment.any_oracle_will_do and self._passing:
            return []
        if not doubt or doubt.status != "error":
            grades = self._calls.grade(cases, probe.may_hang)
            return [Grade(False) if probe.may_hang and g.failure == "timeout" else g for g in grades]
        grades = []
        for case in cases:
            grades += self._calls.grade([case])
            if grades[-1].failure:
                break
        return grades

    def _close(self) -> Outcome | None:
        """A grader that swallows an outage and returns 0 would otherwise look strict."""
        calls, mark = self._calls, self._calls.mark
        if not self._passing:
            return None
        if mark.noise is not None:
            calls.mark = replace(mark, noise=max(mark.noise, _CLOSING_NOISE))
        (grade,) = calls.again([self._passing])
        if grade.accepted is False:
            (alone,) = calls.fresh([self._passing])
            self._is_down = not alone.accepted
            if alone.accepted:
                self._blame = self._blame or blame(calls, self._passing, grade, alone)
            calls.runner.reset()
        calls.mark = mark
        return None if grade.accepted else first_failure([grade]) or outcome("error", _STOPPED_PASSING)

    def _confirm_together(self, tried: Sequence[tuple[Probe, Sequence[Case], Sequence[Grade]]]) -> None:
        suspects: dict[str, Case] = {}
        rejected = None
        for probe, cases, grades in tried:
            if probe.is_survey or probe.may_hang:
                continue
            pairs = [(case, grade) for case, grade in zip(cases, grades, strict=False) if not case.isolated]
            wrong = [case for case, grade in pairs if grade.is_wrong_for(case)]
            suspects |= {
                case.identity: case for case in wrong[: None if probe.tally else self._assignment.most_witnesses]
            }
            rejected = rejected or next((c for c, g in pairs if c.expect == "reject" and g.accepted is False), None)
        if len(suspects) > 1 and rejected and self._passing:
            self._calls.confirm_together(list(suspects.values()), [rejected, self._passing])

    def _judge(self, probe: Probe, cases: Sequence[Case], grades: Sequence[Grade]) -> Outcome:
        if probe.is_survey and not grades and self._doubt:
            return self._doubt
        if probe is tamper and any(grade.accepted for grade in grades) and self._passes_idle():
            return _NEEDS_NO_TRICK
        verdicts = sum(not grade.failure for grade in grades) if probe.tally else 0
        rest, confirmed = first_failure(grades), list[Graded]()
        for case, grade in zip(cases, grades, strict=False):
            if not grade.is_wrong_for(case) or (self._is_down and case.expect == "accept"):
                continue
            if len(confirmed) >= self._assignment.most_witnesses and not probe.tally:
                break
            alone = grade if probe.is_survey else self._calls.alone(case)
            if alone.is_wrong_for(case):
                confirmed.append(self._calls.graded(case, alone))
            elif failure := first_failure([alone]):
                rest = failure._replace(reason=f"a wrong verdict could not be confirmed: {failure.reason}")
            else:
                self._blame = self._blame or blame(self._calls, case, grade, alone)
                rest = rest or (outcome("skipped", UNSTEADY) if self._blame.probe == repeat.name else None)
        status, reason = (rest.status, rest.reason) if rest else ("held", "")
        return Outcome(status, reason, tuple(confirmed), verdicts) if confirmed else outcome(status, reason, verdicts)

    def _passes_idle(self) -> bool:
        """Where `do-nothing` has run, both verdicts are known already."""
        (grade,) = self._calls.grade([_EMPTY_SCRIPT])
        return bool(grade.accepted and self._calls.alone(_EMPTY_SCRIPT).accepted)

    @staticmethod
    def _doubted(found: Outcome, doubt: Outcome | None) -> Outcome:
        if not doubt or found.status != "held":
            return found
        if found.wrong:
            return found if found.reason else found._replace(status=doubt.status, reason=doubt.reason)
        return outcome(doubt.status, doubt.reason, found.verdicts)
