"""The same work on many task folders or specs, on every core."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")
_MOST_PROCESSES = 8
BETWEEN_COLLECTIONS = 50_000
"""Allocations. A syntax tree makes many, and all are freed without the collector."""
_job: tuple[Callable[[Any], Any], Sequence[Any]]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def on_all_cores(work: Callable[[T], R], inputs: Sequence[T], worth_a_process: int = 48) -> list[R]:
    processes = min(usable_cores(), len(inputs) // worth_a_process, _MOST_PROCESSES)
    if processes > 1:
        import multiprocessing
        from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

        # A fork inherits the inputs and the imports for nothing, but is safe only without threads.
        can_fork = sys.platform == "linux" and threading.active_count() == 1
        context = multiprocessing.get_context("fork" if can_fork else "spawn")
        try:
            pool = ProcessPoolExecutor(processes, context, initializer=_start, initargs=(work, inputs))
            thresholds = gc.get_threshold()
            gc.set_threshold(BETWEEN_COLLECTIONS)
            try:
                return list(pool.map(_do, range(len(inputs)), chunksize=worth_a_process // 2))
            finally:
                gc.set_threshold(*thresholds)
                pool.shutdown(cancel_futures=True)
        except (OSError, NotImplementedError, BrokenExecutor):
            pass  # Some sandboxes allow no more processes, or no semaphores.
    return [work(entry) for entry in inputs]


def _start(work: Callable[[Any], Any], inputs: Sequence[Any]) -> None:
    global _job
    _job = work, inputs
    gc.freeze()  # Collections would otherwise walk, and so copy, all that the parent holds.
    gc.set_threshold(BETWEEN_COLLECTIONS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent reports Ctrl-C.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(index: int) -> Any:
    work, inputs = _job
    return work(inputs[index])
