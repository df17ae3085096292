"""abcspec's end of one worker process."""

import json
import os
import select
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from abcspec.runners.host import Launch
from abcspec.runners.job import Reply, timed_out
from abcspec.runners.memory import LOOK_SECONDS, MemoryCap
from abcspec.runners.processes import Output, Processes, describe_exit
from abcspec.runners.refusals import explained

WORKER_FOLDER = Path(__file__).parent / "worker"
_BATCH_LOOK_SECONDS = 0.02


class WorkerLost(Exception):
    """The worker did not start, died, or was ended for taking too long."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(reply.detail)
        self.reply = reply


def located(reference: str, folder: Path) -> str:
    """`file.py:function` with the file's full path; a module's name stays as it is."""
    source, _, name = reference.rpartition(":")
    return f"{os.path.normpath(folder / source)}:{name}" if function_file(reference) else reference


def function_file(reference: str) -> str | None:
    source = reference.rpartition(":")[0]
    return source if source.endswith(".py") or "/" in source else None


class _Line:
    """A pipe each way, and one on which the worker says that it has replied to a whole batch."""

    def __init__(self) -> None:
        (requests, self.requests), (self.replies, replies), (self.bell, bell) = os.pipe(), os.pipe(), os.pipe()
        os.set_blocking(self.requests, False)
        os.set_blocking(self.replies, False)
        self.theirs, self.received = [requests, replies, bell], bytearray()
        self.on_reply, self.on_bell = select.poll(), select.poll()
        self.on_reply.register(self.replies, select.POLLIN)
        self.on_bell.register(self.bell, select.POLLIN)
        self.on_bell.register(self.replies, 0)  # Only for the worker's end.


class Link:
    """With `twin`, a worker that can fork also keeps an untouched copy of itself, on a second line."""

    def __init__(
        self,
        processes: Processes,
        launch: Launch,
        folder: Path,
        settings: Mapping[str, Any],
        timeout: float,
        twin: bool = False,
    ) -> None:
        self._processes, self._lines = processes, [_Line() for _ in range(1 + twin)]
        self._supervisor = launch.supervisor
        self._memory: MemoryCap | None = None
        self._ours = [end for line in self._lines for end in (line.requests, line.replies, line.bell)]
        theirs = [end for line in self._lines for end in line.theirs]
        words = [launch.interpreter, str(WORKER_FOLDER / "main.py"), *("3,4,5", "6,7,8")[: 1 + twin]]
        try:
            self._process = processes.start(words, folder, launch.env, extra=theirs)
        except (OSError, ValueError) as error:
            self._close_pipes()
            raise WorkerLost(Reply(None, "start", str(error))) from None
        finally:
            for descriptor in theirs:
                os.close(descriptor)
        self._output = Output(self._process)
        confinement = launch.supervisor.confinement
        limits = {"writes": confinement.writes, "writable": [str(confinement.scratch), *launch.supervisor.writable]}
        try:
            self.send({"folder": str(folder), "path": launch.path, **limits, **settings}, timeout)
            ready = self.receive(timeout)
        except WorkerLost as lost:
            hint = "; `run.start_timeout` sets that limit" if lost.reply.failure == "timeout" else ""
            raise WorkerLost(Reply(None, "start", lost.reply.detail + hint)) from None
        if "error" in ready:
            self.close()
            raise WorkerLost(Reply(None, "start", ready["error"]))
        self.can_fork: bool = ready["can_fork"]

    def cap_memory(self, megabytes: int | None) -> None:
        self._memory = MemoryCap.from_now(self._process.pid, megabytes) if megabytes else None

    def send(self, message: Mapping[str, Any], timeout: float, twin: bool = False) -> None:
        requests = self._lines[twin].requests
        data, deadline = memoryview(json.dumps(message).encode() + b"\n"), time.monotonic() + timeout
        while data:
            try:
                data = data[os.write(requests, data) :]
            except BlockingIOError:
                waiter = select.poll()
                waiter.register(requests, select.POLLOUT)
                if not waiter.poll(max(0, deadline - time.monotonic()) * 1000):
                    raise self._timed_out(timeout) from None
            except BrokenPipeError:
                raise self._died() from None

    def receive(self, timeout: float, twin: bool = False) -> dict[str, Any]:
        return self.message(self.lines(1, timeout, twin)[0])

    def lines(self, most: int, timeout: float, twin: bool, is_batch: bool = False) -> list[bytes]:
        """At least one. To be woken for each reply of a batch would cost more than a quick grader's call does."""
        line, deadline, searched = self._lines[twin], time.monotonic() + timeout, 0
        next_look = deadline - timeout + LOOK_SECONDS
        while line.received.find(b"\n", searched) < 0:
            searched, left = len(line.received), max(0, deadline - time.monotonic())
            if not is_batch:
                line.on_reply.poll(min(left, LOOK_SECONDS) * 1000)
            elif line.bell in dict(line.on_bell.poll(min(left, _BATCH_LOOK_SECONDS) * 1000)):
                os.read(line.bell, 64)
            try:
                if not (chunk := os.read(line.replies, 1 << 16)):
                    raise self._died()
                line.received += chunk
            except BlockingIOError:
                if not left:
                    raise self._timed_out(timeout) from None
                if self._memory and time.monotonic() >= next_look:
                    if self._memory.is_passed:
                        self.close()
                        raise WorkerLost(self._memory.reply) from None
                    next_look = time.monotonic() + LOOK_SECONDS
        *lines, rest = bytes(line.received).split(b"\n", most)
        line.received = bytearray(rest)
        return lines

    def message(self, line: bytes) -> dict[str, Any]:
        try:
            message = dict(json.loads(line))
        except (ValueError, TypeError):
            raise self._died() from None
        if (key := "error" if "error" in message else "detail") in message or "refused" in message:
            message[key] = explained(message.get(key, ""), self._supervisor, path=message.get("refused"))
        return message

    def close(self) -> None:
        if self._ours:
            self._processes.end(self._process)
            self._close_pipes()

    def _close_pipes(self) -> None:
        while self._ours:
            os.close(self._ours.pop())

    def _timed_out(self, timeout: float) -> WorkerLost:
        self.close()
        return WorkerLost(timed_out(timeout))

    def _died(self) -> WorkerLost:
        self.close()
        self._processes.check()
        said = self._output.last_line()
        cause = f"its process {describe_exit(self._process.wait())}" + (f": {said}" if said else "")
        return WorkerLost(Reply(None, "crash", cause))
