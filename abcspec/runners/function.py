"""Runs a `run.python` grader in warm worker processes."""

import json
import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from abcspec.benchmark.select import as_text
from abcspec.runners.calling import convention_settings, handed_task
from abcspec.runners.host import Launch
from abcspec.runners.job import Job, Reply
from abcspec.runners.link import Link, WorkerLost, function_file, located
from abcspec.runners.processes import Processes
from abcspec.runners.scratch import Scratch
from abcspec.spec.run import Run

_USUAL_REPLIES = {json.dumps({"value": value}).encode(): Reply(value) for value in (True, False)}
_USUAL_REPLIES |= {json.dumps({"value": value}).encode(): Reply(value) for value in (1.0, 0.0)}


class Worker:
    """A function, loaded in a scratch folder of its own."""

    def __init__(self, processes: Processes, launch: Launch, run: Run, function: str, twin: bool = False) -> None:
        scripts = list(filter(None, map(function_file, [function, *run.plus])))
        # Beside the copies, a script that looks next to itself finds them and not the originals.
        copied = [script for script in scripts if run.files and not os.path.isabs(script)]
        try:
            inside = launch.supervisor.confinement.scratch
        except OSError as error:
            raise WorkerLost(Reply(None, "start", str(error))) from None
        try:
            self.scratch = Scratch(launch.folder, [*run.files, *copied], inside)
        except OSError as error:
            raise WorkerLost(Reply(None, "start", f"`run.files` cannot be copied: {error}")) from None
        folder = self.scratch.folder
        beside = [str((launch.folder / script).parent) for script in copied]
        locate = partial(located, folder=folder if copied else launch.folder)
        settings = {
            "function": locate(function),
            **convention_settings(run, locate),
            "path": [str(folder), *beside, *launch.path],
            "rejects_with": run.rejects_with,
            "submission_file": run.submission_file and str(folder / run.submission_file),
        }
        try:
            self.link = Link(processes, launch, folder, settings, run.start_timeout, twin)
        except BaseException:
            self.scratch.remove()
            raise
        if "memory_mb" in run.model_fields_set:
            self.link.cap_memory(run.memory_mb)
        self.scratch.remember()

    def close(self) -> None:
        self.link.close()
        self.scratch.remove()


class FunctionRunner:
    """Keeps a warm worker, and an untouched one that is forked for each fresh job.

    The untouched one is the warm one's twin for as long as the grader leaves their scratch folder alone.
    """

    def __init__(self, launch: Launch, run: Run, function: str, paid: bool) -> None:
        self._launch, self._run, self._function = launch, run, function
        self._processes = Processes(launch.supervisor)
        self._workers: dict[bool, Worker] = {}
        """By whether it is kept apart for fresh jobs."""
        self._forks_work, self._has_forked, self._paid = True, False, paid
        self._has_twin = not run.submission_file

    def grade(self, job: Job) -> list[Reply]:
        replies: list[Reply] = []
        while len(replies) < len(job.submissions) and not job.is_over(replies):
            self._processes.check()
            apart = False
            try:
                apart = job.fresh and (bool(job.env) or not self._twin_will_do())
                self._continue(job, replies, apart)
            except WorkerLost as lost:
                self._drop(apart)
                replies.append(lost.reply)
        return job.completed(replies)

    def description(self) -> dict[str, Any]:
        """What the signatures and the code of a `run.convention`'s functions show. Raises `WorkerLost`."""
        link = self._worker(False, {}).link
        link.send({"arguments": []}, self._run.start_timeout)
        if "error" in (message := link.receive(self._run.start_timeout)):
            raise WorkerLost(worker_reply(message))
        return dict(message["result"])

    def reset(self) -> None:
        for apart in list(self._workers):
            self._drop(apart)

    def abort(self) -> None:
        self._processes.abort()

    def _twin_will_do(self) -> bool:
        if self._has_twin:
            warm = self._worker(False, {})
            self._has_twin = self._forks_work and warm.link.can_fork and warm.scratch.is_untouched()
        return self._has_twin

    def _continue(self, job: Job, replies: list[Reply], apart: bool) -> None:
        if job.env:
            self._drop(apart)
        worker = self._worker(apart, job.env)
        forks = job.fresh and worker.link.can_fork and self._forks_work and not job.env
        try:
            self._exchange(worker, job, replies, forks, twin=job.fresh and not apart)
        except WorkerLost as lost:
            if not forks or replies or self._paid or self._has_forked or lost.reply.failure == "memory":
                raise
            # Some libraries hang or crash in a forked copy. A new process tells that from a fault of the grader.
            self._drop(apart)
            try:
                self._exchange(self._worker(True, {}), job, replies, fork=False, twin=False)
            finally:
                self._drop(True)
            self._forks_work = False
            return
        self._has_forked |= forks
        if job.fresh and not (forks and worker.scratch.restore()):
            self._has_twin &= apart
            self._drop(apart)

    def _exchange(self, worker: Worker, job: Job, replies: list[Reply], fork: bool, twin: bool) -> None:
        waiting = job.submissions[len(replies) :]
        if self._run.submission_file:
            waiting = [as_text(submission) for submission in waiting]
        timeout = job.seconds(self._run.timeout)
        if "memory_mb" not in self._run.model_fields_set:
            worker.link.cap_memory(self._run.memory_mb if job.timeout else None)
        worker.link.send(
            {"task": handed_task(self._run, job.task), "submissions": waiting, "fork": fork}, timeout, twin
        )
        while len(replies) < len(job.submissions):
            for line in worker.link.lines(len(job.submissions) - len(replies), timeout, twin, len(waiting) > 1):
                replies.append(_USUAL_REPLIES.get(line) or worker_reply(worker.link.message(line)))
        if fork:
            worker.link.receive(self._run.start_timeout, twin)

    def _worker(self, apart: bool, env: Mapping[str, str]) -> Worker:
        if apart not in self._workers:
            launch, twin = replace(self._launch, env={**self._launch.env, **env}), self._has_twin and not apart
            self._workers[apart] = Worker(self._processes, launch, self._run, self._function, twin)
        return self._workers[apart]

    def _drop(self, apart: bool) -> None:
        if worker := self._workers.pop(apart, None):
            worker.close()


def worker_reply(message: dict[str, Any]) -> Reply:
    if "done" in message:
        raise WorkerLost(Reply(None, "crash", "its process ended during the call"))
    if "unfit" in message:
        return Reply(None, "unfit", message["unfit"])
    if "error" in message:
        return Reply(None, "memory" if message["error"].startswith("MemoryError") else "error", message["error"])
    return Reply(message["value"], None, message.get("detail", ""))
