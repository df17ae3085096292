"""From `run.command` to the words and files of one call."""

import os
import shlex
from pathlib import Path
from typing import Any, NamedTuple

from abcspec.benchmark.model import Task
from abcspec.benchmark.select import as_text, placeholder_value, written_json
from abcspec.spec.placeholders.template import template
from abcspec.spec.run import Run

_TASK_FILE = "abcspec-task.json"


class Invocation(NamedTuple):
    words: list[str]
    env: dict[str, str]
    files: dict[str, str]


def invocation(run: Run, task: Task, submission: Any, python: str) -> Invocation:
    """Raises `LookupError` where the task lacks a field that the command names, and `ValueError` for an unfit one."""
    assert run.command
    submission_file = run.submission_file or "submission.txt"
    files = {submission_file: as_text(submission)}

    def value_of(name: str) -> str:
        if name == "task":
            files[_TASK_FILE] = written_json(task.record)
        fixed = {"python": python, "submission": submission_file, "task": _TASK_FILE}
        value = fixed.get(name) or placeholder_value(name, task.written_id, task.record)
        if value is None:
            raise LookupError(f"the task has nothing for {{{name}}} in `run.command`")
        return value

    words, env = template(run.command).filled(value_of)
    return Invocation(words, env, files)


def mentioned_files(run: Run, folder: Path) -> list[str]:
    """Files beside the spec that the command names. They are copied without being listed in `run.files`."""
    try:
        words = shlex.split(run.command) if isinstance(run.command, str) else run.command or []
    except ValueError:
        return []  # The shell will say what is wrong.
    return [word for word in words if not os.path.isabs(word) and os.path.isfile(folder / word)]
