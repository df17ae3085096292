"""Which probes run on which tasks of each grader. Nothing here runs the benchmark's code."""

import os
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from abcspec._util.errors import InputError
from abcspec._util.phrases import redact, series, suggest
from abcspec.benchmark.model import Benchmark, Suite, Task
from abcspec.benchmark.select import select
from abcspec.engine.request import Request
from abcspec.probes.probe import Probe
from abcspec.probes.registry import PROBES
from abcspec.probes.session import Call, Grade
from abcspec.probes.subject import Scope, seeded_sample
from abcspec.runners.host import Host

Quota = dict[str, Collection[int] | None]
"""A paid grader's share of one task: for each probe that runs, the numbers of its cases, or None for all."""
Watcher = Callable[[str, str, Call, Grade], None]
"""Takes the grader's name and the task's id, with each call that is made."""
_THOROUGH_TASKS = 25


@dataclass
class Plan:
    """For one grader. Cases are made task by task, where the task runs."""

    scope: Scope
    request: Request
    tasks: list[Task]
    probes: list[Probe]
    unfit: dict[str, str]
    """Why each of the probes that do not run is left out."""
    not_run: str | None
    is_blocked: bool = False
    """The spec says how to run the grader, and this machine lacks a variable or the benchmark's code for it."""
    unsolved: dict[str, str] = field(default_factory=dict)
    sample: dict[str, Quota] | None = None
    """The tasks of a paid grader that fit its cap."""
    watch: Watcher | None = None

    @property
    def suite(self) -> Suite:
        return self.scope.suite

    @property
    def max_calls(self) -> int | None:
        return self.request.max_calls if self.suite.grader.is_paid else None

    @property
    def outside_sample(self) -> str:
        return f"not in the sample that fits {self.request.max_calls:,} paid calls; `--max-calls` raises that"

    @cached_property
    def is_stored(self) -> bool:
        """A witness must always reach the grader, and a built-in grader is as quick as the store."""
        return self.suite.has_real_grader and not self.request.case and not self.request.is_replay

    @cached_property
    def running(self) -> list[Probe]:
        return [probe for probe in self.probes if probe.name not in self.unfit]

    @cached_property
    def by_name(self) -> dict[str, Probe]:
        return {probe.name: probe for probe in self.running}

    @cached_property
    def in_running_order(self) -> list[Probe]:
        return sorted(self.running, key=lambda probe: probe.answers_for != "leftovers")

    @cached_property
    def own_tasks(self) -> list[Task]:
        """Those of this shard. A paid grader's cap holds for all shards together, so the first takes it whole."""
        index, shards = self.request.shard or (1, 1)
        if self.suite.grader.is_paid:
            return self.tasks if index == 1 else []
        return self.tasks[index - 1 :: shards]

    @property
    def in_sampled_order(self) -> list[Task]:
        places = {task: place for place, task in enumerate(self.sample or ())}
        return sorted(self.own_tasks, key=lambda task: places.get(task.id, len(places)))

    def quota_of(self, task: Task) -> Quota | None:
        return None if self.sample is None else self.sample.get(task.id, {})

    def is_thorough(self, task: str) -> bool:
        """On the first tasks, more witnesses are kept, and more time is spent on them."""
        return task in self.scope.task_ids[:_THOROUGH_TASKS]

    def shares_runners(self, other: "Plan") -> bool:
        """Whether both call one function in the same way, so that a warm worker serves either."""
        own, theirs = self.suite.grader, other.suite.grader
        if not (own.run and own.run.python and theirs.run):
            return False
        return (own.run.model_dump(), own.is_paid) == (theirs.run.model_dump(), theirs.is_paid)


def outline_plans(benchmark: Benchmark, host: Host, request: Request) -> Iterator[Plan]:
    request.check(benchmark)
    _check_grouping(benchmark, request.by)
    wanted = set(request.tasks)
    for suite in benchmark.suites:
        tasks = [task for task in suite.tasks if not wanted or task.id in wanted]
        if (request.graders and suite.grader.name not in request.graders) or (wanted and suite.tasks and not tasks):
            continue
        is_sampled = bool(request.sample and request.sample < len(tasks))
        tasks = seeded_sample(tasks, request.sample) if request.sample and is_sampled else tasks
        not_run = why_not_run(host, suite)
        schemes = {} if not_run else _schemes(host, suite)
        scope = Scope(benchmark, suite, [task.id for task in tasks], request.probes, is_sampled, schemes)
        probes = [
            probe
            for probe in PROBES.values()
            if (probe.name in request.probes if request.probes else scope.submission in probe.submissions)
        ]
        unfit = {probe.name: reason for probe in probes if (reason := not_run or _unfit(probe, scope))}
        yield Plan(scope, request, tasks, probes, unfit, not_run, _is_blocked(host, suite))


def _check_grouping(benchmark: Benchmark, field: str | None) -> None:
    records = [task.record for suite in benchmark.suites for task in suite.tasks] if field else []
    if records and all(select(field, record) is None for record in records):
        raise InputError(f"--by: no task has a value for `{field}`{suggest(field or '', list(records[0]))}")


def _schemes(host: Host, suite: Suite) -> dict[str, str]:
    env = {**os.environ, **(host.variables(suite.grader.run) if suite.grader.run else {})}
    usual = {api.address_env: env.get(api.address_env, "") for api in host.spec.apis or [] if api.address_env}
    return {name: "http://" if "://" in value or not value else "" for name, value in usual.items()}


def _unfit(probe: Probe, scope: Scope) -> str | None:
    if scope.submission not in probe.submissions:
        return f"it is for {series(probe.submissions, 6, 'or')} submissions"
    return probe.unfit(scope)


def _is_blocked(host: Host, suite: Suite) -> bool:
    run = suite.grader.run
    return bool(run and not suite.grader.skip and (host.unavailable or host.missing_variables(run)))


def why_not_run(host: Host, suite: Suite) -> str | None:
    grader = suite.grader
    if reason := grader.skip or suite.task_set.not_loaded:
        return redact(reason, host.secrets)
    if not suite.has_real_grader and not grader.is_built_in:
        return "the spec does not say how to run the grader (`run`)"
    if (grader.run or suite.oracle.python) and host.unavailable:
        return host.unavailable
    if missing := grader.run and host.missing_variables(grader.run):
        return f"{series(missing)} {'is' if len(missing) == 1 else 'are'} not set in the environment"
    return None if suite.tasks else "the spec gives no tasks"
