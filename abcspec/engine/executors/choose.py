"""Where each grader's calls are made: in runners on this machine, or on a cluster."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Self

from abcspec._util.cores import usable_cores
from abcspec._util.errors import InputError
from abcspec.engine.executors.local import Executor, LocalExecutor
from abcspec.engine.executors.meter import Meter
from abcspec.engine.plan import Plan
from abcspec.engine.request import Request
from abcspec.runners.choose import runner_factory
from abcspec.runners.host import Host

if TYPE_CHECKING:
    from abcspec.engine.executors.cluster.client import Cluster

_PAID_JOBS = 2


class Executors:
    def __init__(self, host: Host, request: Request) -> None:
        self.host, self._request = host, request
        self._connection, self._current = ExitStack(), ExitStack()
        self._cluster: Cluster | None = None
        self._last: tuple[object, LocalExecutor] | None = None

    def __enter__(self) -> Self:
        if self._request.scheduler:
            self._cluster = self._connection.enter_context(_connected(self._request.scheduler))
        return self

    def __exit__(self, *exception: object) -> None:
        with self._connection:
            self._current.close()

    def for_plan(self, plan: Plan) -> Executor:
        """It ends the executor before it, unless that runs the same function and so is warm already."""
        suite, grader, run = plan.suite, plan.suite.grader, plan.suite.grader.run
        meter, most = Meter(plan.max_calls, self.host.secrets), self._most_jobs(plan)
        function = (run.model_dump(), grader.is_paid) if run and run.python else None
        if function and self._last and self._last[0] == function:
            self._last[1].meter = meter
            return self._last[1]
        self._current.close()
        self._last = None
        # A cluster repeats the work of a worker that it loses, which could take a paid grader past its cap.
        if self._cluster and suite.has_real_grader and not grader.is_paid:
            return self._current.enter_context(self._cluster.executor(self.host, plan, meter, most))
        size = (most or usable_cores()) if suite.has_real_grader else 1
        make_runner = runner_factory(self.host, suite, self._request.allow)
        pool = self._current.enter_context(LocalExecutor(make_runner, size, meter))
        self._last = function, pool
        return pool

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
