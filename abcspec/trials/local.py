"""An agent in a folder on this machine, with the user's own rights."""

import contextlib
import os
import selectors
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Self

from abcspec.runners.processes import Processes
from abcspec.trials.place import OUTPUT, REQUESTS, TurnChannel


class LocalPlace:
    keeps_home = True

    def __init__(self, folder: Path, copies: Mapping[str, Path], is_new: bool) -> None:
        self._work, self._copies, self._is_new = folder / "work", copies, is_new

    def __enter__(self) -> Self:
        if self._is_new or not self._work.is_dir():
            self._work.mkdir(exist_ok=True)
            for name, source in self._copies.items():
                (self._work / name).parent.mkdir(parents=True, exist_ok=True)
                if source.is_dir():
                    shutil.copytree(source, self._work / name, ignore_dangling_symlinks=True, dirs_exist_ok=True)
                else:
                    shutil.copy2(source, self._work / name)
        return self

    def __exit__(self, *exception: object) -> None:
        """The folder stays where it is."""

    def start(self, files: Mapping[str, str], mark: str) -> TurnChannel:
        desk = Path(tempfile.mkdtemp(prefix="abcspec-turn-"))
        for name, text in files.items():
            (desk / name).parent.mkdir(exist_ok=True)
            (desk / name).write_bytes(text.encode(errors="replace"))
            (desk / name).chmod(0o700)
        return _AgentProcess(desk, self._work, mark)


class _AgentProcess:
    def __init__(self, desk: Path, work: Path, mark: str) -> None:
        self._desk, self._processes = desk, Processes()
        words = ["/bin/sh", str(desk / "turn.sh"), str(desk), mark]
        self._process = self._processes.start(words, work, os.environ, stdin=subprocess.PIPE, stderr=subprocess.PIPE)
        self._is_closed = False
        self.frames = self._frames()

    def send(self, data: bytes) -> None:
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError, ValueError):
            self._process.stdin.write(data)

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self._processes.end(self._process)
            shutil.rmtree(self._desk, ignore_errors=True)

    def _frames(self) -> Iterator[tuple[int, bytes]]:
        assert self._process.stdout and self._process.stderr
        with self._process, selectors.DefaultSelector() as selector:
            selector.register(self._process.stdout, selectors.EVENT_READ, OUTPUT)
            selector.register(self._process.stderr, selectors.EVENT_READ, REQUESTS)
            # Not until the output ends: a daemon that the agent started may hold that open.
            while True:
                # Output first, so that a report of usage comes before the submission that follows it.
                for key, _ in sorted(selector.select(), key=lambda ready: ready[0].data):
                    if chunk := os.read(key.fd, 1 << 16):
                        yield key.data, chunk
                    elif key.data == REQUESTS:
                        self.close()
                        return
                    else:
                        selector.unregister(key.fileobj)
