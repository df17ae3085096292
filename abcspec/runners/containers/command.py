"""Runs a `run.command` grader in a container: a new one for each call, or for each fresh job."""

import posixpath
from typing import Any

from abcspec.runners.command_line import invocation, mentioned_files
from abcspec.runners.containers.archive import Archive
from abcspec.runners.containers.container import Client, Container
from abcspec.runners.containers.engine import ContainerError, check_disk
from abcspec.runners.containers.place import GraderContainer
from abcspec.runners.job import Job, Reply
from abcspec.runners.rewards import command_reply


class ContainedCommandRunner:
    def __init__(self, place: GraderContainer) -> None:
        self._place, self._client = place, Client()
        self._files = [*place.run.files, *mentioned_files(place.run, place.folder)]
        self._container: Container | None = None
        self._workdir = ""

    def grade(self, job: Job) -> list[Reply]:
        replies: list[Reply] = []
        try:
            while len(replies) < len(job.submissions) and not job.is_over(replies):
                try:
                    replies.append(self._call(job, job.submissions[len(replies)]))
                except ContainerError as error:
                    replies.append(error.reply)
                except (LookupError, ValueError) as error:
                    replies.append(Reply(None, "error", f"the command cannot be run: {error}"))
                if not job.fresh:
                    self.reset()
        finally:
            self.reset()
        return job.completed(replies)

    def reset(self) -> None:
        if self._container:
            self._container.remove()
        self._container = None

    def abort(self) -> None:
        self._client.watch.abort()

    def _call(self, job: Job, submission: Any) -> Reply:
        run = self._place.run
        words, variables, texts = invocation(run, job.task, submission, self._place.python)
        reports = list(filter(None, [run.reward_file, run.junit_file]))
        if not self._container:
            self._container, self._workdir = self._place.start(self._client, self._files, job.env)
        container, workdir, files = self._container, self._workdir, Archive()
        if stale := [name for name in reports if container.read(f"{workdir}/{name}") is not None]:
            container.run(["rm", "-f", "--", *stale], run.timeout)
        for parent in filter(None, map(posixpath.dirname, [*texts, *reports])):
            files.add_open_folder(f"{workdir}/{parent}")
        for name, text in texts.items():
            files.add_text(f"{workdir}/{name}", text, 0o666)
        container.put(files)
        finished = container.run(words, job.seconds(run.timeout), env=variables)
        if finished.status:
            check_disk(finished.output, "running the command")
        return command_reply(run, finished.status, finished.last_line, lambda name: container.read(f"{workdir}/{name}"))
