"""What a package's own rules and probes are written with. All of it is public: see docs/extending.md."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any, Literal, Protocol, TypeVar

__all__ = ["Benchmark", "Problem", "Session", "Task", "probe", "rule"]


@dataclass(frozen=True, kw_only=True)
class Task:
    id: str
    record: dict[str, Any]
    """The whole record, as the grader gets it."""
    prompt: str | None = None
    answers: tuple[Any, ...] = ()
    """Every right answer, as the record has it."""
    folder: Path | None = None
    """Only a task folder has one."""


@dataclass(frozen=True, kw_only=True)
class Benchmark:
    spec: dict[str, Any]
    """As it is written, without defaults."""
    folder: Path
    """What the spec's paths are relative to."""
    tasks: Sequence[Task] = ()


@dataclass(frozen=True)
class Problem:
    message: str
    """With `tasks`, it continues "3 of 40 tasks ...". It is published as it is, so it should hold no answer."""
    _: KW_ONLY
    at: Sequence[str | int] = ()
    """The keys and indexes that lead to the offending entry of the spec."""
    tasks: Sequence[Task] = ()


class Session(Protocol):
    """Grades a submission for one task. Each method returns the score, or None where the grader gave none."""

    def must_fail(self, submission: Any, kind: str = "") -> float | None:
        """For what is surely wrong. `kind` says what was done, and is published, so it should hold no answer."""

    def must_pass(self, submission: Any, kind: str = "") -> float | None:
        """For what is surely right."""

    def ask(self, submission: Any, kind: str) -> float | None:
        """For what is probably wrong. If it passes, the author gets a question about this kind."""

    def score(self, submission: Any) -> float | None:
        """For a step of a search. No verdict on it is wrong."""


_Rule = TypeVar("_Rule", bound=Callable[[Benchmark], Iterable[Problem] | None])
_Probe = TypeVar(
    "_Probe", bound=Callable[[Task], Iterable[Any] | None] | Callable[[Task, Session], Iterable[Any] | None]
)
_F = TypeVar("_F")


def rule(
    *, items: Sequence[str] = (), severity: Literal["error", "warning", "note"] = "warning"
) -> Callable[[_Rule], _Rule]:
    """Makes a lint rule of a function that yields the problems of a benchmark."""
    return _marking("rule", items=items, severity=severity)


def probe(
    *,
    expect: Literal["accept", "reject"] = "reject",
    items: Sequence[str] = (),
    submission: str = "text",
    most_calls: int = 100,
) -> Callable[[_Probe], _Probe]:
    """Makes a probe of a function that yields submissions for a task, or that takes a task and a `Session`."""
    return _marking("probe", items=items, expect=expect, submission=submission, most_calls=most_calls)


def _marking(kind: str, **options: Any) -> Callable[[_F], _F]:
    """The function stays a plain one, so that its own tests can call it."""

    def mark(function: _F) -> _F:
        vars(function)["__abcspec__"] = (kind, options)
        return function

    return mark
