"""abcspec's end of the supervisor: the process that starts all others, confines them, and ends them with abcspec."""

import contextlib
import os
import select
import socket
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Literal, NamedTuple, Self

from abcspec.runners.supervisor.messages import receive, send

_START = "import sys; sys.path[:] = sys.argv[1:]; from abcspec.runners.supervisor.server import main; main()"
_KILLED = -9
_CANNOT_CONFINE = (
    "this system offers no way to keep the benchmark's code from changing your files (it takes user namespaces or "
    "Landlock). Run it in a `run.container`, or do without confinement: `--writable /`"
)


class Confinement(NamedTuple):
    writes: Literal["copied", "refused", "kept"]
    """What becomes of a write outside `scratch`."""
    scratch: Path
    """Both abcspec and the processes see this folder as it is. It is removed at the end."""
    has_temporary: bool
    """The usual folder for temporary files takes writes."""


class SupervisedProcess:
    """As much of `subprocess.Popen` as abcspec needs."""

    def __init__(self, line: socket.socket, pid: int, streams: Sequence[IO[bytes] | None]) -> None:
        self.pid, (self.stdin, self.stdout, self.stderr) = pid, streams
        self.returncode: int | None = None
        self._line, self._lock = line, threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for stream in filter(None, (self.stdin, self.stdout, self.stderr)):
            stream.close()
        self.wait()

    @property
    def is_running(self) -> bool:
        """Never waits for another thread's `wait`. Once it is false, the process id may be somebody else's."""
        with contextlib.suppress(ValueError):  # Just closed by that thread.
            return self.returncode is None and not self._has_news(0)
        return False

    def wait(self, timeout: float | None = None) -> int:
        with self._lock:
            if self.returncode is None:
                if not self._has_news(timeout):
                    raise subprocess.TimeoutExpired(str(self.pid), timeout or 0)
                try:
                    self.returncode = int(receive(self._line))
                except ConnectionError:
                    self.returncode = _KILLED
                self._line.close()
            return self.returncode

    def _has_news(self, timeout: float | None) -> bool:
        waiter = select.poll()
        waiter.register(self._line, select.POLLIN)
        return bool(waiter.poll(None if timeout is None else min(timeout * 1000, 2**31 - 1)))


class Supervisor:
    """It starts when first needed. All its processes share one copy of the files, which lasts until it is closed."""

    def __init__(self, writable: Sequence[Path], expected: Sequence[Path] = ()) -> None:
        """`writable` may really change; with `/`, nothing is confined. Writes are likely in the `expected` folders."""
        self.writable = [os.path.realpath(path) for path in writable]
        self._expected, self._lock = expected, threading.Lock()
        self._running: tuple[socket.socket, Confinement, weakref.finalize[..., Supervisor]] | None = None

    @property
    def confinement(self) -> Confinement:
        """Raises `OSError`, with the cause in plain words."""
        return self._connection()[1]

    def start(
        self, words: Sequence[str], folder: Path, env: Mapping[str, str], streams: Sequence[int], extra: Sequence[int]
    ) -> SupervisedProcess:
        """`streams` are the constants of `subprocess`. The process gets the `extra` descriptors as 3, 4 and so on."""
        control, confinement = self._connection()
        variables = {os.fsencode(name): os.fsencode(value) for name, value in _with_temporary(env, confinement).items()}
        request = ([os.fsencode(word) for word in words], os.fsencode(os.path.abspath(folder)), variables)
        with contextlib.ExitStack() as theirs, contextlib.ExitStack() as ours:
            line, far_end = socket.socketpair()
            ours.enter_context(line)
            descriptors, files = [theirs.enter_context(far_end).fileno()], list[IO[bytes] | None]()
            for number, kind in enumerate(streams):
                descriptor, file = (descriptors[-1], None) if kind == subprocess.STDOUT else _stream(number, kind)
                if kind != subprocess.STDOUT:
                    theirs.callback(os.close, descriptor)
                descriptors.append(descriptor)
                files.append(file and ours.enter_context(file))
            socket.send_fds(control, [b"."], [*descriptors, *extra])
            theirs.close()
            send(line, request)
            if (pid := receive(line)) < 0:
                raise OSError(-pid, os.strerror(-pid), words[0])
            ours.pop_all()
        return SupervisedProcess(line, pid, files)

    def close(self) -> None:
        """Ends every process, and drops what they wrote."""
        with self._lock:
            if self._running:
                self._running[2]()
            self._running = None

    def _connection(self) -> tuple[socket.socket, Confinement]:
        with self._lock:
            self._running = self._running or self._launch()
            return self._running[:2]

    def _launch(self) -> "tuple[socket.socket, Confinement, weakref.finalize[..., Supervisor]]":
        if missing := [path for path in self.writable if not os.path.exists(path)]:
            raise OSError(f"{missing[0]} is listed as writable, and does not exist; create it, or list its folder")
        temporary = os.path.realpath(tempfile.gettempdir())
        usual = [temporary, "/var/tmp", os.path.expanduser("~"), *map(str, self._expected)]
        control, far_end = socket.socketpair()
        options = ["-I", "-S", *["-B"] * sys.dont_write_bytecode, "-c", _START, *map(os.path.abspath, sys.path)]
        with far_end:
            # Its own session: Ctrl-C reaches abcspec alone, which then ends the rest in order.
            server = subprocess.Popen(
                [sys.executable, *options],
                stdin=far_end.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )
        stop = weakref.finalize(self, _stop, control, server, os.getpid())
        send(control, (temporary, self.writable, [os.path.realpath(path) for path in usual if os.path.isdir(path)]))
        if not isinstance(answer := receive(control), tuple):
            stop()
            raise OSError(answer or _CANNOT_CONFINE)
        return control, Confinement(answer[0], Path(answer[1]), answer[2]), stop


def _stop(control: socket.socket, server: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() == owner:
        with control, contextlib.suppress(OSError):
            control.shutdown(socket.SHUT_RDWR)
        server.wait()


def _stream(number: int, kind: int) -> tuple[int, IO[bytes] | None]:
    """The process's end, and ours."""
    if kind == subprocess.DEVNULL:
        return os.open(os.devnull, os.O_RDWR), None
    reader, writer = os.pipe()
    return (writer, open(reader, "rb", 0)) if number else (reader, open(writer, "wb", 0))


def _with_temporary(env: Mapping[str, str], confinement: Confinement) -> Mapping[str, str]:
    """Where the usual folder for temporary files takes no writes, one in the scratch folder stands in."""
    if confinement.has_temporary or env.get("TMPDIR") != os.environ.get("TMPDIR"):
        return env
    return {**env, "TMPDIR": str(confinement.scratch / "tmp")}
