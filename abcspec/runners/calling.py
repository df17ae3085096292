"""What a worker is told, where a function is called by a library's convention."""

from collections.abc import Callable
from typing import Any

from abcspec.benchmark.model import Task
from abcspec.importers.harness_files.model import ADAPTERS
from abcspec.spec.run import Run

ADAPTER = "conventions"


def convention_settings(run: Run, locate: Callable[[str], str]) -> dict[str, Any]:
    """`locate` gives a function's reference as the worker finds it."""
    if not run.convention:
        return {}
    return {
        "adapter": ADAPTER,
        "plus": list(map(locate, run.plus)),
        "weights": run.weights,
        "arguments": run.arguments,
        "templates_in": f"{ADAPTERS / 'templates_in_code.py'}:templates_in",
    }


def handed_task(run: Run, task: Task) -> dict[str, Any]:
    if not run.convention:
        return task.record
    answer = task.answers[0] if len(task.answers) == 1 else list(task.answers) or None
    return {"convention": run.convention, "record": task.record, "prompt": task.prompt, "answer": answer}
