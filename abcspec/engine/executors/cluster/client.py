"""Hands batches of tasks to an existing Dask cluster, which does all the scheduling."""

import logging
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, Self

from distributed import Client, Future, KilledWorker

from abcspec._util.errors import InputError
from abcspec._util.phrases import one_line, series
from abcspec.engine.cache.keys import own_code
from abcspec.engine.executors.cluster import payloads
from abcspec.engine.executors.cluster.worker import Done, WorkerRunners, run_batch
from abcspec.engine.executors.local import Executor, Item, Result
from abcspec.engine.executors.meter import Meter
from abcspec.engine.plan import Plan
from abcspec.runners.host import Host
from abcspec.runners.job import Runner

_CONNECT_SECONDS, _WORKERLESS_SECONDS, _LOOK_SECONDS = 10, 120, 2
# Long enough to outweigh Dask's cost for each future; short enough that little is lost with a worker.
_BATCH_SECONDS, _LARGEST_BATCH = 1.0, 500
_SAME_VERSION = "install the same abcspec for the scheduler and for every worker"
_WHAT_IS_SENT = "A Dask worker has its own packages, and of your files only the spec's folder and `run.files`"
_RESUME = "Results so far are stored; run the command again with --reuse to go on"


class Cluster:
    def __init__(self, address: str) -> None:
        self._address = address

    def __enter__(self) -> Self:
        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).setLevel(logging.CRITICAL)  # Its failures are reported here, once.
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            self._client = Client(self._address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(
                f"--scheduler: no Dask scheduler answers at {self._address} ({one_line(str(error))})"
            ) from None
        try:
            self._check_versions()
        except BaseException:
            self._client.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self._client.close()

    @contextmanager
    def executor(self, host: Host, plan: Plan, meter: Meter, most_jobs: int | None) -> Iterator[Executor]:
        # Submitted and not scattered, so that Dask can make it again if the workers that hold it die.
        runners = self._client.submit(WorkerRunners, payloads.for_grader(host, plan), pure=False)
        try:
            yield _ClusterExecutor(self._client, runners, meter, most_jobs)
        finally:
            runners.release()

    def _check_versions(self) -> None:
        try:
            found = {"the scheduler": self._client.run_on_scheduler(own_code)}
            found |= self._client.run(own_code, on_error="return")
        except (ImportError, AttributeError) as error:
            raise InputError(f"--scheduler: on the scheduler, {error}; {_SAME_VERSION}") from None
        # A worker that has just died is for Dask to deal with.
        if others := [name for name, code in found.items() if code != own_code() and not isinstance(code, OSError)]:
            raise InputError(f"--scheduler: abcspec is missing or differs at {series(others)}; {_SAME_VERSION}")


class _ClusterExecutor:
    def __init__(self, client: Client, runners: "Future[WorkerRunners]", meter: Meter, most_jobs: int | None) -> None:
        self.meter, self._client, self._runners, self._most_jobs = meter, client, runners, most_jobs
        self._batch_size, self._threads = 1, 0
        self._looked = self._had_workers = time.monotonic()

    def map(self, work: Callable[[Runner, Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        waiting, finished, pending = iter(items), SimpleQueue["Future[Done]"](), set["Future[Done]"]()
        try:
            while True:
                while len(pending) < self._room() and (batch := list(islice(waiting, self._batch_size))):
                    future = self._client.submit(run_batch, self._runners, work, payloads.for_batch(batch), pure=False)
                    future.add_done_callback(finished.put)
                    pending.add(future)
                if not pending:
                    return
                try:
                    future = finished.get(timeout=_LOOK_SECONDS)
                except Empty:
                    continue
                if done := self._result(future):
                    pending.remove(future)
                    yield from self._counted(done)
                else:
                    future.add_done_callback(finished.put)
        except (OSError, CancelledError):
            raise InputError(f"--scheduler: the scheduler went away or cancelled the work. {_RESUME}") from None

    @staticmethod
    def _result(future: "Future[Done]") -> Done | None:
        """None where the worker died with the result, so that Dask is computing it again."""
        # Dask raises a worker's exception as it was, so a full disk there would pass for a lost connection here.
        if future.status == "error":
            if isinstance(error := future.exception(), KilledWorker):
                raise InputError(f"--scheduler: one batch of tasks ended several Dask workers in turn. {_RESUME}")
            raise InputError(f"--scheduler: on a Dask worker, {type(error).__name__}: {error}. {_RESUME}")
        try:
            done: Done = future.result(timeout=_LOOK_SECONDS)
        except TimeoutError:
            return None
        return done

    def _counted(self, done: Done) -> list[Any]:
        self.meter.calls += done.calls
        if (failure := done.failed_start) and not self.meter.failed_start:
            self.meter.failed_start = failure._replace(detail=f"{failure.detail}. {_WHAT_IS_SENT}")
        fitting = int(_BATCH_SECONDS * len(done.results) / max(done.seconds, 1e-3))
        self._batch_size = max(1, min(fitting, 2 * self._batch_size, _LARGEST_BATCH))
        return done.results

    def _room(self) -> int:
        """How many batches may be out at once. Workers come and go, so it looks again now and then."""
        now = time.monotonic()
        if not self._threads or now - self._looked > _LOOK_SECONDS:
            self._threads, self._looked = sum(self._client.nthreads().values()), now
            self._had_workers = now if self._threads else self._had_workers
        if now - self._had_workers > _WORKERLESS_SECONDS:
            raise InputError(f"--scheduler: the cluster has had no worker for {_WORKERLESS_SECONDS} s. {_RESUME}")
        return self._most_jobs or max(1, 2 * self._threads)
