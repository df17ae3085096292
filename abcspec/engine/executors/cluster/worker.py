"""What runs on a Dask worker: one grader's files, and runners that stay warm between batches."""

import tempfile
import threading
import time
import weakref
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from abcspec._util.errors import InputError
from abcspec.benchmark.model import Suite
from abcspec.engine.executors.cluster.packing import Packed, unpack
from abcspec.engine.executors.meter import Meter, MeteredRunner
from abcspec.runners.choose import runner_factory
from abcspec.runners.host import Host
from abcspec.runners.job import Reply, Runner


class Setting(NamedTuple):
    host: Host
    suite: Suite
    allowed: tuple[str, ...]
    root: str | None
    """As text, so that it is not moved with the files: the workers have their own checkout at this path."""
    writable: tuple[str, ...]
    """As text too. Those that a worker lacks are left out there."""


class Done(NamedTuple):
    results: list[Any]
    calls: int
    failed_start: Reply | None
    seconds: float


class _NeverStarts:
    def __init__(self, cause: str) -> None:
        self._reply = Reply(None, "start", f"on a Dask worker, {cause}")

    def grade(self, job: Any) -> list[Reply]:
        return [self._reply] * len(job.submissions)

    def reset(self) -> None:
        """It has nothing."""

    abort = reset


class WorkerRunners:
    """Dask keeps a copy on each worker, and drops it when the client is done or gone. That ends the runners."""

    def __init__(self, packed: Packed) -> None:
        self._packed, self._lock = packed, threading.Lock()
        self._make_runner: Callable[[], Runner] | None = None
        self._secrets: list[str] = []
        self._idle: list[Runner] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return WorkerRunners, (self._packed,)

    def run(self, work: Callable[[Runner, Any], Any], batch: Packed) -> Done:
        start, runner = time.monotonic(), self._runner()
        meter = Meter(None, self._secrets)
        try:
            with tempfile.TemporaryDirectory(prefix="abcspec-") as top:
                results = [work(MeteredRunner(runner, meter), item) for item in unpack(batch, Path(top))]
        finally:
            self._idle.append(runner)
        return Done(results, meter.calls, meter.failed_start, time.monotonic() - start)

    def _runner(self) -> Runner:
        with self._lock:
            if self._idle:
                return self._idle.pop()
            try:
                self._make_runner = self._make_runner or self._set_up()
            except InputError as error:
                return _NeverStarts(str(error))
            return self._make_runner()

    def _set_up(self) -> Callable[[], Runner]:
        folder = tempfile.TemporaryDirectory(prefix="abcspec-")
        weakref.finalize(self, _clear, self._idle, folder)
        setting: Setting = unpack(self._packed, Path(folder.name))
        if setting.root and not Path(setting.root).is_dir():
            raise InputError(f"there is no {setting.root}; each worker needs `--root` at that path")
        writable = tuple(filter(Path.exists, map(Path, setting.writable)))
        host = replace(setting.host, chosen_root=Path(setting.root) if setting.root else None, chosen_writable=writable)
        if host.unavailable:
            raise InputError(host.unavailable)
        self._secrets = host.secrets
        return runner_factory(host, setting.suite, setting.allowed)


def run_batch(runners: WorkerRunners, work: Callable[[Runner, Any], Any], batch: Packed) -> Done:
    return runners.run(work, batch)


def _clear(runners: list[Runner], folder: tempfile.TemporaryDirectory[str]) -> None:
    for runner in runners:
        runner.reset()
    folder.cleanup()
