"""The cap on the memory of a grader on this machine.

It counts memory in use. A limit on address space would break libraries that reserve far more than they touch.
"""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass

import psutil

from abcspec.runners.job import Reply
from abcspec.spec.files import MIB

LOOK_SECONDS = 0.1
"""How often a call under way is measured."""


@dataclass(frozen=True)
class MemoryCap:
    pid: int
    megabytes: int
    allowance: int = 0
    """The bytes that do not count."""

    @classmethod
    def from_now(cls, pid: int, megabytes: int) -> "MemoryCap":
        """What the process holds already, such as a model that it imported, does not count."""
        with contextlib.suppress(psutil.Error):
            return cls(pid, megabytes, psutil.Process(pid).memory_info().rss)
        return cls(pid, megabytes)

    @property
    def is_passed(self) -> bool:
        """By the process and all that it started."""
        most = self.megabytes * MIB + self.allowance
        # The first measure is quick, but counts a page once for each fork that shares it.
        return self._sum(lambda p: p.memory_info().rss) > most and self._sum(_own_share) > most

    @property
    def reply(self) -> Reply:
        return Reply(None, "memory", f"took more than {self.megabytes:,} MiB of memory, which `run.memory_mb` sets")

    def _sum(self, measure: Callable[[psutil.Process], int]) -> int:
        total = 0
        with contextlib.suppress(psutil.Error):
            top = psutil.Process(self.pid)
            for process in [top, *top.children(recursive=True)]:
                with contextlib.suppress(psutil.Error):
                    total += measure(process)
        return total


def _own_share(process: psutil.Process) -> int:
    info = process.memory_full_info()
    return int(getattr(info, "pss", info.uss))  # Only Linux divides a shared page among those who hold it.
