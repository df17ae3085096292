"""Runs the command line in a process of its own, forked from `fork_server.py`, since start-up is most of a job."""

import contextlib
import io
import itertools
import os
import pickle
import selectors
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

COMMAND = [sys.executable, "-m", "abcspec"]
TIMEOUT = 3000
# Python, the C library or an imported package reads these once, so a fork would not see a change.
READ_AT_START = ("PYTHON", "LANG", "LC_", "LD_", "TZ", "MPL", "MATPLOTLIB")


def read_at_start(env):
    return {name: value for name, value in env.items() if name.startswith(READ_AT_START)}


class ForkServer:
    """Starts when first needed, and runs one command at a time."""

    def __init__(self, env):
        self._env, self._lock, self._process = env, threading.Lock(), None

    def run(self, arguments, folder, env):
        with self._lock:
            if not self._process:
                self._start()
            try:
                return self._run(arguments, folder, env)
            except BaseException:
                self.close()  # An answer may be pending, which the next command would take for its own.
                raise

    def close(self):
        if process := self._process:
            self._process = None
            self._answers.close()
            self._control.close()
            sys.stderr.write(process.communicate()[0].decode())

    def _start(self):
        self._control, theirs = socket.socketpair()
        self._answers = self._control.makefile("rb")
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, Path(__file__).with_name("fork_server.py"), str(theirs.fileno())],
                env=self._env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno()],
            )

    def _run(self, arguments, folder, env):
        (out, their_out), (err, their_err) = os.pipe(), os.pipe()
        with open(out, "rb", 0) as out, open(err, "rb", 0) as err:
            with open(os.devnull) as nothing, open(their_out, "wb"), open(their_err, "wb"):
                socket.send_fds(self._control, [b"."], [nothing.fileno(), their_out, their_err])
            self._control.sendall(pickle.dumps((arguments, os.path.abspath(folder), env)))
            pid = pickle.load(self._answers)
            try:
                texts = read_to_the_end(out, err)
                code = pickle.load(self._answers)
            except BaseException:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
                raise
        return subprocess.CompletedProcess([*COMMAND, *arguments], code, *texts)


def read_to_the_end(*pipes):
    chunks, deadline = {pipe: [] for pipe in pipes}, time.monotonic() + TIMEOUT
    with selectors.DefaultSelector() as selector:
        for pipe in pipes:
            selector.register(pipe, selectors.EVENT_READ)
        while selector.get_map():
            if not (ready := selector.select(deadline - time.monotonic())):
                raise subprocess.TimeoutExpired(COMMAND, TIMEOUT)
            for key, _ in ready:
                chunks[key.fileobj].append(chunk := key.fileobj.read(1 << 16))
                if not chunk:
                    selector.unregister(key.fileobj)
    return [io.TextIOWrapper(io.BytesIO(b"".join(chunks[pipe]))).read() for pipe in pipes]


class Launcher:
    def __init__(self):
        self._env = dict(os.environ)
        # Forks share a hash seed. Two servers take turns, so that output or a stored key that depends on it shows.
        self._servers = [ForkServer(self._env) for _ in range(2)]
        self._turns = itertools.cycle(self._servers)

    def run(self, arguments, folder=os.curdir, env=None, fresh=False):
        """`fresh` asks for a new interpreter. A command that a fork could not stand in for gets one anyway."""
        arguments, env = list(map(str, arguments)), os.environ | (env or {})
        if fresh or not self._can_fork(folder, env):
            words = [*COMMAND, *arguments]
            return subprocess.run(words, cwd=folder, env=env, capture_output=True, text=True, timeout=TIMEOUT)
        return next(self._turns).run(arguments, folder, env)

    def close(self):
        for server in self._servers:
            server.close()

    def _can_fork(self, folder, env):
        # The servers have looked for plug-ins already, and macOS's libraries do not survive a fork.
        has_packages = any(Path(folder).glob("*.*-info"))
        return sys.platform == "linux" and not has_packages and read_at_start(env) == read_at_start(self._env)


LAUNCHER = Launcher()
