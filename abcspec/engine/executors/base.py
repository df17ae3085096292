"""The one interface through which tasks are run: on threads, in forked processes, or on a cluster."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from abcspec.benchmark.model import Task
from abcspec.engine.plan import Plan
from abcspec.runners.job import Reply, Runner
from abcspec.runners.pool import Meter, MeteredRunner

T = TypeVar("T")
R = TypeVar("R")
Work = Callable[[Plan, Runner, Task, Any], Any]
Batch = Sequence[tuple[Task, Any]]
# The first tasks go one by one, so that a grader that only fails is stopped soon.
_SINGLE_TASKS, _LARGEST_BATCH = 24, 500


class Done(NamedTuple):
    results: list[Any]
    seconds: float
    calls: int = 0
    """Those that the executor's own meter has not seen."""
    failed_start: Reply | None = None


def run_batch(plan: Plan, runner: Runner, meter: Meter, work: Work, batch: Batch) -> Done:
    started, metered, before = time.monotonic(), MeteredRunner(runner, meter), meter.calls
    results = [work(plan, metered, task, extra) for task, extra in batch]
    return Done(results, time.monotonic() - started, meter.calls - before, meter.failed_start)


class Executor(ABC):
    """Runners for one grader."""

    batch_seconds = 0.1
    """Long enough to outweigh the cost of sending a batch; short enough that little is lost with it."""

    def __init__(self, plan: Plan, meter: Meter) -> None:
        self.plan, self.meter = plan, meter

    def map(self, work: Callable[[Plan, Runner, Task, T], R], items: Iterable[tuple[Task, T]]) -> Iterator[R]:
        """Results as they come. It takes items only a little ahead of them. `work` may run in another process."""
        waiting, size, pending, finished, results = iter(items), 1, 0, 0, list[R]()
        while True:
            while pending < self.room() and (batch := list(islice(waiting, size))):
                self.submit(work, batch)
                pending += 1
            yield from results
            if not pending:
                return
            if done := self.next_done():
                pending, finished = pending - 1, finished + len(done.results)
                self.meter.calls += done.calls
                self.meter.failed_start = self.meter.failed_start or done.failed_start
                fitting = int(self.batch_seconds * len(done.results) / max(done.seconds, 1e-3))
                size = max(1, min(fitting, 2 * size, _LARGEST_BATCH)) if finished > _SINGLE_TASKS else 1
            results = done.results if done else []

    @abstractmethod
    def room(self) -> int:
        """How many batches may be under way at once."""

    @abstractmethod
    def submit(self, work: Work, batch: Batch) -> None: ...

    @abstractmethod
    def next_done(self) -> Done | None:
        """Waits for a batch. It may give up, so that `room` is asked again."""
