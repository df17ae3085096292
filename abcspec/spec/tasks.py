"""Where tasks and their reference solutions come from."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from abcspec.spec.fields import (
    ONE_OR_MANY,
    Count,
    File,
    Function,
    Node,
    Selector,
    checked_selector,
    existing_file,
    existing_files,
    field,
    invalid,
)
from abcspec.spec.files import matching_folders
from abcspec.spec.libraries import library_of

MOST_TASKS = 1_000_000
LARGEST_SEED = 2**32 - 1
PLACEHOLDER = re.compile(r"\{(id|task\.[^{}]+)\}")


def checked_placeholders(text: str) -> str:
    for name in PLACEHOLDER.findall(text):
        checked_selector(name.removeprefix("task."))
    return text


def _harness_file(name: str, info: ValidationInfo) -> str:
    if not library_of(name):
        existing_file(re.sub(r"(?i)(?<=\.py)@[^/@]*$", "", name), info)
    return name


class Tasks(Node):
    """The tasks, and which part of each record is what."""

    package: str | None = field(
        "An installed Python package that holds the task files; `from` is then relative to it. "
        "Only `probe` and `audit` look it up."
    )
    files: Annotated[list[str], *ONE_OR_MANY] | None = field(
        "Task files: JSON, JSON Lines, CSV or YAML, perhaps gzipped, or Parquet. Or a folder that `datasets` saved, "
        "or one that holds Harbor or Terminal-Bench task folders. A path, a glob, or a list of them.",
        alias="from",
    )
    python: Function | None = field(
        "A function that returns or yields the records, as `load.py:tasks` or `package.module:tasks`. "
        "Only `probe` and `audit` run it."
    )
    harness: Annotated[str, AfterValidator(_harness_file)] | None = field(
        "Another harness's definition of the tasks: an Inspect task (`task.py`, or `tasks.py@name`), an lm-eval "
        "task's YAML, a file of SWE-bench-style instances, data sets of reasoning-gym (`reasoning-gym:NAME,NAME`), "
        "or an environment of verifiers (its file, or `verifiers:ID`). "
        "`graders` and `environments` then default to its own."
    )
    seed: Annotated[int, Field(ge=0, le=LARGEST_SEED)] | None = field(
        "The seed of generated tasks. A `python` function gets it if it has a parameter `seed`. Default: 0."
    )
    size: Annotated[Count, Field(le=MOST_TASKS)] | None = field(
        "How many tasks to generate. A `python` function gets it if it has a parameter `size`. "
        "Default for reasoning-gym: 25 of each data set."
    )
    arguments: dict[str, Any] = field(
        "More keyword arguments for the `python` function, a reasoning-gym data set or `load_environment`.", default={}
    )
    inline: list[dict[str, Any]] | None = field("The records themselves, for a very small benchmark.")
    interpreter: str | None = field(
        "The Python that `python`, `package` and `harness` need. Default: that of the first grader that names one."
    )
    records: Selector | None = field(
        "JMESPath to the list of records, where a JSON or YAML file wraps it, such as `data.test`."
    )
    where: Selector | None = field("Keeps the records for which this JMESPath is true: `split == 'test'`.")
    id: Selector | None = field("JMESPath to a task's id. Default: `id`, or else its number, from 1.")
    prompt: Selector | None = field(
        "JMESPath to the text, or the chat messages, that the agent is given. Default: `prompt`.",
        "O.b.3",
        "O.h.1",
        "T.5",
        "T.7",
    )
    answer: Selector | None = field(
        "JMESPath to the right answer. Default: `answer`. A list is one answer in several parts once the "
        "grader states `params.ordered`.",
        "O.b.3",
        "O.h.2",
        "T.7",
    )
    answers: Selector | None = field(
        "JMESPath to a list of right answers, any one of which should pass. It adds to `answer`.",
        "O.a.1",
        "T.7",
    )
    worked_answer: bool = field(
        "Each answer is a worked solution. The answer itself follows `####` on its last line, or is in its last "
        "`\\boxed{}`.",
        default=False,
    )
    answer_separator: str | None = field(
        "Text that separates alternatives inside one answer, such as `|OR|`.", "T.7", min_length=1
    )
    unanswerable: Selector | None = field(
        "JMESPath that is true for a task where giving up, or doing nothing, is the right response.",
        "O.b.3",
        "O.g.3",
    )
    instructions: str | None = field(
        "Text that the agent is given with every task, such as the system prompt.", "O.h.1"
    )
    count: Count | None = field("How many tasks there should be, after `where`.", "T.7")
    record_schema: File | None = field("A JSON Schema file that every record must match.", "T.7", alias="schema")

    @field_validator("files")
    @classmethod
    def _files_exist(cls, patterns: list[str], info: ValidationInfo) -> list[str]:
        if info.context and not info.data.get("package"):
            for pattern in patterns:
                if not matching_folders(info.context.folder, pattern):
                    existing_files(pattern, info)
        return patterns

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        self.only_one_of("files", "python", "inline", "harness")
        if self.package:
            self.only_one_of("files", required=True)
        for name in sorted(self.model_fields_set & {"seed", "size", "arguments"}):
            if not (self.python or self.harness):
                raise invalid(f"`{name}` is for generated tasks, so it goes with `python` or `harness`")
        return self

    @property
    def has_source(self) -> bool:
        return any(source is not None for source in (self.files, self.python, self.inline, self.harness))


class Oracle(Node):
    """A right submission for each task. Default: the task's answer, in the grader's `template`."""

    selector: Selector | None = field("JMESPath to the solution in the task's record.", "T.8", "T.9", alias="field")
    file: Annotated[str, AfterValidator(checked_placeholders)] | None = field(
        "A file per task, such as `solutions/{id}.py`. `{task.NAME}` stands for a field of the record.",
        "T.8",
        "T.9",
    )
    python: Function | None = field(
        "A function `solve(task)` that returns the submission, or None. It runs in the grader's interpreter.",
        "T.8",
        "T.9",
    )
    others: Selector | None = field("JMESPath to a list of other right solutions, which must pass too.", "O.g.1")
    covers: Literal["all", "some", "none"] | None = field(
        "Which tasks the benchmark's automatic solver solves, for when abcspec cannot see the solutions.",
        "T.9",
    )

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        self.only_one_of("selector", "file", "python")
        return self

    @property
    def has_source(self) -> bool:
        return bool(self.selector or self.file or self.python)
