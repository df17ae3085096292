"""Starting a process so that it, and all that it starts, can be ended."""

import contextlib
import os
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil

from abcspec.runners.job import Aborted
from abcspec.runners.supervisor.client import SupervisedProcess, Supervisor

_UNCONFINED = Supervisor([Path("/")])
_LONGEST_TAIL = 65536
_READER = "abcspec-output"


class Processes:
    """The live processes of one runner."""

    def __init__(self, supervisor: Supervisor = _UNCONFINED) -> None:
        self._supervisor = supervisor
        self._live: set[SupervisedProcess] = set()
        self._lock = threading.Lock()
        self._aborted = False

    def start(
        self,
        words: Sequence[str],
        folder: Path,
        env: Mapping[str, str],
        stdin: int = subprocess.DEVNULL,
        stdout: int = subprocess.PIPE,
        stderr: int = subprocess.STDOUT,
        extra: Sequence[int] = (),
    ) -> SupervisedProcess:
        """The process gets the `extra` descriptors as 3, 4 and so on."""
        with self._lock:
            self.check()
            process = self._supervisor.start(words, folder, env, (stdin, stdout, stderr), extra)
            self._live.add(process)
        return process

    def end(self, process: SupervisedProcess) -> None:
        with self._lock:
            self._live.discard(process)
        _kill(process)
        process.wait()

    def abort(self) -> None:
        with self._lock:
            self._aborted = True
            for process in self._live:
                _kill(process)

    def check(self) -> None:
        if self._aborted:
            raise Aborted


def _kill(process: SupervisedProcess) -> None:
    if not process.is_running:
        return
    strays: list[psutil.Process] = []
    with contextlib.suppress(psutil.Error):
        strays = psutil.Process(process.pid).children(recursive=True)  # Some leave the process group.
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    for stray in strays:
        with contextlib.suppress(psutil.Error):
            stray.kill()


class Output:
    """Drains a process's output and keeps its end, so that a talkative grader neither blocks nor fills memory."""

    def __init__(self, process: SupervisedProcess) -> None:
        self._tail = b""
        self._reader = threading.Thread(target=self._drain, args=(process,), daemon=True, name=_READER)
        self._reader.start()

    @staticmethod
    def wait_for_readers() -> None:
        """Those of processes that have ended take a moment to end too."""
        for thread in (thread for thread in threading.enumerate() if thread.name == _READER):
            thread.join(0.5)

    def _drain(self, process: SupervisedProcess) -> None:
        assert process.stdout
        with process.stdout as stream:
            while chunk := os.read(stream.fileno(), 65536):
                self._tail = (self._tail + chunk)[-_LONGEST_TAIL:]

    def tail(self) -> str:
        """To be called once the process has ended."""
        self._reader.join(0.5)
        return self._tail.decode(errors="replace").strip()

    def last_line(self) -> str:
        return self.tail().rpartition("\n")[2]


def describe_exit(status: int) -> str:
    return f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
