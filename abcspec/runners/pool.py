"""One grader's runners, for probes and for trials, and the count of their calls."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from operator import attrgetter
from queue import LifoQueue

from abcspec.runners.job import CallCount, Job, Reply, Runner
from abcspec.runners.loaders import tidy

_SCRATCH_HINT = " (a grader runs in a scratch folder: list what it reads under `run.files`, or give a full path)"


class RunnerPool:
    def __init__(self, make_runner: Callable[[], Runner], size: int) -> None:
        self.size, self._runners = size, [make_runner() for _ in range(size)]
        # The runner used last is the one most likely to be warm.
        self._idle = LifoQueue[Runner]()
        for runner in self._runners:
            self._idle.put(runner)

    @contextmanager
    def borrowed(self) -> Iterator[Runner]:
        runner = self._idle.get()
        try:
            yield runner
        finally:
            self._idle.put(runner)

    def abort(self) -> None:
        for runner in self._runners:
            runner.abort()

    def close(self) -> None:
        for runner in self._runners:
            runner.reset()


class Meter(CallCount):
    """Refuses the calls that must not be made, and makes what the grader said fit to be shown."""

    def __init__(self, cap: int | None, secrets: Sequence[str]) -> None:
        super().__init__(cap)
        self.failed_start: Reply | None = None
        self._secrets = secrets

    def grade(self, runner: Runner, job: Job) -> list[Reply]:
        wanted = len(job.submissions)
        if self.failed_start:
            return [self.failed_start] * wanted
        if not self.take(wanted):
            return [Reply(None, "cap", f"the cap on paid calls ({self.cap:,}) was reached; see `--max-calls`")] * wanted
        replies = runner.grade(job if self.cap is None else replace(job, count=self))
        if not any(map(attrgetter("detail"), replies)):
            return replies
        # A failure that stands for the remaining submissions is one object, repeated.
        self.give_back(wanted - len({id(reply) for reply in replies if reply.failure != "start"}))
        replies = [self._tidied(reply) if reply.detail else reply for reply in replies]
        if replies[-1].failure == "start" and not job.env:
            self.failed_start = replies[-1]
        return replies

    def _tidied(self, reply: Reply) -> Reply:
        detail = tidy(reply.detail, self._secrets)
        if reply.failure and detail.startswith("FileNotFoundError"):
            detail += _SCRATCH_HINT
        return reply._replace(detail=f"the grader did not start: {detail}" if reply.failure == "start" else detail)


class MeteredRunner:
    def __init__(self, runner: Runner, meter: Meter) -> None:
        self._runner, self._meter = runner, meter

    def grade(self, job: Job) -> list[Reply]:
        return self._meter.grade(self._runner, job)

    def reset(self) -> None:
        self._runner.reset()

    def abort(self) -> None:
        self._runner.abort()
