"""Which submissions each grader gets."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from abcspec._util.phrases import redact, series
from abcspec.benchmark.model import Benchmark, Suite, Task
from abcspec.engine.budget import sample_within
from abcspec.engine.fingerprint import digest
from abcspec.engine.marking import Mark
from abcspec.engine.records import SEQUENCES, Assignment, outcome
from abcspec.engine.request import Request
from abcspec.probes.oracle import oracle
from abcspec.probes.probe import Case, Probe, Scope, Skip, Subject, Withheld
from abcspec.probes.registry import PROBES
from abcspec.probes.state import outage, repeat
from abcspec.probes.text.guessing import guess
from abcspec.runners.containers.fitness import obstacle
from abcspec.runners.host import Host
from abcspec.runners.loaders import solve

_OUTAGE_TASKS = 3
# `repeat` is never answered from the store, so this bounds what an unchanged benchmark costs to probe again.
_REPEAT_TASKS, _REPEAT_FOLDERS = 250, 100
_NOT_IN_A_SAMPLE = "a sample may by chance make an answer look common; ask for it with `--probe guess`"
# Past the first tasks, one witness for each probe proves as much as a dozen.
_THOROUGH_TASKS, _MOST_WITNESSES = 25, 12


@dataclass
class Plan:
    """For one grader. Cases are made task by task as they are needed, so that a large benchmark fits in memory."""

    scope: Scope
    request: Request
    tasks: list[Task]
    probes: list[Probe]
    unfit: dict[str, str]
    """Why each of the probes that do not run is left out."""
    not_run: str | None
    addresses: tuple[tuple[str, str], ...] = ()
    is_sampled: bool = False
    """`--sample` left some tasks out."""
    is_blocked: bool = False
    """The spec says how to run the grader, and this machine lacks a variable or the benchmark's code for it."""
    unsolved: dict[str, str] = field(default_factory=dict)
    sample: dict[str, Assignment] | None = None
    """The tasks of a paid grader that fit its cap."""

    @property
    def suite(self) -> Suite:
        return self.scope.suite

    @property
    def max_calls(self) -> int | None:
        return self.request.max_calls if self.suite.grader.is_paid else None

    @cached_property
    def running(self) -> list[Probe]:
        return [probe for probe in self.probes if probe.name not in self.unfit]

    @cached_property
    def own_tasks(self) -> list[Task]:
        """Those of this shard. A paid grader's cap holds for all shards together, so the first takes it whole."""
        index, shards = self.request.shard or (1, 1)
        if self.suite.grader.is_paid:
            return self.tasks if index == 1 else []
        return self.tasks[index - 1 :: shards]

    def assignments(self) -> Iterator[Assignment]:
        if not self.running or not self.own_tasks:
            return
        every = map(self.assign, self.own_tasks) if self.sample is None else self.sample.values()
        first = [task.id for task in self.tasks[:_THOROUGH_TASKS]] if self.sample is None else list(self.sample)
        for assignment in every:
            if not assignment.is_paid and assignment.task.id in first:
                assignment.most_witnesses = _MOST_WITNESSES
            if outage.name in assignment.cases and assignment.task.id not in first[:_OUTAGE_TASKS]:
                del assignment.cases[outage.name]
                assignment.settled[outage.name] = outcome("skipped", f"it runs on {_OUTAGE_TASKS} tasks")
            yield assignment

    @cached_property
    def _repeated(self) -> set[str] | None:
        most = _REPEAT_FOLDERS if self.suite.runs_folders else _REPEAT_TASKS
        if len(self.tasks) <= most or repeat.name in self.request.probes or self.suite.grader.is_paid:
            return None
        return {task.id for task in seeded_sample(self.tasks, most)}

    @cached_property
    def _spares_forks(self) -> bool:
        grader, run = self.suite.grader, self.suite.grader.run
        is_local_function = bool(run and run.python and not run.container)
        return is_local_function and grader.submission == "text" and grader.type != "quality" and not grader.is_paid

    def assign(self, task: Task) -> Assignment:
        subject, names = Subject(self.scope, task), [probe.name for probe in self.running]
        try:
            assignment = Assignment(task, Mark.of(self.suite, task), is_paid=self.suite.grader.is_paid)
        except ValueError as error:
            return Assignment(task, Mark(None), settled=dict.fromkeys(names, outcome("error", str(error))))
        if task.id in self.unsolved:
            assignment.settled = dict.fromkeys(names, outcome("error", self.unsolved[task.id]))
        elif self.suite.runs_folders and (reason := obstacle(task.folder, self.request.allow)):
            assignment.settled = dict.fromkeys(names, outcome("skipped", reason))
        elif self.suite.grader.is_built_in and task.id not in self.suite.keys:
            assignment.settled = dict.fromkeys(names, outcome("skipped", "the task has no answer"))
        else:
            self._fill(assignment, subject)
        return assignment

    def _fill(self, assignment: Assignment, subject: Subject) -> None:
        grader, key = self.suite.grader, self.suite.keys.get(subject.task.id)
        try:
            oracles = list(oracle.cases(subject))
        except Skip:
            oracles = []
        assignment.spares_forks, assignment.addresses = self._spares_forks, self.addresses
        for probe in self.running:
            try:
                if probe is repeat and self._repeated and subject.task.id not in self._repeated:
                    raise Skip(f"it runs on {len(self._repeated)} tasks, unless asked for with `--probe repeat`")
                if assignment.mark.awaits_oracle and not oracles and probe not in (repeat, outage):
                    raise Skip("the task has neither a solution nor a `params.baseline` to compare scores with")
                assignment.cases[probe.name] = self._cases(probe, subject, assignment)
            except Skip as reason:
                assignment.settled[probe.name] = outcome("skipped", str(reason))
        probes = [PROBES[name] for name in assignment.cases]
        if any(not probe.is_survey and probe is not outage for probe in probes):
            assignment.oracles = oracles
            assignment.any_oracle_will_do = bool(key and key.is_ambiguous and subject.solution is None)
        if key and grader.submission == "text" and any(probe.reads_key for probe in probes):
            assignment.key = Case(grader.hand_in(key.first.text), "the right answer", "accept")

    def _cases(self, probe: Probe, subject: Subject, assignment: Assignment) -> list[Case]:
        cases: list[Case] = []
        try:
            for case in probe.cases(subject):
                cases.append(case)
        except Withheld as reason:
            if not cases or probe.name in SEQUENCES:
                raise
            assignment.withheld[probe.name] = outcome("skipped", str(reason))
        if probe.name not in SEQUENCES and not probe.is_survey:
            distinct: dict[tuple[str, str], Case] = {}
            for case in cases:
                distinct.setdefault((case.identity, case.expect), case)
            cases = list(distinct.values())
        if not cases:
            raise Skip("no submission is surely right or wrong here")
        if self.request.case:
            cases = [replace(case, isolated=True) for case in cases if case.name == self.request.case][:1]
            if not cases or probe.name in SEQUENCES:
                raise Skip("it has no such case")
        return cases


