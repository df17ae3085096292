"""Gets a record for each task of one grader: from the store where it can, and from the grader otherwise."""

from collections.abc import Callable, Iterable, Iterator

from abcspec._util.phrases import count, redact
from abcspec.engine.cache.reuse import Reuse
from abcspec.engine.cache.store import Store
from abcspec.engine.examine import examine
from abcspec.engine.executors.choose import Executors
from abcspec.engine.executors.local import Executor
from abcspec.engine.plan import Plan
from abcspec.engine.records import Assignment, Records, TaskRecord
from abcspec.engine.results import GraderRun
from abcspec.engine.review import review
from abcspec.probes.oracle import oracle

Progress = Callable[[str, int, int], None]
"""Takes a grader's name, and how many of how many tasks are done."""

_PATIENCE = 20


def summary_of(plan: Plan) -> GraderRun:
    grader = plan.suite.grader
    description = grader.description and redact(grader.description, plan.scope.benchmark.secrets)
    summary = GraderRun(grader.name, grader.type, description, len(plan.own_tasks), grader.is_built_in)
    summary.max_calls, summary.not_run = plan.max_calls, plan.not_run
    summary.blocked = plan.is_blocked
    waivers = [w for w in plan.scope.benchmark.spec.waivers if w.probe and w.covers(grader.name, None)]
    if oracle.name in (waived := {w.probe: w.reason for w in waivers}) or (
        plan.probes and all(probe.name in waived for probe in plan.probes)
    ):
        summary.waiver = redact(waived.get(oracle.name) or waived[plan.probes[0].name], plan.scope.benchmark.secrets)
    summary.sampled_from = len(plan.suite.tasks) if plan.is_sampled else None
    return summary


def grade_plan(plan: Plan, summary: GraderRun, executors: Executors, store: Store, progress: Progress) -> Records:
    """It also fills in the summary."""
    executor = executors.for_plan(plan)
    reuse = Reuse(plan, executors.host, store)
    grading = _Grading(summary, executor, reuse, progress)
    grading.examine(map(reuse.without_known, plan.assignments()))
    if summary.setup_error:
        # What a grader said when it worked is no evidence about one that does not.
        grading.records = {task: record for task, record in grading.records.items() if task not in reuse.used}
        reuse.used.clear()
    elif doubted := reuse.withdraw_doubted():
        grading.examine(reuse.without_known(whole) for whole in plan.assignments() if whole.task.id in doubted)
    reuse.finish(is_steady=review(plan, executor, grading.records))
    summary.calls, summary.reused = executor.meter.calls, len(reuse.used)
    return grading.records


class _Grading:
    def __init__(self, summary: GraderRun, executor: Executor, reuse: Reuse, progress: Progress) -> None:
        self.records: Records = {}
        self._summary, self._executor, self._reuse, self._progress = summary, executor, reuse, progress
        progress(summary.name, 0, summary.tasks)

    def examine(self, assignments: Iterable[Assignment]) -> None:
        failures, has_verdict, summary = 0, False, self._summary
        for record in self._executor.map(examine, self._with_calls(assignments)):
            self._take(record)
            failures += bool(record.failure)
            has_verdict |= record.has_verdict
            if failed_start := self._executor.meter.failed_start:
                summary.setup_error = failed_start.detail
            elif failures == _PATIENCE and not (has_verdict or self._reuse.is_trusted) and record.failure:
                summary.setup_error = f"every call failed on the first {count(failures, 'task')}: {record.failure}"

    def _with_calls(self, assignments: Iterable[Assignment]) -> Iterator[Assignment]:
        for assignment in assignments:
            if self._summary.setup_error:
                return
            if assignment.cases:
                yield assignment
            else:
                self._take(TaskRecord(assignment.task.id, dict(assignment.settled)))

    def _take(self, record: TaskRecord) -> None:
        self._reuse.complete(record)
        self.records[record.task] = record
        self._progress(self._summary.name, len(self.records), self._summary.tasks)
