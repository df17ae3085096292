"""Starts processes as abcspec asks, and reports how each ends. They inherit its confinement.

Each process leads a group of its own, which ends with it.
"""

import contextlib
import errno
import fcntl
import os
import select
import signal
import socket

from abcspec.runners.supervisor.messages import receive, send

_MOST_DESCRIPTORS = 16
_RESTORED = (signal.SIGPIPE, signal.SIGXFSZ)


class Spawner:
    def __init__(self, control: socket.socket, prefix: list[str]) -> None:
        self._control, self._prefix = control, [os.fsencode(word) for word in prefix]
        self._lines: dict[int, socket.socket] = {}
        """By process id."""

    def serve(self) -> None:
        """Until abcspec ends, in whatever way."""
        woken, waker = os.pipe()
        os.set_blocking(waker, False)
        signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda number, frame: None)
        try:
            while True:
                ready = select.select([self._control.fileno(), woken], [], [])[0]
                if woken in ready:
                    os.read(woken, 4096)
                    self._report_endings()
                if self._control.fileno() in ready and not self._take_request():
                    return
        finally:
            for pid in self._lines:
                _kill_group(pid)

    def _take_request(self) -> bool:
        """A request is a socket to answer on, and then the descriptors that the process gets as 0, 1, 2 and so on."""
        if not (received := socket.recv_fds(self._control, 1, _MOST_DESCRIPTORS)[1]):
            return False
        own, *theirs = map(_moved_up, received)
        line = socket.socket(fileno=own)
        with contextlib.suppress(ConnectionError):
            words, folder, env = receive(line)
            try:
                pid = self._spawn(words, folder, env, theirs)
            except (OSError, ValueError) as error:
                send(line, -getattr(error, "errno", errno.EINVAL))
            else:
                self._lines[pid] = line
                send(line, pid)
        for descriptor in theirs:
            os.close(descriptor)
        if line not in self._lines.values():
            line.close()
        return True

    def _spawn(self, words: list[bytes], folder: bytes, env: dict[bytes, bytes], descriptors: list[int]) -> int:
        os.chdir(folder)
        os.putenv(b"PATH", env.get(b"PATH", os.fsencode(os.defpath)))  # Where the program is looked for.
        places = [(os.POSIX_SPAWN_DUP2, descriptor, place) for place, descriptor in enumerate(descriptors)]
        words = [*self._prefix, *words]
        return os.posix_spawnp(words[0], words, env, file_actions=places, setsid=True, setsigdef=_RESTORED)

    def _report_endings(self) -> None:
        while self._lines and (ended := os.waitpid(-1, os.WNOHANG))[0]:
            _kill_group(ended[0])
            with self._lines.pop(ended[0]) as line, contextlib.suppress(ConnectionError):
                send(line, os.waitstatus_to_exitcode(ended[1]))


def _kill_group(leader: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(leader, signal.SIGKILL)


def _moved_up(descriptor: int) -> int:
    """Out of the way of the places that it is copied to, and closed in every other child."""
    moved = fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, _MOST_DESCRIPTORS)
    os.close(descriptor)
    return moved
