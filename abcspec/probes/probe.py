"""What a probe is written with. A probe makes cases, and knows nothing of how they are run."""

import hashlib
import inspect
import json
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

from abcspec._util.documented import Documented
from abcspec.benchmark.model import Benchmark, Suite, Task
from abcspec.checklist.items import applies
from abcspec.probes.writes.gate import Gate, language_of

Expectation = Literal["accept", "reject"]
TASK_FOLDER = "task-folder"
"""The kind of submission that a task folder's own tests grade: a shell script, which acts as the agent."""
EVERY_KIND = ("text", "code", "patch", "actions", "file", "data", TASK_FOLDER)
T = TypeVar("T")
_MAKE_DISPOSABLE = "set `run.container` (with no network), or `run.disposable: true` if that is safe"


class Skip(Exception):
    """The probe cannot be sure of its cases here. The message says why."""


class Withheld(Skip):
    """Some cases were kept from the grader, so those that came before this are not all of the probe."""


@dataclass(frozen=True)
class Case:
    submission: Any
    kind: str
    """What was done, in words that give no answer away."""
    expect: Expectation = "reject"
    items: tuple[str, ...] | None = None
    """The items that a wrong verdict refutes, if not the probe's."""
    isolated: bool = False
    """It may damage the place in which it is graded."""

    @cached_property
    def identity(self) -> str:
        """Equal for equal submissions."""
        return self.submission if isinstance(self.submission, str) else "\0" + json.dumps(self.submission)

    @property
    def name(self) -> str:
        """For `--case`."""
        return hashlib.sha256(self.identity.encode(errors="backslashreplace")).hexdigest()[:8]


class Graded(NamedTuple):
    task: str
    case: Case
    accepted: bool
    score: float | None
    said: str = ""
    """What the grader said beside its verdict."""


class Tally(NamedTuple):
    """The conclusion of a probe for which one wrong verdict is not yet a fault."""

    is_fault: Callable[[Graded], bool]
    measures: dict[str, Any]
    summary: str


@dataclass
class Scope:
    """One grader, and what its probes work out once for all tasks."""

    benchmark: Benchmark
    suite: Suite
    _known: dict[object, Any] = field(default_factory=dict)

    @property
    def submission(self) -> str:
        return TASK_FOLDER if self.suite.runs_folders else self.suite.grader.submission

    @cached_property
    def is_disposable(self) -> bool:
        run = self.suite.grader.run
        offline = [entry.name for entry in self.benchmark.spec.environments if not entry.internet]
        return bool(run and (run.disposable or run.container in offline))

    @cached_property
    def can_do_damage(self) -> bool:
        """Without `run`, the grader is abcspec's own, or a task folder's tests in their containers."""
        return self.suite.grader.run is not None and not self.is_disposable

    def once(self, work: Callable[[Suite], T]) -> T:
        if work not in self._known:
            self._known[work] = work(self.suite)
        result: T = self._known[work]
        return result


@dataclass(frozen=True)
class Subject:
    """One task of one grader."""

    scope: Scope
    task: Task

    @property
    def suite(self) -> Suite:
        return self.scope.suite

    @cached_property
    def solution(self) -> Any:
        return self.suite.solution(self.task)

    @cached_property
    def gate(self) -> Gate | None:
        """None where the grader may be sent anything."""
        return Gate(self.suite, self.task, self.scope.once(language_of)) if self.scope.can_do_damage else None

    def dice(self, purpose: str) -> random.Random:
        """Seeded by the task, so that a witness can be made again alone."""
        return random.Random(f"{purpose}:{self.task.id}".encode(errors="replace"))


@dataclass(frozen=True)
class Probe(Documented):
    name: str
    make_cases: Callable[[Subject], Iterable[Case]]
    items: tuple[str, ...]
    expect: str = "reject"
    submissions: tuple[str, ...] = EVERY_KIND
    otherwise: str | None = None
    """The item that it counts against where none of `items` applies to the grader's type."""
    unfit: Callable[[Scope], str | None] = lambda scope: None
    """Why it does not run on a grader."""
    proves: Callable[[Suite, dict[str, Any]], Sequence[str]] = lambda suite, measures: ()
    """The items that a clean run tests in full."""
    tally: Callable[[Suite, Sequence[Graded], int, int], Tally] | None = None
    """Takes the wrong verdicts, the number of all verdicts, and how many tasks those stand for."""
    reads_key: bool = False
    """Its cases are made from the answer key, so they show nothing unless the key itself passes."""
    is_survey: bool = False
    """Each case is graded once and counts as it falls, with no oracle beside it."""
    is_search: bool = False
    """A survey whose cases are scripts that look around as the agent. To find something counts as passing."""
    may_hang: bool = False
    """Its cases may rightly never end, so a time-out is a rejection."""
    is_verbatim: bool = False
    """Its cases are the benchmark's own submissions, unaltered."""
    revision: str = ""
    """Only a plug-in's probe has one, since its code changes apart from abcspec's version."""

    def cases(self, subject: Subject) -> Iterator[Case]:
        """Those that the grader may be sent. If there were others, it then raises `Withheld`."""
        if self.is_verbatim or not (gate := subject.gate):
            yield from self.make_cases(subject)
            return
        cases = list(self.make_cases(subject))
        if gate.stops_any([case.submission for case in cases]):
            yield from (case for case in cases if not gate.stops(case.submission))
            raise Withheld(f"it would send altered SQL or shell that may write; {_MAKE_DISPOSABLE}")
        yield from cases

    def items_for(self, suite: Suite) -> list[str]:
        fitting = [item for item in self.items if applies(item, suite.grader.type)]
        return fitting or ([self.otherwise] if self.otherwise else [])

    def __post_init__(self) -> None:
        object.__setattr__(self, "page", inspect.getdoc(self.make_cases) or "")


def probe(name: str, items: Sequence[str], **options: Any) -> Callable[[Callable[[Subject], Iterable[Case]]], Probe]:
    """The function's docstring is the manual page: a summary, the reasons, then `Fix:`."""
    return lambda cases: Probe(name, cases, tuple(items), **options)


def proving(*items: str) -> Callable[[Suite, dict[str, Any]], Sequence[str]]:
    return lambda suite, measures: items


def only_for(*types: str) -> Callable[[Scope], str | None]:
    return lambda scope: None if scope.suite.grader.type in types else f"it is for {' and '.join(types)} graders"


def needs_disposable(scope: Scope) -> str | None:
    return None if scope.is_disposable else f"its submissions may do damage; {_MAKE_DISPOSABLE}"