def seeded_sample(tasks: Sequence[Task], size: int) -> list[Task]:
    """By a hash of each id, so that adding a task replaces at most one, and a larger sample holds a smaller."""
    chosen = set(heapq.nsmallest(size, (task.id for task in tasks), key=digest))
    return [task for task in tasks if task.id in chosen]


def make_plans(benchmark: Benchmark, host: Host, request: Request) -> Iterator[Plan]:
    """Runs `oracle.python`, and no grader."""
    for plan in outline_plans(benchmark, host, request):
        if plan.running and plan.suite.oracle.python:
            plan.unsolved = dict(solve(host, plan.suite, plan.own_tasks))
        if plan.running and plan.suite.grader.is_paid:
            plan.sample = sample_within(request.max_calls, plan.own_tasks, plan.assign)
        yield plan


def outline_plans(benchmark: Benchmark, host: Host, request: Request) -> Iterator[Plan]:
    """Which probes run on which tasks. Runs no code."""
    request.check(benchmark)
    wanted = set(request.tasks)
    for suite in benchmark.suites:
        grader, scope = suite.grader, Scope(benchmark, suite)
        tasks = [task for task in suite.tasks if not wanted or task.id in wanted]
        if (request.graders and grader.name not in request.graders) or (wanted and suite.tasks and not tasks):
            continue
        probes = [
            probe
            for probe in PROBES.values()
            if (probe.name in request.probes if request.probes else scope.submission in probe.submissions)
        ]
        not_run = why_not_run(host, suite)
        unfit = {probe.name: reason for probe in probes if (reason := not_run or _unfit(probe, scope))}
        is_sampled = bool(request.sample and request.sample < len(tasks))
        if request.sample and is_sampled:
            tasks = seeded_sample(tasks, request.sample)
            if guess in probes and not request.probes:
                unfit.setdefault(guess.name, _NOT_IN_A_SAMPLE)
        addresses = _addresses(host, suite) if outage in probes and outage.name not in unfit else ()
        yield Plan(scope, request, tasks, probes, unfit, not_run, addresses, is_sampled, _is_blocked(host, suite))


def _addresses(host: Host, suite: Suite) -> tuple[tuple[str, str], ...]:
    env = host.launch(suite.grader.run).env
    usual = {api.address_env: env.get(api.address_env, "") for api in host.spec.apis or [] if api.address_env}
    return tuple((name, "http://" if "://" in value or not value else "") for name, value in usual.items())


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
