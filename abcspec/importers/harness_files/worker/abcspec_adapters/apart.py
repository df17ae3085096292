"""Work in forked processes, so that one piece that hangs or crashes stops no other."""

from __future__ import annotations

import multiprocessing
import os
import time
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple

_MOST_AT_ONCE = 8


class Unfinished(NamedTuple):
    cause: str


def each_apart(work: Callable[[str], Any], names: Sequence[str], seconds: float) -> Iterator[tuple[str, Any]]:
    """Each name with its result or an `Unfinished`, as they end."""
    context, waiting = multiprocessing.get_context("fork"), list(reversed(names))
    running: dict[Any, tuple[str, Any, float]] = {}
    while waiting or running:
        while waiting and len(running) < min(os.cpu_count() or 1, _MOST_AT_ONCE):
            ours, theirs = context.Pipe(duplex=False)
            process = context.Process(target=_send, args=(work, waiting[-1], theirs))
            process.start()
            theirs.close()
            running[ours] = waiting.pop(), process, time.monotonic() + seconds
        ready = wait(running, max(0, min(end for _, _, end in running.values()) - time.monotonic()))
        for line, (name, process, end) in list(running.items()):
            if line in ready or time.monotonic() >= end:
                yield name, _receive(line) if line in ready else Unfinished(f"it took more than {seconds:g} s")
                process.kill()
                process.join()
                line.close()
                del running[line]


def _send(work: Callable[[str], Any], name: str, line: Connection) -> None:
    try:
        line.send(work(name))
    except Exception as error:
        line.send(Unfinished(f"{type(error).__name__}: {error}"))


def _receive(line: Connection) -> Any:
    try:
        return line.recv()
    except EOFError:
        return Unfinished("its process ended")
