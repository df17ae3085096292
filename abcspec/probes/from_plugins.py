"""A plug-in's function as a `Probe`."""

import inspect
import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from abcspec.benchmark.answers.spelling import gives_up, normal
from abcspec.benchmark.plugins import Plugged
from abcspec.benchmark.views import task_view
from abcspec.probes.probe import Probe
from abcspec.probes.session import Call, Case, Expectation, Session
from abcspec.probes.shrinking import of_parts
from abcspec.probes.subject import Subject

_FEWEST_WORDS_TO_SHRINK = 8


class _Interruption(BaseException):
    """Carries the session's own exception past the plug-in, which is not to blame for it."""


class _PluginSession:
    """The `Session` of `abcspec.plugin`."""

    def __init__(self, subject: Subject, session: Session, kind: str) -> None:
        self._subject, self._session, self._kind, self._count = subject, session, kind, 0

    def must_fail(self, submission: Any, kind: str = "") -> float | None:
        return self._score(self._session.check, self.case(submission, kind))

    def must_pass(self, submission: Any, kind: str = "") -> float | None:
        return self._score(self._session.check, self.case(submission, kind, "accept"))

    def ask(self, submission: Any, kind: str) -> float | None:
        case = self.case(submission, kind)
        return self._score(self._session.ask, case.submission, case.kind)

    def score(self, submission: Any) -> float | None:
        case = self.case(submission, "")
        return self._score(self._session.look, case.submission, case.kind)

    def check(self, submission: Any) -> None:
        if self._kind in ("actions", "data"):
            json.dumps(submission)
        elif not isinstance(submission, str):
            raise TypeError(f"a {self._kind} submission must be a str, not {type(submission).__name__}")

    def case(self, submission: Any, kind: str, expect: Expectation = "reject") -> Case:
        self.check(submission)
        self._count += 1
        kind = str(kind) or f"case {self._count}"
        if self._kind != "text":
            return Case(submission, kind, expect)
        shrinking = self._shrinking(submission, kind) if expect == "reject" else None
        return shrinking or Case(self._subject.suite.grader.hand_in(submission), kind, expect)

    def _shrinking(self, text: str, kind: str) -> Case | None:
        """Only the plug-in knows why a text that holds the answer is wrong, so such a text stays whole."""
        key, words = self._subject.key, re.findall(r"\s*\S+\s*", text)
        if not key or len(words) < _FEWEST_WORDS_TO_SHRINK or any(gives_up(answer.text) for answer in key.answers):
            return None
        parts = [normal(part) for answer in key.answers for part in answer.parts]

        def build(kept: Sequence[str]) -> Case | None:
            shorter = text if len(kept) == len(words) else "".join(kept).strip()
            if not kept or any(part in normal(shorter) for part in parts) or key.might_accept(shorter):
                return None
            return Case(self._subject.suite.grader.hand_in(shorter), kind)

        return None if any(map(key.might_accept, words)) else of_parts(words, build)

    @staticmethod
    def _score(hand_in: Callable[..., Call], *arguments: Any) -> float | None:
        try:
            grade = hand_in(*arguments).result
        except Exception as error:
            raise _Interruption(error) from None
        return None if grade.failure else grade.score


def as_probe(plugged: Plugged) -> Probe:
    expect, kind = plugged.options["expect"], plugged.options["submission"]
    parameters = inspect.signature(plugged.function).parameters.values()
    required = [
        p for p in parameters if p.default is p.empty and p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)
    ]

    def run(subject: Subject, session: Session) -> None:
        own, task = _PluginSession(subject, session, kind), task_view(subject.task)
        session.relies_on(subject.bare_answer)
        arguments = [task, own] if len(required) > 1 else [task]
        try:
            yielded = plugged.results(arguments, subject.scope.benchmark.secrets, own.check, f" on task {task.id}")
        except _Interruption as interruption:
            raise interruption.args[0] from None
        session.check_all(own.case(submission, "", expect) for submission in yielded)

    run.__doc__, items, most_calls = plugged.page, tuple(plugged.options["items"]), plugged.options["most_calls"]
    return Probe(plugged.name, run, items, expect, (kind,), most_calls=most_calls, revision=plugged.revision)
