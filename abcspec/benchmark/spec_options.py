"""What the command line says in place of a spec, or over it."""

import json
from dataclasses import dataclass
from typing import Any

from abcspec._util.errors import InputError
from abcspec.spec.fields import checked_selector
from abcspec.spec.graders import ANSWER_SLOT
from abcspec.spec.model import Spec

_FLAGS = {"tasks_from": "--tasks", "prompt_field": "--prompt", "answer_field": "--answer", "example_field": "--example"}
_FOR_FUNCTIONS = ("tasks_from", "prompt_field", "answer_field", "example_field", "convention", "weights")


@dataclass(frozen=True)
class SpecOptions:
    tasks_from: tuple[str, ...] = ()
    prompt_field: str | None = None
    answer_field: str | None = None
    example_field: str | None = None
    convention: str | None = None
    weights: str | None = None
    """Numbers, with commas between them."""
    template: str | None = None
    seed: int | None = None
    size: int | None = None
    arg: tuple[str, ...] = ()
    """Each as `NAME=VALUE`."""

    @property
    def words(self) -> list[str]:
        given = ((_flag(name), value) for name, value in vars(self).items())
        listed = ((flag, one) for flag, value in given for one in (value if isinstance(value, tuple) else [value]))
        return [word for flag, value in listed if value is not None for word in (flag, str(value))]

    @property
    def fields(self) -> dict[str, str]:
        given = {"prompt": self.prompt_field, "answer": self.answer_field, "example": self.example_field}
        try:
            return {part: checked_selector(selector) for part, selector in given.items() if selector}
        except ValueError as error:
            raise InputError(f"--prompt, --answer or --example {error}") from None

    @property
    def answer_template(self) -> str | None:
        """A line break is hard to type, so `\\n` stands for one."""
        if self.template is None:
            return None
        if self.template.count(ANSWER_SLOT) != 1:
            raise InputError(f"--template must contain {ANSWER_SLOT} once")
        # With one pair of braces, the answer would take the place of the box's own.
        template = self.template.replace(f"\\boxed{ANSWER_SLOT}", f"\\boxed{{{ANSWER_SLOT}}}")
        return template.replace("\\n", "\n")

    @property
    def weight_list(self) -> list[float]:
        try:
            return [float(word) for word in (self.weights or "").replace(",", " ").split()]
        except ValueError:
            raise InputError(f"--weights: give numbers, such as 1,0.2; not `{self.weights}`") from None

    @property
    def arguments(self) -> dict[str, Any]:
        return dict(map(_argument, self.arg))

    @property
    def generation(self) -> dict[str, Any]:
        """The keys of `tasks` that they set."""
        given = {"seed": self.seed, "size": self.size, "arguments": self.arguments or None}
        return {key: value for key, value in given.items() if value is not None}

    def check_without_function(self) -> None:
        for name in (name for name in _FOR_FUNCTIONS if getattr(self, name)):
            raise InputError(f"{_flag(name)} goes with a function that is named in place of a spec, as `FILE.py:NAME`")

    def apply(self, spec: Spec) -> None:
        """To a spec that names its own tasks."""
        sources = [spec.tasks, *(grader.tasks for grader in spec.graders if grader.tasks)]
        generators = [tasks for tasks in sources if tasks.python or tasks.harness]
        if self.generation and not generators:
            raise InputError(
                "--seed, --size and --arg are for tasks that code generates; `--sample N` takes a few of any"
            )
        for tasks in generators:
            for key, value in self.generation.items():
                setattr(tasks, key, tasks.arguments | value if key == "arguments" else value)


def _flag(name: str) -> str:
    return _FLAGS.get(name, f"--{name}")


def _argument(text: str) -> tuple[str, Any]:
    name, sign, value = text.partition("=")
    if not sign or not name.strip().isidentifier():
        raise InputError(f"--arg: give NAME=VALUE, not `{text}`")
    try:
        return name.strip(), json.loads({"True": "true", "False": "false", "None": "null"}.get(value, value))
    except (ValueError, RecursionError):
        return name.strip(), value
