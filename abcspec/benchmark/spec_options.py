"""What the command line says in place of a spec, or over it."""

import json
from dataclasses import dataclass, fields
from typing import Any

from abcspec._util.errors import InputError
from abcspec.spec.model import Spec


@dataclass(frozen=True)
class SpecOptions:
    """Each is named as its option is."""

    seed: int | None = None
    size: int | None = None
    arg: tuple[str, ...] = ()
    """Each as `NAME=VALUE`."""

    @property
    def words(self) -> list[str]:
        given = ((f"--{own.name.replace('_', '-')}", getattr(self, own.name)) for own in fields(self))
        listed = ((flag, one) for flag, value in given for one in (value if isinstance(value, tuple) else [value]))
        return [word for flag, value in listed if value is not None for word in (flag, str(value))]

    @property
    def arguments(self) -> dict[str, Any]:
        return dict(map(_argument, self.arg))

    @property
    def generation(self) -> dict[str, Any]:
        """The keys of `tasks` that they set."""
        given = {"seed": self.seed, "size": self.size, "arguments": self.arguments or None}
        return {key: value for key, value in given.items() if value is not None}

    def apply(self, spec: Spec) -> None:
        sources = [spec.tasks, *(grader.tasks for grader in spec.graders if grader.tasks)]
        generators = [tasks for tasks in sources if tasks.python or tasks.harness]
        if self.generation and not generators:
            raise InputError(
                "--seed, --size and --arg are for tasks that code generates; `--sample N` takes a few of any"
            )
        for tasks in generators:
            for key, value in self.generation.items():
                setattr(tasks, key, tasks.arguments | value if key == "arguments" else value)


def _argument(text: str) -> tuple[str, Any]:
    name, sign, value = text.partition("=")
    if not sign or not name.strip().isidentifier():
        raise InputError(f"--arg: give NAME=VALUE, not `{text}`")
    try:
        return name.strip(), json.loads({"True": "true", "False": "false", "None": "null"}.get(value, value))
    except (ValueError, RecursionError):
        return name.strip(), value
