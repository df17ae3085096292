"""What a file in `lint_rules/` is written with."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from abcspec._util.documented import Documented
from abcspec.benchmark.model import Benchmark, Suite, Task
from abcspec.checklist.observation import Evidence
from abcspec.spec.document import Pointer
from abcspec.spec.facts import Unconfirmed
from abcspec.spec.fields import Node

Severity = Literal["error", "warning", "note"]
ERROR: Severity = "error"
WARNING: Severity = "warning"
NOTE: Severity = "note"
HOW_TO_STATE = "if it holds today, write `true`, or start the sentence with `Yes, `; if it does not, write `false`"


class Site(NamedTuple):
    """Where a fault is in a task's own files, or in a Dockerfile."""

    task: str | None
    file: str
    line: int
    excerpt: str = ""
    """The line's text. It may hold an answer, so it is for the terminal only."""
    chain: tuple[str, ...] = ()


@dataclass(frozen=True)
class Problem:
    """A fault. As an error or a warning it makes its items unmet; as a note it is only advice."""

    message: str
    """With `tasks`, it continues "15 of 212 tasks ...". Write an answer as `{answer}`, and pass `answer`."""
    at: Pointer
    _: KW_ONLY
    suite: Suite | None = None
    tasks: Sequence[Task] = ()
    of: int | None = None
    """How many tasks were looked at. Default: all of the suite's."""
    answer: str | None = None
    """Kept apart from the message, so that reports made for sharing can mask it."""
    severity: Severity | None = None
    items: Sequence[str] | None = None
    evidence: Evidence = "inspected"
    help: str | None = None
    chain: Sequence[str] = ()
    """The steps by which the fault comes about."""
    file: Path | None = None
    """With `line`, where the fault is, if that is not in the spec."""
    line: int | None = None
    sites: Sequence[Site] = ()
    """Instead of `tasks`, `file` and `chain`, for a fault that each task has in its own files."""


class Omission(NamedTuple):
    """The spec does not say. It is a note, and leaves the items unknown."""

    message: str
    at: Pointer
    suite: Suite | None = None


class Unsettled(Omission):
    """The spec has a sentence there, but it is no yes. Unlike other omissions, it is shown in full."""


class Support(NamedTuple):
    """A reason to count the rule's items as met, unless something refutes them."""

    reason: str
    at: Pointer
    suite: Suite | None = None
    evidence: Evidence = "declared"


Outcome = Problem | Omission | Support
Check = Callable[[Benchmark], Iterator[Outcome]]


@dataclass(frozen=True)
class Rule(Documented):
    name: str
    items: tuple[str, ...]
    severity: Severity
    check: Check
    page: str


def rule(name: str, items: Sequence[str], severity: Severity) -> Callable[[Check], Rule]:
    """The function's docstring is the manual page: a summary, the reasons, then `Fix:`, `Bad:` and `Good:`."""
    return lambda check: Rule(name, tuple(items), severity, check, inspect.getdoc(check) or "")


def claim(fact: bool | str | None, at: Pointer, holds: str, lacks: str, suite: Suite | None = None) -> Outcome:
    """What a declared fact amounts to. `holds` and `lacks` are clauses, such as "the harness is open"."""
    if fact is None:
        return Omission(f"the spec does not say whether {holds}", at, suite)
    if isinstance(fact, Unconfirmed):
        return Unsettled(
            f"`{at[-1]}` reads as a denial, a doubt or a plan, so it is unknown whether {holds}", at, suite
        )
    if fact is False:
        return Problem(lacks, at, suite=suite, evidence="declared")
    return Support(fact if isinstance(fact, str) else holds, at, suite)


def declared(node: Node, field: str, holds: str, lacks: str, suite: Suite | None = None) -> Outcome:
    """The `claim` of a fact that is one field of the spec."""
    return claim(getattr(node, field), node.at(field), holds, lacks, suite)


def all_of(outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
    """For an item that has to hold for each of several things: no support unless all of them give it."""
    seen = list(outcomes)
    yield from [outcome for outcome in seen if not isinstance(outcome, Support)] or seen
