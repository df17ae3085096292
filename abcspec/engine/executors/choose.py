"""Where each grader's tasks run: on threads, in forked processes, or on a cluster."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Self

from abcspec._util.cores import usable_cores
from abcspec._util.errors import InputError
from abcspec.engine.executors.base import Executor
from abcspec.engine.executors.forks import ForkExecutor, Forks, can_fork
from abcspec.engine.executors.threads import ThreadExecutor
from abcspec.engine.plan import Plan
from abcspec.engine.request import Request
from abcspec.runners.choose import runner_factory
from abcspec.runners.host import Host
from abcspec.runners.pool import Meter, RunnerPool

if TYPE_CHECKING:
    from abcspec.engine.executors.cluster.client import Cluster

_PAID_JOBS = 2
_TASKS_WORTH_FORKS = 50


class Executors:
    def __init__(self, host: Host, request: Request, plans: Sequence[Plan]) -> None:
        self._host, self._request = host, request
        self._quick = [plan for plan in plans if self._is_quick(plan)]
        self._lasting, self._current = ExitStack(), ExitStack()
        self._cluster: Cluster | None = None
        self._forks: Forks | None = None
        self._last: tuple[Plan, RunnerPool, ThreadPoolExecutor] | None = None

    def __enter__(self) -> Self:
        if self._request.scheduler:
            self._cluster = self._lasting.enter_context(_connected(self._request.scheduler))
        elif sum(len(plan.own_tasks) for plan in self._quick) >= _TASKS_WORTH_FORKS and can_fork():
            size = max(map(self._jobs, self._quick))
            self._forks = self._lasting.enter_context(closing(Forks(self._host, self._quick, size)))
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lasting:
            self._current.close()

    def for_plan(self, plan: Plan) -> Executor:
        """It ends the runners before it, unless those call the same function and so are warm already."""
        suite, meter = plan.suite, Meter(plan.max_calls, self._host.secrets)
        if not (self._last and self._last[0].shares_runners(plan)):
            self._current.close()
            self._last = None
        if self._forks:
            self._forks.make_way_for(plan)
        if self._forks and self._forks.lines and any(plan is own for own in self._quick):
            return ForkExecutor(plan, meter, self._forks, self._jobs(plan))
        # A cluster repeats the work of a worker that it loses, which could take a paid grader past its cap.
        if self._cluster and suite.has_real_grader and not suite.grader.is_paid:
            return self._current.enter_context(self._cluster.executor(self._host, plan, meter, self._most_jobs(plan)))
        if not self._last:
            size = self._jobs(plan) if suite.has_real_grader else 1
            pool = RunnerPool(runner_factory(self._host, suite, self._request.allow), size)
            self._last = plan, pool, ThreadPoolExecutor(size)
            self._current.callback(pool.close)
            self._current.callback(self._last[2].shutdown, cancel_futures=True)
            self._current.callback(pool.abort)
        return ThreadExecutor(plan, meter, *self._last[1:])

    def _is_quick(self, plan: Plan) -> bool:
        """Whether a call may cost no more than making its case, so that threads would wait for each other."""
        grader = plan.suite.grader
        is_function = grader.is_built_in or bool(grader.run and grader.run.python and not plan.scope.is_costly)
        return is_function and bool(plan.running) and not plan.watch and self._jobs(plan) > 1

    def _jobs(self, plan: Plan) -> int:
        return self._most_jobs(plan) or usable_cores()

    def _most_jobs(self, plan: Plan) -> int | None:
        grader = plan.suite.grader
        own = (grader.run and grader.run.jobs) or (_PAID_JOBS if grader.is_paid else None)
        return min(filter(None, (self._request.jobs, own)), default=None)


def _connected(address: str) -> "Cluster":
    try:
        from abcspec.engine.executors.cluster.client import Cluster
    except ModuleNotFoundError as error:
        raise InputError(f"--scheduler needs the package {error.name}; install abcspec with its `dask` extra") from None
    return Cluster(address)
