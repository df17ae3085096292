"""The unit of work: one task with all its probes. It runs wherever an executor puts it."""

from abcspec.benchmark.model import Task
from abcspec.engine.calls import TaskCalls
from abcspec.engine.log import CallLog
from abcspec.engine.marking import Mark
from abcspec.engine.plan import Plan
from abcspec.engine.records import Outcome, Probed, TaskRecord, outcome
from abcspec.engine.replies import Replies
from abcspec.engine.session import TaskSession
from abcspec.engine.verdicts import record_of
from abcspec.probes.subject import Subject
from abcspec.runners.containers.fitness import obstacle
from abcspec.runners.job import Runner


def probe_task(plan: Plan, runner: Runner, task: Task, stored: str | None) -> Probed:
    if hindered := hindrance(plan, task):
        return Probed(TaskRecord(task.id, dict.fromkeys(plan.by_name, hindered)))
    calls = TaskCalls(plan, task, new_log(plan, task), runner, replies := Replies(stored))
    TaskSession(plan, Subject(plan.scope, task), calls, plan.quota_of(task)).run()
    record = record_of(calls.log, plan.by_name)
    record.spare_calls = calls.spare
    to_store = replies.to_store() if plan.is_stored and record.is_steady and calls.has_sent else None
    is_contradicted = replies.is_contradicted or bool(calls.log.unsteady and replies.is_reused)
    return Probed(record, to_store, replies.is_reused, is_contradicted, replies.had_network)


def new_log(plan: Plan, task: Task) -> CallLog:
    cases = (case for case in plan.suite.grader.cases if case.tasks is None or task.id in case.tasks)
    return CallLog(task.id, Mark.of(plan.suite, task), {case.question: case.expect for case in cases if case.question})


def hindrance(plan: Plan, task: Task) -> Outcome | None:
    """Why no probe can run on the task."""
    suite = plan.suite
    try:
        Mark.of(suite, task)
    except ValueError as error:
        return outcome("error", str(error))
    if task.id in plan.unsolved:
        return outcome("error", plan.unsolved[task.id])
    if suite.runs_folders and (reason := obstacle(task.folder, plan.request.allow)):
        return outcome("skipped", reason)
    return (
        outcome("skipped", "the task has no answer") if suite.grader.is_built_in and task.id not in suite.keys else None
    )
