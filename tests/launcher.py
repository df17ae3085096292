"""Runs the command line in a process of its own, forked from `fork_server.py`, since start-up is most of a job."""

import contextlib
import io
import os
import pickle
import select
import selectors
import signal
import socket
import subprocess
import sys
import time
from collections import deque
from pathlib import Path

COMMAND = [sys.executable, "-m", "abcspec"]
TIMEOUT = 3000
# Python, the C library or an imported package reads these once, so a fork would not see a change.
READ_AT_START = ("PYTHON", "LANG", "LC_", "LD_", "TZ", "MPL", "MATPLOTLIB")


def read_at_start(env):
    return {name: value for name, value in env.items() if name.startswith(READ_AT_START)}


class ForkServer:
    """Starts when first needed, and runs one command at a time."""

    def __init__(self, env, prefix, modules):
        self._env, self._prefix, self._modules, self._process = env, prefix, modules, None

    def fork(self, request, streams):
        """The process id. The server's next answer is the exit status."""
        if not self._process:
            self._start()
        socket.send_fds(self._control, [b"."], streams)
        self._control.sendall(pickle.dumps(request))
        return self.answer()

    def has_answer(self, timeout):
        waiter = select.poll()
        waiter.register(self._control, select.POLLIN)
        return bool(waiter.poll(timeout * 1000))

    def answer(self):
        if not (number := self._control.recv(4, socket.MSG_WAITALL)):
            raise ConnectionError("the fork server has ended")
        return int.from_bytes(number, signed=True)

    def close(self):
        if process := self._process:
            self._process = None
            self._control.close()
            sys.stderr.write(process.communicate()[0].decode())

    def _start(self):
        self._control, theirs = socket.socketpair()
        script = Path(__file__).with_name("fork_server.py")
        with theirs:
            self._process = subprocess.Popen(
                [*self._prefix, sys.executable, script, str(theirs.fileno()), *self._modules],
                env=self._env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno()],
            )


class Fork:
    """As much of `subprocess.Popen` as the tests need, with both outputs piped as text."""

    def __init__(self, server, arguments, folder, env, release):
        self.args, self.returncode = [*COMMAND, *arguments], None
        self._server, self._release = server, release
        (out, their_out), (err, their_err) = os.pipe(), os.pipe()
        self._pipes = [io.FileIO(out), io.FileIO(err)]
        with open(os.devnull) as nothing, open(their_out, "wb"), open(their_err, "wb"):
            self.pid = server.fork((arguments, os.path.abspath(folder), env), [nothing.fileno(), their_out, their_err])

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for pipe in self._pipes:
            pipe.close()
        self.wait()

    def poll(self):
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self.wait(0)

    def wait(self, timeout=TIMEOUT):
        if self.returncode is None:
            if not self._server.has_answer(timeout):
                raise subprocess.TimeoutExpired(self.args, timeout)
            self.returncode = self._server.answer()
            self._release(self._server)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def communicate(self, timeout=TIMEOUT):
        chunks, deadline = {pipe: [] for pipe in self._pipes}, time.monotonic() + timeout
        with selectors.DefaultSelector() as selector:
            for pipe in self._pipes:
                selector.register(pipe, selectors.EVENT_READ)
            while selector.get_map():
                if not (ready := selector.select(deadline - time.monotonic())):
                    raise subprocess.TimeoutExpired(self.args, timeout)
                for key, _ in ready:
                    chunks[key.fileobj].append(chunk := key.fileobj.read(1 << 16))
                    if not chunk:
                        selector.unregister(key.fileobj)
        self.wait(timeout)
        return tuple(io.TextIOWrapper(io.BytesIO(b"".join(own))).read() for own in chunks.values())


class Launcher:
    def __init__(self, prefix=(), modules=(), servers=2):
        """`prefix` is a program that runs Python, such as `unshare`. With `modules`, only those are preloaded."""
        self._env, self._prefix, self._modules = dict(os.environ), prefix, modules
        # Forks share a hash seed. Two servers take turns, so that output or a stored key that depends on it shows.
        self._servers = [ForkServer(self._env, self._prefix, self._modules) for _ in range(servers)]
        self._idle = deque(self._servers)

    @contextlib.contextmanager
    def start(self, arguments, folder=os.curdir, env=None, fresh=False):
        """The running command, which is killed if it outlasts the block.

        `fresh` asks for a new interpreter. A command that a fork could not stand in for gets one anyway.
        """
        arguments, env = list(map(str, arguments)), os.environ | (env or {})
        if fresh or not self._can_fork(folder, env):
            pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            process = subprocess.Popen([*self._prefix, *COMMAND, *arguments], cwd=folder, env=env, text=True, **pipes)
        else:
            process = self._fork(arguments, folder, env)
        with process:
            try:
                yield process
            finally:
                process.kill()

    def run(self, arguments, folder=os.curdir, env=None, fresh=False):
        with self.start(arguments, folder, env, fresh) as process:
            out, err = process.communicate(timeout=TIMEOUT)
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def close(self):
        for server in self._servers:
            server.close()

    def _can_fork(self, folder, env):
        # The servers have looked for plug-ins already, and macOS's libraries do not survive a fork.
        has_packages = any(Path(folder).glob("*.*-info"))
        return sys.platform == "linux" and not has_packages and read_at_start(env) == read_at_start(self._env)

    def _fork(self, arguments, folder, env):
        try:
            server = self._idle.popleft()
        except IndexError:
            self._servers.append(server := ForkServer(self._env, self._prefix, self._modules))
        try:
            return Fork(server, arguments, folder, env, self._idle.append)
        except BaseException:
            server.close()  # It prints what went wrong.
            raise


LAUNCHER = Launcher()
