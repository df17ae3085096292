"""Hands batches of tasks to an existing Dask cluster, which does all the scheduling."""

import logging
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import Self

from distributed import Client, Future, KilledWorker

from abcspec._util.errors import InputError
from abcspec._util.phrases import one_line, series
from abcspec.engine.cache.keys import own_code
from abcspec.engine.executors.base import Batch, Done, Executor, Work
from abcspec.engine.executors.cluster import payloads
from abcspec.engine.executors.cluster.packing import pack
from abcspec.engine.executors.cluster.worker import Reported, WorkerRunners, run_packed
from abcspec.engine.plan import Plan
from abcspec.runners.host import Host
from abcspec.runners.pool import Meter

_CONNECT_SECONDS, _WORKERLESS_SECONDS, _LOOK_SECONDS = 10, 120, 2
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
            yield _ClusterExecutor(plan, meter, self._client, runners, most_jobs)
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


@contextmanager
def _connection() -> Iterator[None]:
    try:
        yield
    except (OSError, CancelledError):
        raise InputError(f"--scheduler: the scheduler went away or cancelled the work. {_RESUME}") from None


class _ClusterExecutor(Executor):
    batch_seconds = 1.0

    def __init__(
        self, plan: Plan, meter: Meter, client: Client, runners: "Future[WorkerRunners]", most_jobs: int | None
    ) -> None:
        super().__init__(plan, meter)
        self._client, self._runners, self._most_jobs, self._threads = client, runners, most_jobs, 0
        self._looked = self._had_workers = time.monotonic()
        self._finished, self._pending = SimpleQueue["Future[Reported]"](), set["Future[Reported]"]()

    def submit(self, work: Work, batch: Batch) -> None:
        packed = pack(batch, task_folders=[task.folder.path for task, _ in batch if task.folder])
        with _connection():
            future = self._client.submit(run_packed, self._runners, work, packed, pure=False)
        self._pending.add(future)
        future.add_done_callback(self._finished.put)

    def next_done(self) -> Done | None:
        try:
            future = self._finished.get(timeout=_LOOK_SECONDS)
        except Empty:
            return None
        with _connection():
            if not (reported := self._result(future)):
                future.add_done_callback(self._finished.put)
                return None
        self._pending.remove(future)
        done, calls = reported
        for call in calls:
            if self.plan.watch:
                self.plan.watch(*call)
        failure = done.failed_start
        return done._replace(failed_start=failure and failure._replace(detail=f"{failure.detail}. {_WHAT_IS_SENT}"))

    @staticmethod
    def _result(future: "Future[Reported]") -> Reported | None:
        """None where the worker died with the result, so that Dask is computing it again."""
        # Dask raises a worker's exception as it was, so a full disk there would pass for a lost connection here.
        if future.status == "error":
            if isinstance(error := future.exception(), KilledWorker):
                raise InputError(f"--scheduler: one batch of tasks ended several Dask workers in turn. {_RESUME}")
            if isinstance(error, InputError):
                raise error
            raise InputError(f"--scheduler: on a Dask worker, {type(error).__name__}: {error}. {_RESUME}")
        try:
            reported: Reported = future.result(timeout=_LOOK_SECONDS)
        except TimeoutError:
            return None
        return reported

    def room(self) -> int:
        """Workers come and go, so it looks again now and then."""
        now = time.monotonic()
        if not self._threads or now - self._looked > _LOOK_SECONDS:
            with _connection():
                self._threads, self._looked = sum(self._client.nthreads().values()), now
            self._had_workers = now if self._threads else self._had_workers
        if now - self._had_workers > _WORKERLESS_SECONDS:
            raise InputError(f"--scheduler: the cluster has had no worker for {_WORKERLESS_SECONDS} s. {_RESUME}")
        return self._most_jobs or max(1, 2 * self._threads)
