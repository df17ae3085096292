"""A spec joined with its data: what rules and probes see."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from abcspec._util.resources import SPEC_FILE
from abcspec.benchmark.answers.key import Key
from abcspec.benchmark.select import Record, as_text, fill, per_task, select
from abcspec.benchmark.strict_json import read_json
from abcspec.importers.task_folders.search import Unread
from abcspec.spec.document import Document, Pointer
from abcspec.spec.files import MIB, read_text
from abcspec.spec.graders import Grader
from abcspec.spec.model import Spec
from abcspec.spec.params import Params
from abcspec.spec.secrets import secrets_of
from abcspec.spec.tasks import Oracle, Tasks

if TYPE_CHECKING:
    from abcspec.benchmark.harness import Adopted
    from abcspec.importers.task_folders.folder import TaskFolder

SUBMISSION_LIMIT = 16 * MIB
T = TypeVar("T")
P = TypeVar("P", bound=Params)


@dataclass(frozen=True, slots=True)
class Task:
    id: str
    """Unique: a repeated id gets `#2`, `#3` and so on."""
    written_id: str
    record: Record
    prompt: str | None
    answers: tuple[Any, ...]
    """Every right answer, as the record has it."""
    unanswerable: bool
    path: Path | None
    line: int | None
    folder: "TaskFolder | None" = None


@dataclass
class TaskSet:
    settings: Tasks
    """A grader's own `tasks` over the benchmark's."""
    places: dict[str, Pointer]
    place: Pointer
    tasks: list[Task] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    not_loaded: str | None = None
    """Why the tasks are unknown, although the spec gives a source."""
    unread: list[Unread] = field(default_factory=list)
    """The task folders that could not be read, which are not among `tasks`."""

    def at(self, key: str) -> Pointer:
        """Where the spec sets this key, such as `answer`; failing that, where it gives the tasks."""
        return self.places.get(key) or self.places.get("from") or self.place


@dataclass
class Suite:
    """One grader, with the tasks that it grades and their right submissions."""

    grader: Grader
    task_set: TaskSet
    oracle: Oracle
    folder: Path
    solved: dict[str, Any] = field(default_factory=dict)
    """What `oracle.python` returned, once it has been run. On a Dask worker, also what `oracle.file` holds."""

    @property
    def tasks(self) -> list[Task]:
        return self.task_set.tasks

    @property
    def runs_folders(self) -> bool:
        """Whether the grader is the task folders' own tests."""
        return self.grader.run is None and not self.grader.is_built_in and any(task.folder for task in self.tasks)

    @property
    def has_real_grader(self) -> bool:
        return self.grader.run is not None or self.runs_folders

    @cached_property
    def keys(self) -> dict[str, Key]:
        """The answer key of each task that has an answer."""
        params, separator = self.grader.params, self.task_set.settings.answer_separator
        answered = [task for task in self.tasks if task.answers]
        # Where some answers are JSON lists, a text answer is one part, even if it holds a comma.
        split_text = not any(isinstance(answer, list) for task in answered for answer in task.answers)
        return {
            task.id: Key(task.answers, params, per_task(params.choices, task.record), separator, split_text)
            for task in answered
        }

    def solution(self, task: Task) -> Any:
        """The task's reference solution, or None. Without an `oracle`, that is its answer unless it is text."""
        if self.oracle.python or task.id in self.solved:
            return self.solved.get(task.id)
        if self.oracle.file:
            return self._solution_file(task)
        if self.oracle.selector:
            return self.as_submission(select(self.oracle.selector, task.record))
        if task.folder:
            return task.folder.solution_text()
        if self.grader.submission == "text" or not task.answers:
            return None
        return self.as_submission(task.answers[0])

    def solution_path(self, task: Task) -> Path | None:
        return self.folder / fill(self.oracle.file, task.written_id, task.record) if self.oracle.file else None

    def as_submission(self, value: Any) -> Any:
        return value if value is None or self.grader.submission in ("actions", "data") else as_text(value)

    def read_submission(self, path: Path) -> Any:
        text = read_text(path, SUBMISSION_LIMIT)
        if self.grader.submission in ("actions", "data") and path.suffix.lower() == ".json":
            return read_json(path, text)
        return text

    def _solution_file(self, task: Task) -> Any:
        path = self.solution_path(task)
        return self.read_submission(path) if path and os.path.isfile(path) else None


@dataclass
class Benchmark:
    spec: Spec
    document: Document
    task_set: TaskSet
    suites: list[Suite]
    harness: "Adopted | None" = None
    _results: dict[object, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    def once(self, work: Callable[["Benchmark"], T]) -> T:
        """For an analysis that several rules draw on."""
        if work not in self._results:
            self._results[work] = work(self)
        return cast(T, self._results[work])

    @property
    def folder(self) -> Path:
        return self.document.path.parent

    @property
    def source(self) -> Path:
        """What names it on the command line: its spec, what stands in for that, or else the folder of its tasks."""
        path = Path(self.document.named or self.document.path)
        return self.folder if self.document.is_implied and path.name == SPEC_FILE else path

    @property
    def answer_files(self) -> list[Path]:
        """Where its harness keeps the answers, which is known even where the tasks are not loaded."""
        return self.harness.imported.answer_files if self.harness else []

    @property
    def task_sets(self) -> list[TaskSet]:
        """Each reading of the tasks, once."""
        readings = [self.task_set, *(suite.task_set for suite in self.suites)]
        return list({id(reading): reading for reading in readings}.values())

    @cached_property
    def secrets(self) -> list[str]:
        """The values that are never written anywhere."""
        return secrets_of(self.spec)

    @cached_property
    def secret_lines(self) -> set[int]:
        """The lines of the spec on which a value of `run.env` starts."""
        runs = [grader.run for grader in self.spec.graders if grader.run]
        return {self.document.span(run.at("env", name)).line for run in runs for name in run.env}

    def suites_of(self, *types: str) -> list[Suite]:
        return [suite for suite in self.suites if suite.grader.type in types]

    def suites_with(self, kind: type[P]) -> list[tuple[Suite, P]]:
        """The graders whose type takes these parameters, or more."""
        return [(suite, suite.grader.params) for suite in self.suites if isinstance(suite.grader.params, kind)]
