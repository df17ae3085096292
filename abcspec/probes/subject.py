"""What a probe may know of the grader and the task."""

import hashlib
import heapq
import json
import random
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from abcspec._util.errors import InputError
from abcspec.benchmark.answers.built_in import marked_answer
from abcspec.benchmark.answers.key import Key
from abcspec.benchmark.model import Benchmark, Suite, Task
from abcspec.benchmark.select import placeholder_value, select
from abcspec.checklist.items import applies
from abcspec.probes.examples import FIRST_TASKS, first_of_each_source, one_of_each_kind
from abcspec.probes.session import Case, Skip
from abcspec.probes.writes.gate import Gate, language_of
from abcspec.spec.fields import as_written
from abcspec.spec.graders import BUILT_IN_TYPES

TASK_FOLDER = "task-folder"
"""The kind of submission that a task folder's own tests grade: a shell script, which acts as the agent."""
T = TypeVar("T")
_MOST_ALTERNATIVES = 20
_PLACEHOLDER = re.compile(r"\{(answer|id|task\.\w+(?:\.\w+|\[\d+\])*)\}")


def _placeholder(suite: Suite, task: Task, name: str) -> str | None:
    if name == "answer":
        return key.first.text if (key := suite.keys.get(task.id)) else None
    return placeholder_value(name, task.written_id, task.record)


def seeded_sample(tasks: Sequence[Task], size: int) -> list[Task]:
    """By a hash of each id, so that adding a task replaces at most one, and a larger sample holds a smaller."""
    ids = (task.id for task in tasks)
    chosen = set(heapq.nsmallest(size, ids, key=lambda name: hashlib.sha256(json.dumps(name).encode()).digest()))
    return [task for task in tasks if task.id in chosen]


@dataclass
class Scope:
    """One grader, and what its probes work out once for all tasks."""

    benchmark: Benchmark
    suite: Suite
    task_ids: Sequence[str] = ()
    """The tasks of this run, in all its shards. The first ones are the surest to be probed."""
    asked: Collection[str] = ()
    """The probes that the user named."""
    is_sampled: bool = False
    """`--sample` left some tasks out."""
    schemes: Mapping[str, str] = field(default_factory=dict)
    """For the variable of each API's address: the scheme with which its value starts, or nothing."""
    _known: dict[object, Any] = field(default_factory=dict, init=False)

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

    @cached_property
    def is_costly(self) -> bool:
        """Each call costs money or a container."""
        grader = self.suite.grader
        return grader.is_paid or self.suite.runs_folders or bool(grader.run and grader.run.container)

    @cached_property
    def spares_forks(self) -> bool:
        """A fresh worker costs far more than a call, and text is all that the warm one is given."""
        grader, run = self.suite.grader, self.suite.grader.run
        return (
            bool(run and run.python) and not self.is_costly and grader.submission == "text" and grader.type != "quality"
        )

    def once(self, work: Callable[[Suite], T]) -> T:
        if work not in self._known:
            self._known[work] = work(self.suite)
        result: T = self._known[work]
        return result

    def sample(self, size: int) -> Collection[str]:
        """The ids of a seeded sample of this run's tasks."""
        if size not in self._known:
            chosen = set(self.task_ids)
            self._known[size] = {t.id for t in seeded_sample([t for t in self.suite.tasks if t.id in chosen], size)}
        ids: set[str] = self._known[size]
        return ids


