"""What comes of one task of a grader: plain data, which may cross to another process."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from abcspec.engine.marking import Mark
from abcspec.probes.probe import Graded
from abcspec.probes.session import Grade
from abcspec.runners.job import SKIPS

Listed = Literal["held", "error", "skipped"]
Standing = Literal["accepted", "rejected", "unsteady", "failed", "untried"]
Totals = tuple[int, float, float]
"""Of scores: their number, their sum and the highest."""


class Outcome(NamedTuple):
    """What one probe found on one task."""

    status: Listed
    """Where the task belongs unless one of `wrong` is a fault."""
    reason: str = ""
    wrong: tuple[Graded, ...] = ()
    verdicts: int = 0
    scores: Totals | None = None
    asked: tuple[Graded, ...] = ()


# Most outcomes are alike, and a large run keeps a million of them.
@lru_cache(maxsize=1024)
def outcome(status: Listed, reason: str = "", verdicts: int = 0, scores: Totals | None = None) -> Outcome:
    return Outcome(status, reason, (), verdicts, scores)


def first_failure(grades: Iterable[Grade]) -> Outcome | None:
    failed = sorted((grade for grade in grades if grade.failure), key=lambda grade: grade.failure in SKIPS)
    return outcome("skipped" if failed[0].failure in SKIPS else "error", failed[0].detail) if failed else None


@dataclass(slots=True)
class TaskRecord:
    task: str
    outcomes: dict[str, Outcome]
    oracle: Standing = "untried"
    notes: tuple[str, ...] = ()
    rewards: tuple[tuple[str, float], ...] = ()
    """What each strategy earned."""
    has_verdict: bool = False
    failure: str | None = None
    """Set where every call failed."""
    has_lasting_fault: bool = False
    """What the oracle left behind outlived the worker and its scratch folder."""
    is_steady: bool = True
    """The oracle passed throughout, if there is one, and no submission got two verdicts."""
    own_mark: Mark | None = None
    """Set where the oracle's score was taken as the pass mark."""
    spare_calls: int = 0
    """What is left of the calls that `--plan` allows the task."""

    def is_broken(self, probe: str) -> bool:
        return probe in self.outcomes and bool(self.outcomes[probe].wrong)


class Probed(NamedTuple):
    record: TaskRecord
    to_store: str | None = None
    """The grader's replies, if some are new and all can be trusted."""
    is_reused: bool = False
    is_contradicted: bool = False
    """The grader no longer says what the store does."""
    had_network: bool = False


Records = dict[str, TaskRecord]
