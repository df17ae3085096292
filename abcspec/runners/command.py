"""Runs a `run.command` grader: one process for each call."""

import contextlib
import subprocess
import time
from typing import Any

from abcspec.runners.command_line import invocation, mentioned_files
from abcspec.runners.host import Launch
from abcspec.runners.job import Job, Reply, timed_out
from abcspec.runners.memory import LOOK_SECONDS, MemoryCap
from abcspec.runners.processes import Output, Processes
from abcspec.runners.refusals import explained
from abcspec.runners.rewards import command_reply
from abcspec.runners.scratch import Scratch
from abcspec.runners.supervisor.client import SupervisedProcess
from abcspec.spec.run import Run


class CommandRunner:
    def __init__(self, launch: Launch, run: Run) -> None:
        self._launch, self._run = launch, run
        self._files = [*run.files, *mentioned_files(run, launch.folder)]
        self._processes = Processes(launch.supervisor)
        self._scratch: Scratch | None = None

    def grade(self, job: Job) -> list[Reply]:
        replies: list[Reply] = []
        for submission in job.submissions:
            if job.is_over(replies):
                break
            try:
                inside = self._launch.supervisor.confinement.scratch
            except OSError as error:
                return job.completed([Reply(None, "start", str(error))])
            try:
                if self._scratch and not (job.fresh and replies) and not self._scratch.restore():
                    self.reset()
                self._scratch = self._scratch or Scratch(self._launch.folder, self._files, inside)
                replies.append(self._call(self._scratch, job, submission))
            except (OSError, LookupError, ValueError) as error:
                replies.append(Reply(None, "error", f"the command cannot be run: {error}"))
        return job.completed(replies)

    def reset(self) -> None:
        if self._scratch:
            self._scratch.remove()
        self._scratch = None

    def abort(self) -> None:
        self._processes.abort()

    def _call(self, scratch: Scratch, job: Job, submission: Any) -> Reply:
        run, folder = self._run, scratch.folder
        words, variables, files = invocation(run, job.task, submission, self._launch.interpreter)
        for name in filter(None, [*files, run.reward_file, run.junit_file]):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).unlink(missing_ok=True)
        for name, content in files.items():
            (folder / name).write_bytes(content.encode(errors="replace"))
        process = self._processes.start(words, folder, {**self._launch.env, **variables, **job.env})
        output = Output(process)
        try:
            is_capped = job.timeout or "memory_mb" in run.model_fields_set
            cap = MemoryCap(process.pid, run.memory_mb) if is_capped else None
            status = _wait(process, job.seconds(run.timeout), cap)
        finally:
            self._processes.end(process)
        self._processes.check()
        if isinstance(status, Reply):
            return status

        def read(name: str) -> bytes | None:
            return (folder / name).read_bytes() if (folder / name).is_file() else None

        reply = command_reply(run, status, output.last_line(), read)
        return reply._replace(detail=explained(reply.detail, self._launch.supervisor, output.tail()))


def _wait(process: SupervisedProcess, seconds: float, memory: MemoryCap | None) -> int | Reply:
    """The exit status, or the limit that the process passed."""
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return process.wait(min(left, LOOK_SECONDS))
        if memory and memory.is_passed:
            return memory.reply
    return timed_out(seconds)