class Subject:
    """One task of one grader."""

    def __init__(self, scope: Scope, task: Task) -> None:
        self.scope, self.suite, self.task = scope, scope.suite, task
        self.key = self.suite.keys.get(task.id)
        self.solution = self.suite.solution(task)
        grader = self.suite.grader
        self.oracles = [Case(own, kind, "accept", items, verbatim=True) for own, kind, items in self._oracles()]
        """The right submissions."""
        if not self.oracles and not task.unanswerable:
            self.oracles = [
                Case(case.submission, "an example from the spec's cases", "accept", verbatim=True)
                for case in self.declared_cases()
                if case.expect == "accept"
            ]
        self.has_own_key = self.key is not None
        """Otherwise `key` holds a right submission's answer, if any, and other answers may be right too."""
        self.bare_answer = None
        """The key's first answer, from which probes of text make their cases."""
        if grader.submission == "text" and (key := self.key or self._key_from_an_example()):
            self.key, answer = key, grader.hand_in(key.first.text)
            self.bare_answer = Case(answer, "the right answer", "accept", is_sure=self.has_own_key, verbatim=True)
        self.gate = Gate(self.suite, task, scope.once(language_of)) if scope.can_do_damage else None
        """None where the grader may be sent anything."""

    @property
    def oracle(self) -> Case:
        if not self.oracles:
            raise Skip("the task has no answer or solution")
        return self.oracles[0]

    @property
    def nothing(self) -> Any:
        """The emptiest submission of the right type."""
        kind = self.suite.grader.submission
        if kind == "data" and isinstance(self.solution, dict | str):
            return type(self.solution)()
        return [] if kind in ("actions", "data") else ""

    def may_send(self, submission: Any) -> bool:
        return not (self.gate and self.gate.stops_any([submission]))

    def is_example_for(self, probe: str) -> bool:
        """How a grader reads a reply seldom depends on the task, so some probes try only a few tasks of each kind."""
        scope = self.scope
        is_first = self.task.id in scope.task_ids[:FIRST_TASKS]
        return is_first or probe in scope.asked or self.task.id in scope.once(one_of_each_kind)

    @property
    def is_first_of_its_source(self) -> bool:
        return self.task.id in self.scope.task_ids[:1] or self.task.id in self.scope.once(first_of_each_source)

    def declared_cases(self) -> Iterator[Case]:
        """The submissions under the grader's `cases` that are for this task."""
        suite = self.suite
        for number, own in enumerate(suite.grader.cases, 1):
            if own.question or (own.tasks is not None and self.task.id not in own.tasks):
                continue
            if own.submit_file:
                submission = suite.read_submission(suite.folder / own.submit_file)
            elif own.submit_field:
                submission = suite.as_submission(select(own.submit_field, self.task.record))
            else:
                is_text = suite.grader.submission == "text"
                submission = suite.as_submission(
                    self._filled(as_written(own.submit) if is_text else own.submit, number)
                )
            if submission is not None:
                items = tuple(own.items or ["T.10" if own.expect == "reject" else "T.7"])
                yield Case(submission, own.name or f"case {number}", own.expect, items, near_pass=None, verbatim=True)

    def dice(self, purpose: str) -> random.Random:
        """Seeded by the task, so that a witness can be made again alone."""
        return random.Random(f"{purpose}:{self.task.id}".encode(errors="replace"))

    def _key_from_an_example(self) -> Key | None:
        grader = self.suite.grader
        if not self.oracles or self.task.unanswerable or grader.type not in BUILT_IN_TYPES:
            return None
        answer = marked_answer(self.oracles[0].submission, grader.template)
        return Key([answer], grader.params) if answer else None

    def _filled(self, written: Any, number: int) -> Any:
        """With this task's values in the placeholders of its texts. None if the task lacks one."""
        if self.suite.grader.submission in ("code", "patch"):
            return written  # Its braces are the program's own.
        lacking = []

        def value_of(match: re.Match[str]) -> str:
            if (value := _placeholder(self.suite, self.task, match[1])) is None:
                lacking.append(match[1])
            return value or ""

        def fill(value: Any) -> Any:
            if isinstance(value, dict):
                return {name: fill(entry) for name, entry in value.items()}
            if isinstance(value, list):
                return list(map(fill, value))
            return _PLACEHOLDER.sub(value_of, value) if isinstance(value, str) else value

        filled = fill(written)
        for name in lacking:
            if all(_placeholder(self.suite, task, name) is None for task in self.suite.tasks):
                at = self.suite.grader.cases[number - 1].at("submit")
                raise InputError(self.scope.benchmark.document.complaint(f"no task has a value for `{{{name}}}`", at))
        return None if lacking else filled

    def _oracles(self) -> Iterator[tuple[Any, str, tuple[str, ...] | None]]:
        suite, grader = self.suite, self.suite.grader
        if self.solution is not None:
            yield self.solution, "the reference solution", None
        elif self.key and grader.submission == "text" and not suite.oracle.has_source:
            for number, answer in enumerate(self.key.answers[:_MOST_ALTERNATIVES]):
                yield grader.hand_in(answer.text), "another right answer" if number else "the right answer", None
        elif self.task.unanswerable and grader.give_up is not None:
            yield suite.as_submission(grader.give_up), "giving up, on an unanswerable task", None
        else:
            return
        others = select(suite.oracle.others, self.task.record)
        for other in others if isinstance(others, list) else []:
            item = "O.g.1" if applies("O.g.1", grader.type) else "T.7"
            yield suite.as_submission(other), "another right solution", (item,)
