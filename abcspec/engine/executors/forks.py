"""Runs tasks in forked copies of abcspec, so that making cases and judging verdicts use every core too."""

import contextlib
import gc
import os
import signal
import sys
import threading
import traceback
from collections.abc import Sequence
from multiprocessing.connection import Connection, Pipe, wait
from typing import NoReturn

from abcspec._util.errors import InputError
from abcspec.engine.executors.base import Batch, Done, Executor, Work, run_batch
from abcspec.engine.plan import Plan
from abcspec.runners.choose import runner_factory
from abcspec.runners.host import Host
from abcspec.runners.job import Runner
from abcspec.runners.pool import Meter
from abcspec.runners.processes import Output

_BETWEEN_COLLECTIONS = 20_000


def can_fork() -> bool:
    """A copy has no other thread, and so could wait for ever on a lock that one held."""
    Output.wait_for_readers()
    return sys.platform == "linux" and threading.active_count() == 1


class Forks:
    """They inherit the plans, and serve one after another. Each keeps its own runner."""

    def __init__(self, host: Host, plans: Sequence[Plan], size: int) -> None:
        with contextlib.suppress(OSError):  # The runners report that.
            _ = host.supervisor.confinement  # Started now, so that all share its copy of the files.
        for plan in plans:
            _ = plan.suite.keys
        self.plans, self.lines, self._pids = plans, list[Connection](), list[int]()
        self._last: Plan | None = None
        watched, self._lifeline = os.pipe()
        with contextlib.suppress(OSError):  # A sandbox may allow no more processes.
            for _number in range(size):
                ours, theirs = Pipe()
                if not (pid := os.fork()):
                    os.close(self._lifeline)
                    _serve(host, plans, theirs, watched)
                theirs.close()
                self._pids.append(pid)
                self.lines.append(ours)
        os.close(watched)

    def make_way_for(self, plan: Plan) -> None:
        """Ends the last grader's workers, which may hold a port or much memory, unless they serve this one too."""
        if self._last and not (self._last.shares_runners(plan) and any(plan is own for own in self.plans)):
            with contextlib.suppress(OSError, EOFError):  # A lost process shows when it is next needed.
                for line in self.lines:
                    line.send(None)
                    line.recv()
        self._last = plan

    def close(self) -> None:
        """The supervisor then ends their workers, and removes their scratch folders."""
        os.close(self._lifeline)
        for pid, line in zip(self._pids, self.lines, strict=True):
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
            line.close()


class ForkExecutor(Executor):
    def __init__(self, plan: Plan, meter: Meter, forks: Forks, size: int) -> None:
        super().__init__(plan, meter)
        self._number = next(number for number, own in enumerate(forks.plans) if own is plan)
        self._idle, self._busy = forks.lines[:size][::-1], list[Connection]()

    def room(self) -> int:
        return len(self._idle) + len(self._busy)

    def submit(self, work: Work, batch: Batch) -> None:
        self._busy.append(self._idle.pop())
        with contextlib.suppress(OSError):  # Its end shows when its result is read.
            self._busy[-1].send((self._number, work, batch))

    def next_done(self) -> Done:
        ready = wait(self._busy)
        self._idle.append(line := self._busy.pop(next(n for n, own in enumerate(self._busy) if own in ready)))
        try:
            done: Done | Exception = line.recv()
        except (EOFError, OSError):
            raise InputError("one of abcspec's own processes was ended; run again with --reuse to go on") from None
        if isinstance(done, Exception):
            raise done
        return done


def _serve(host: Host, plans: Sequence[Plan], line: Connection, lifeline: int) -> NoReturn:
    try:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)  # The parent reports them, and ends this process.
        threading.Thread(target=_end_with_parent, args=(lifeline,), daemon=True).start()
        gc.freeze()  # Collections would otherwise walk, and so copy, all that the parent holds.
        gc.set_threshold(_BETWEEN_COLLECTIONS)
        runner: Runner | None = None
        meters = [Meter(None, host.secrets) for _ in plans]
        while True:
            if not (message := line.recv()):
                if runner:
                    runner.reset()
                line.send(runner := None)
                continue
            position, work, batch = message
            try:
                runner = runner or runner_factory(host, plans[position].suite)()
                line.send(run_batch(plans[position], runner, meters[position], work, batch))
            except Exception as error:
                line.send(error if isinstance(error, InputError) else RuntimeError(traceback.format_exc()))
    finally:
        os._exit(0)


def _end_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)
    os._exit(0)
