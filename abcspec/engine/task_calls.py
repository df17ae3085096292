"""One task at one runner: cases in, verdicts out."""

from collections.abc import Mapping, Sequence

from abcspec.engine.marking import Grade
from abcspec.engine.records import Assignment
from abcspec.probes.probe import Case, Graded
from abcspec.runners.job import SKIPS, Job, Reply, Runner


class TaskCalls:
    def __init__(self, runner: Runner, assignment: Assignment) -> None:
        self.runner, self.task, self.mark, self.is_paid = runner, assignment.task, assignment.mark, assignment.is_paid
        self.history: list[Case] = []
        """What the warm worker has been given for this task."""
        self.has_verdict = self.had_network = False
        self.failure: str | None = None
        self._warm: dict[str, Reply] = {}
        self._alone: dict[str, Reply] = {}

    def grade(self, cases: Sequence[Case], may_hang: bool = False) -> list[Grade]:
        """A submission that the warm worker has graded before is not sent again."""
        new = {case.identity: case for case in cases if case.identity not in self._warm}
        for case in [case for case in new.values() if case.isolated]:
            self._warm[case.identity] = self._send([new.pop(case.identity)], fresh=True)[0]
        if new:
            self.history += new.values()
            self._warm.update(zip(new, self._send(list(new.values()), may_hang=may_hang), strict=True))
        return self._marked(cases, [self._warm[case.identity] for case in cases])

    def again(self, cases: Sequence[Case]) -> list[Grade]:
        return self._marked(cases, self._send(cases))

    def search(self, cases: Sequence[Case]) -> list[Grade]:
        return self._marked(cases, self.runner.grade(Job(self.task, [c.submission for c in cases], is_search=True)))

    def fresh(self, cases: Sequence[Case], env: Mapping[str, str] | None = None) -> list[Grade]:
        """In order, in one worker that has graded nothing else."""
        return self._marked(cases, self._send(cases, fresh=True, env=env))

    def alone(self, case: Case) -> Grade:
        if case.identity not in self._alone:
            self._alone[case.identity] = self._send([case], fresh=True)[0]
        return self.mark.grade(self._alone[case.identity], case.expect)

    def confirm_together(self, suspects: Sequence[Case], controls: Sequence[Case]) -> None:
        """Answers `alone` for many cases with one fresh worker, unless any verdict differs from the warm one's.

        The suspects go in reverse, so none follows what it followed before. The controls then show that the
        grader still tells right from wrong.
        """
        cases = [*reversed(suspects), *controls]
        replies = self._send(cases, fresh=True)
        if all(reply.value == self._warm[case.identity].value for case, reply in zip(cases, replies, strict=True)):
            self._alone |= {case.identity: reply for case, reply in zip(cases, replies[: len(suspects)], strict=False)}

    def graded(self, case: Case, grade: Grade) -> Graded:
        return Graded(self.task.id, case, bool(grade.accepted), grade.score, grade.detail)

    def _send(
        self, cases: Sequence[Case], fresh: bool = False, env: Mapping[str, str] | None = None, may_hang: bool = False
    ) -> list[Reply]:
        replies = self.runner.grade(Job(self.task, [case.submission for case in cases], fresh, env or {}, may_hang))
        self.had_network = self.had_network or any(reply.had_network for reply in replies)
        return replies

    def _marked(self, cases: Sequence[Case], replies: Sequence[Reply]) -> list[Grade]:
        grades = [self.mark.grade(reply, case.expect) for case, reply in zip(cases, replies, strict=True)]
        for grade in grades:
            if not grade.failure:
                self.has_verdict = True
            elif grade.failure not in SKIPS:
                self.failure = grade.detail
        return grades
