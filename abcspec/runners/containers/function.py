"""Runs a `run.python` grader in containers: a warm one, and a new one for each fresh job."""

import json
import os
import posixpath
from collections.abc import Mapping
from typing import Any

from docker.utils.socket import STDOUT

from abcspec.benchmark.select import as_text
from abcspec.runners.calling import ADAPTER, convention_settings, handed_task
from abcspec.runners.containers.archive import Archive
from abcspec.runners.containers.container import Client
from abcspec.runners.containers.engine import ContainerError
from abcspec.runners.containers.place import GraderContainer
from abcspec.runners.function import worker_reply
from abcspec.runners.job import Job, Reply
from abcspec.runners.link import WORKER_FOLDER, function_file

_WORKER = "/.abcspec/main.py"
_LONGEST_TAIL = 8192
# Moves the messages from the standard streams to descriptors of their own, as the worker expects.
_BOOT = f"""
import os, runpy, sys
sys.argv[1:] = ["%d,%d" % (os.dup(0), os.dup(1))]
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
runpy.run_path({_WORKER!r}, run_name="__main__")
"""


class _ContainedWorker:
    def __init__(self, client: Client, place: GraderContainer, function: str, env: Mapping[str, str]) -> None:
        run, files = place.run, Archive()
        files.add_path(WORKER_FOLDER / "main.py", _WORKER, 0o444)
        if run.convention:
            files.add_path(WORKER_FOLDER / f"{ADAPTER}.py", f"{posixpath.dirname(_WORKER)}/{ADAPTER}.py", 0o444)
        copied = [
            script for script in map(function_file, [function, *run.plus]) if script and not os.path.isabs(script)
        ]
        self._container, workdir = place.start(client, [*run.files, *copied], env, files)
        self._received, self._said = bytearray(), b""

        def locate(name: str) -> str:
            return posixpath.normpath(posixpath.join(workdir, name)) if function_file(name) else name

        settings = {
            "function": locate(function),
            **convention_settings(run, locate),
            "folder": workdir,
            "path": [workdir],
            "writes": "kept",
            "rejects_with": run.rejects_with,
            "submission_file": run.submission_file and f"{workdir}/{run.submission_file}",
        }
        try:
            with self._container.within(run.start_timeout):
                self._stream = self._container.open([place.python, "-c", _BOOT])
            if error := self.ask(settings, run.start_timeout).get("error"):
                raise ContainerError(error)
        except ContainerError as error:
            self.close()
            raise ContainerError(error.reply.detail, "start") from None
        except BaseException:
            self.close()
            raise

    def ask(self, message: Mapping[str, Any], timeout: float) -> dict[str, Any]:
        with self._container.within(timeout):
            self._stream.send(json.dumps(message).encode() + b"\n")
            return self._receive()

    def close(self) -> None:
        self._container.remove()

    def _receive(self) -> dict[str, Any]:
        for origin, chunk in self._stream.frames:
            if origin != STDOUT:
                self._said = (self._said + chunk)[-_LONGEST_TAIL:]
                continue
            self._received += chunk
            if chunk.endswith(b"\n"):
                line, self._received = self._received, bytearray()
                try:
                    return dict(json.loads(line))
                except (ValueError, TypeError):
                    self._said = bytes(line)
                    break
        said = self._said.decode(errors="replace").strip().rpartition("\n")[2]
        raise ContainerError("its process ended" + (f": {said}" if said else ""), "crash")


class ContainedFunctionRunner:
    def __init__(self, place: GraderContainer, function: str) -> None:
        self._place, self._function, self._client = place, function, Client()
        self._workers: dict[bool, _ContainedWorker] = {}

    def grade(self, job: Job) -> list[Reply]:
        replies: list[Reply] = []
        try:
            while len(replies) < len(job.submissions) and not job.is_over(replies):
                try:
                    replies.append(self._call(job, job.submissions[len(replies)]))
                except ContainerError as error:
                    self._drop(job.fresh)
                    replies.append(error.reply)
        finally:
            self._drop(True)
        return job.completed(replies)

    def reset(self) -> None:
        for fresh in list(self._workers):
            self._drop(fresh)

    def abort(self) -> None:
        self._client.watch.abort()

    def _call(self, job: Job, submission: Any) -> Reply:
        run = self._place.run
        if job.fresh not in self._workers:
            self._workers[job.fresh] = _ContainedWorker(self._client, self._place, self._function, job.env)
        handed_in = as_text(submission) if run.submission_file else submission
        request = {"task": handed_task(run, job.task), "submissions": [handed_in], "fork": False}
        return worker_reply(self._workers[job.fresh].ask(request, job.seconds(run.timeout)))

    def _drop(self, fresh: bool) -> None:
        if worker := self._workers.pop(fresh, None):
            worker.close()
