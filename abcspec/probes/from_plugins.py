"""A plug-in's function as a `Probe`."""

import json
from collections.abc import Iterator
from typing import Any

from abcspec.benchmark.plugins import Plugged
from abcspec.benchmark.views import task_view
from abcspec.probes.probe import Case, Probe, Subject


def as_probe(plugged: Plugged) -> Probe:
    expect, kind = plugged.options["expect"], plugged.options["submission"]

    def check(submission: Any) -> None:
        if kind in ("actions", "data"):
            json.dumps(submission)
        elif not isinstance(submission, str):
            raise TypeError(f"a {kind} submission must be a str, and it yielded a {type(submission).__name__}")

    def cases(subject: Subject) -> Iterator[Case]:
        task, secrets = task_view(subject.task), subject.scope.benchmark.secrets
        for number, submission in enumerate(plugged.results(task, secrets, check, f" on task {task.id}"), 1):
            handed_in = subject.suite.grader.hand_in(submission) if kind == "text" else submission
            yield Case(handed_in, f"case {number}", expect)

    cases.__doc__ = plugged.page
    items = tuple(plugged.options["items"])
    return Probe(plugged.name, cases, items, expect, (kind,), reads_key=kind == "text", revision=plugged.revision)
