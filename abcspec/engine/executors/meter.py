"""Counts one grader's calls over all its runners, and refuses those that must not be made."""

from collections.abc import Sequence
from dataclasses import replace

from abcspec.runners.job import CallCount, Job, Reply, Runner
from abcspec.runners.loaders import tidy

_SCRATCH_HINT = " (a grader runs in a scratch folder: list what it reads under `run.files`, or give a full path)"


class Meter(CallCount):
    def __init__(self, cap: int | None, secrets: Sequence[str]) -> None:
        super().__init__(cap)
        self.failed_start: Reply | None = None
        self._secrets = secrets

    def grade(self, runner: Runner, job: Job) -> list[Reply]:
        wanted = len(job.submissions)
        if self.failed_start:
            return [self.failed_start] * wanted
        if not self.take(wanted):
            return [Reply(None, "cap", f"the cap of {self.cap:,} paid calls was reached; see `--max-calls`")] * wanted
        replies = runner.grade(job if self.cap is None else replace(job, count=self))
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
