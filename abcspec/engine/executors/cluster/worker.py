"""What runs on a Dask worker: one grader's files, and runners that stay warm between batches."""

import tempfile
import threading
import weakref
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from abcspec._util.errors import InputError
from abcspec.engine.executors.base import Done, Work, run_batch
from abcspec.engine.executors.cluster.packing import Packed, unpack
from abcspec.engine.plan import Plan
from abcspec.probes.registry import PROBES
from abcspec.probes.session import Call, Grade
from abcspec.runners.choose import runner_factory
from abcspec.runners.host import Host
from abcspec.runners.job import Runner, UnusableRunner
from abcspec.runners.pool import Meter


class Setting(NamedTuple):
    host: Host
    plan: Plan
    probes: list[str]
    root: str | None
    """As text, so that it is not moved with the files: the workers have their own checkout at this path."""
    writable: tuple[str, ...]
    """As text too. Those that a worker lacks are left out there."""


Reported = tuple[Done, list[tuple[str, str, Call, Grade]]]
"""With the calls that `--verbose` shows."""


class WorkerRunners:
    """Dask keeps a copy on each worker, and drops it when the client is done or gone. That ends the runners."""

    def __init__(self, packed: Packed) -> None:
        self._packed, self._lock = packed, threading.Lock()
        self._prepared: tuple[Plan, Callable[[], Runner], list[str]] | None = None
        self._idle: list[Runner] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return WorkerRunners, (self._packed,)

    def run(self, work: Work, batch: Packed) -> Reported:
        with self._lock:
            plan, make_runner, secrets = self._prepared = self._prepared or self._set_up()
            runner, seen = self._idle.pop() if self._idle else make_runner(), []

        def watch(grader: str, task: str, call: Call, grade: Grade) -> None:
            seen.append((grader, task, Call(replace(call.case, smaller=None), call.probe, call.role), grade))

        try:
            with tempfile.TemporaryDirectory(prefix="abcspec-") as top:
                own = replace(plan, watch=watch) if plan.request.verbose else plan
                return run_batch(own, runner, Meter(None, secrets), work, unpack(batch, Path(top))), seen
        finally:
            self._idle.append(runner)

    def _set_up(self) -> tuple[Plan, Callable[[], Runner], list[str]]:
        folder = tempfile.TemporaryDirectory(prefix="abcspec-")
        hosts: list[Host] = []
        weakref.finalize(self, _clear, self._idle, hosts, folder)
        setting: Setting = unpack(self._packed, Path(folder.name))
        if missing := [name for name in setting.probes if name not in PROBES]:
            raise InputError(f"--scheduler: a Dask worker lacks the plug-in of {missing[0]}; install it there too")
        plan = replace(setting.plan, probes=[PROBES[name] for name in setting.probes])
        try:
            if setting.root and not Path(setting.root).is_dir():
                raise InputError(f"there is no {setting.root}; each worker needs `--root` at that path")
            root, writable = (
                setting.root and Path(setting.root),
                tuple(filter(Path.exists, map(Path, setting.writable))),
            )
            host = replace(setting.host, chosen_root=root or None, chosen_writable=writable)
            hosts.append(host)
            if host.unavailable:
                raise InputError(host.unavailable)
            return plan, runner_factory(host, plan.suite, plan.request.allow), host.secrets
        except InputError as error:
            return plan, partial(UnusableRunner, f"on a Dask worker, {error}"), []


def run_packed(runners: WorkerRunners, work: Work, batch: Packed) -> Reported:
    return runners.run(work, batch)


def _clear(runners: list[Runner], hosts: list[Host], folder: tempfile.TemporaryDirectory[str]) -> None:
    for runner in runners:
        runner.reset()
    for host in hosts:
        host.supervisor.close()
    folder.cleanup()
