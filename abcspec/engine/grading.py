"""Gets a record for each task of one grader, with stored replies where those can be trusted."""

from collections.abc import Callable, Iterable, Iterator

from abcspec._util.phrases import count, redact
from abcspec.benchmark.model import Task
from abcspec.engine.cache.reuse import Reuse
from abcspec.engine.executors.base import Executor
from abcspec.engine.plan import Plan
from abcspec.engine.records import Records
from abcspec.engine.results import GraderRun
from abcspec.engine.review import review
from abcspec.engine.task import probe_task
from abcspec.probes.registry import ANSWERING_FOR

Progress = Callable[[str, int, int], None]
"""Takes a grader's name, and how many of how many tasks are done."""

_PATIENCE = 20


def summary_of(plan: Plan) -> GraderRun:
    grader, benchmark = plan.suite.grader, plan.scope.benchmark
    description = grader.description and redact(grader.description, benchmark.secrets)
    summary = GraderRun(grader.name, grader.type, description, len(plan.own_tasks), grader.is_built_in)
    summary.max_calls, summary.not_run, summary.blocked = plan.max_calls, plan.not_run, plan.is_blocked
    waived = {w.probe: w.reason for w in benchmark.spec.waivers if w.probe and w.covers(grader.name, None)}
    if ANSWERING_FOR["oracle"] in waived or (plan.probes and all(probe.name in waived for probe in plan.probes)):
        summary.waiver = redact(waived.get(ANSWERING_FOR["oracle"]) or waived[plan.probes[0].name], benchmark.secrets)
    summary.sampled_from = len(plan.suite.tasks) if plan.scope.is_sampled else None
    return summary


def grade_plan(plan: Plan, summary: GraderRun, executor: Executor, reuse: Reuse, progress: Progress) -> Records:
    """It also fills in the summary."""
    records: Records = {}

    def with_stored(tasks: Iterable[Task]) -> Iterator[tuple[Task, str | None]]:
        for task in tasks:
            if summary.setup_error:
                return
            yield task, reuse.stored(task)

    def probe_all(tasks: Iterable[Task]) -> None:
        failures, has_verdict = 0, False
        for probed in executor.map(probe_task, with_stored(tasks)):
            record = records[probed.record.task] = probed.record
            reuse.complete(probed)
            progress(summary.name, len(records), summary.tasks)
            failures += bool(record.failure)
            has_verdict |= record.has_verdict
            if failed_start := executor.meter.failed_start:
                summary.setup_error = failed_start.detail
            elif failures == _PATIENCE and not (has_verdict or reuse.used) and record.failure:
                summary.setup_error = f"every call failed on the first {count(failures, 'task')}: {record.failure}"

    progress(summary.name, 0, summary.tasks)
    probe_all(plan.in_sampled_order)
    if summary.setup_error:
        # What a grader said when it worked is no evidence about one that does not.
        records = {task: record for task, record in records.items() if task not in reuse.used}
        reuse.used.clear()
    elif doubted := reuse.withdraw_doubted():
        probe_all(task for task in plan.own_tasks if task.id in doubted)
    reuse.finish(is_steady=review(plan, executor, records))
    summary.calls, summary.reused = executor.meter.calls, len(reuse.used)
    return records
