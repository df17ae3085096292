"""Keeps several runners busy. The work is in other processes, so threads are enough."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from queue import LifoQueue
from typing import Protocol, Self, TypeVar

from abcspec.engine.executors.meter import Meter, MeteredRunner
from abcspec.runners.job import Runner

Item = TypeVar("Item")
Result = TypeVar("Result")


class Executor(Protocol):
    """Runners for one grader, here or on a cluster."""

    meter: Meter

    def map(self, work: Callable[[Runner, Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results as they come. It takes items only a little ahead of them. `work` may run in another process."""


class LocalExecutor:
    def __init__(self, make_runner: Callable[[], Runner], size: int, meter: Meter) -> None:
        self.meter = meter
        self._runners = [make_runner() for _ in range(size)]
        # The runner used last is the one most likely to be warm.
        self._idle = LifoQueue[Runner]()
        for runner in self._runners:
            self._idle.put(runner)
        self._threads = ThreadPoolExecutor(size)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for runner in self._runners:
            runner.abort()
        self._threads.shutdown(cancel_futures=True)
        for runner in self._runners:
            runner.reset()

    def map(self, work: Callable[[Runner, Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        pending: set[Future[Result]] = set()
        for item in items:
            pending.add(self._threads.submit(self._do, work, item))
            if len(pending) > len(self._runners):
                done, pending = wait(pending, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        yield from (future.result() for future in as_completed(pending))

    def _do(self, work: Callable[[Runner, Item], Result], item: Item) -> Result:
        runner = self._idle.get()
        try:
            return work(MeteredRunner(runner, self.meter), item)
        finally:
            self._idle.put(runner)
