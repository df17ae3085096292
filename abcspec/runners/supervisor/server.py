"""The supervisor's process. It stays outside the confinement, and clears up after the spawner, which is its child."""

import contextlib
import os
import signal
import socket
import sys
import tempfile
from collections.abc import Callable

from abcspec.runners.supervisor import copy_on_write, read_only
from abcspec.runners.supervisor.limits import WriteLimits, libc
from abcspec.runners.supervisor.messages import receive, send
from abcspec.runners.supervisor.spawner import Spawner

Method = Callable[[WriteLimits], list[str] | None]
"""Confines this process, or gives the words that confine a command."""

_SET_CHILD_SUBREAPER = 36
_UNAVAILABLE = 3


def main() -> None:
    control = socket.socket(fileno=0)
    temporary, writable, expected = receive(control)
    if sys.platform == "linux":
        libc("prctl", _SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # A daemon's parent is then this process, and not init.
    try:
        private = tempfile.TemporaryDirectory(prefix="abcspec-", dir=temporary, ignore_cleanup_errors=True)
        os.makedirs(f"{private.name}/scratch/tmp")
    except OSError as error:
        send(control, f"there is no room for a scratch folder: {error}")
        return
    with private:
        limits = WriteLimits(private.name, f"{private.name}/scratch", writable, expected)
        try:
            if not any(_serve(control, limits, *method) for method in _methods(writable).items()):
                send(control, None)
        finally:
            _end_descendants()


def _methods(writable: list[str]) -> dict[str, Method]:
    """By what becomes of a write, the best first."""
    if "/" in writable:
        return {"kept": lambda limits: None}
    if sys.platform == "darwin":
        return {"refused": read_only.sandbox_exec_words}
    return {"copied": copy_on_write.confine, "refused": read_only.confine_with_landlock}


def _serve(control: socket.socket, limits: WriteLimits, writes: str, confine: Method) -> bool:
    """Each method gets a process of its own, since none can be undone. False if this system does not allow it."""
    if not (spawner := os.fork()):
        status = _UNAVAILABLE
        try:
            prefix = confine(limits) or []
            status = 0
            send(control, (writes, limits.scratch, not prefix and _takes_writes(os.path.dirname(limits.private))))
            Spawner(control, prefix).serve()
        finally:
            os._exit(status)
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda number, frame: os.kill(spawner, signal.SIGKILL))
    while (ended := os.wait())[0] != spawner:
        pass
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda number, frame: None)
    return os.waitstatus_to_exitcode(ended[1]) != _UNAVAILABLE


def _takes_writes(folder: str) -> bool:
    try:
        os.rmdir(tempfile.mkdtemp(dir=folder))
    except OSError:
        return False
    return True


def _end_descendants() -> None:
    with contextlib.suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            import psutil  # Slow to import, and seldom needed.

            killed = 0
            for process in psutil.Process().children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    process.kill()
                    killed += process.ppid() == os.getpid()
            if not killed:
                return  # What is left belongs to another user.
            os.wait()
