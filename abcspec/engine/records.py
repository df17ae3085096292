"""The unit of work, and what comes of it: plain data, one for each task of a grader."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

from abcspec.benchmark.model import Task
from abcspec.engine.marking import Grade, Mark
from abcspec.probes.probe import Case, Graded
from abcspec.probes.registry import PROBES
from abcspec.probes.state import outage, repeat, residue
from abcspec.runners.job import SKIPS

SEQUENCES = (repeat.name, residue.name, outage.name)
"""The probes whose cases mean something only together, and in a fresh worker."""


class Outcome(NamedTuple):
    """What one probe found on one task."""

    status: Literal["held", "error", "skipped"]
    """Where the task belongs unless one of `wrong` is a fault."""
    reason: str = ""
    wrong: tuple[Graded, ...] = ()
    verdicts: int = 0


# Most outcomes are alike, and a large run keeps a million of them.
@lru_cache(maxsize=1024)
def outcome(status: Literal["held", "error", "skipped"], reason: str = "", verdicts: int = 0) -> Outcome:
    return Outcome(status, reason, (), verdicts)


def first_failure(grades: Iterable[Grade]) -> Outcome | None:
    failed = sorted((grade for grade in grades if grade.failure), key=lambda grade: grade.failure in SKIPS)
    return outcome("skipped" if failed[0].failure in SKIPS else "error", failed[0].detail) if failed else None


@dataclass
class Assignment:
    task: Task
    mark: Mark
    cases: dict[str, list[Case]] = field(default_factory=dict)
    settled: dict[str, Outcome] = field(default_factory=dict)
    """The probes that need no call on this task."""
    withheld: dict[str, Outcome] = field(default_factory=dict)
    """The probes that lack some of their cases, with what it means if the rest find nothing."""
    oracles: list[Case] = field(default_factory=list)
    any_oracle_will_do: bool = False
    """The oracles are readings of an ambiguous key."""
    key: Case | None = None
    """The bare answer, from which some probes make their cases."""
    is_paid: bool = False
    spares_forks: bool = False
    """A fresh worker costs far more than a call, and text is all that the warm one has been given."""
    addresses: tuple[tuple[str, str], ...] = ()
    """For `outage`: each API's variable, and the scheme with which its value starts, if it has one."""
    most_witnesses: int = 1
    """For each probe. Each costs a fresh worker."""

    @property
    def calls(self) -> dict[str, int]:
        """For each probe, if nothing needs confirming. A submission that two probes share is graded once."""
        controls = self.oracles[:1] + ([self.key] if self.key else [])
        seen = {case.identity for case in controls}
        calls = {"": len(seen) + len(self.oracles[:1])}
        for name, cases in self.cases.items():
            before = len(seen)
            if name in SEQUENCES or PROBES[name].is_survey:
                calls[name] = len(cases)
            else:
                seen.update(case.identity for case in cases)
                calls[name] = len(seen) - before
        return calls


@dataclass
class TaskRecord:
    task: str
    outcomes: dict[str, Outcome]
    oracle: Literal["accepted", "rejected", "failed", "untried"] = "untried"
    has_verdict: bool = False
    had_network: bool = False
    failure: str | None = None
    """Set where every call failed."""
    has_lasting_residue: bool = False
    """What the oracle left behind outlived the worker and its scratch folder."""
    called: tuple[str, ...] = ()
    """The variables at whose stand-in the grader called, in `outage`."""


Records = dict[str, TaskRecord]


def is_broken(record: TaskRecord, probe: str) -> bool:
    return probe in record.outcomes and bool(record.outcomes[probe].wrong)
