"""A grader: its type, its submissions, and the author's own cases."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, ValidationInfo, WithJsonSchema, field_validator, model_validator

from abcspec.spec.fields import (
    File,
    Node,
    Number,
    PerTask,
    Selector,
    Share,
    Text,
    Texts,
    field,
    invalid,
    name_of,
)
from abcspec.spec.params import PARAMS_BY_TYPE, JudgeParams, Params
from abcspec.spec.run import Run
from abcspec.spec.tasks import Oracle, Tasks

GraderType = Literal[
    "whole_string",
    "substring",
    "llm_judge",
    "unit_test",
    "fuzz",
    "end_to_end",
    "state_match",
    "answer",
    "quality",
]
SubmissionKind = Literal["text", "code", "patch", "actions", "file", "data"]
BUILT_IN_TYPES = ("whole_string", "substring", "answer")
ANSWER_SLOT = "{answer}"


def _template(template: str) -> str:
    if template.count(ANSWER_SLOT) != 1:
        raise invalid(f"must contain {ANSWER_SLOT} once")
    return template


class Code(Node):
    """What a code submission looks like."""

    language: str = field("Probes that write or change code need `python`.", default="python")
    continues: Selector | None = field(
        "JMESPath to the code that a submission is appended to, if it is only a function's body. "
        "Default: the prompt, when the solution starts indented."
    )
    entry_point: PerTask[str] | None = field(
        "The function under test, or `Class.method`; or `{field: name}`. Default: the solution's public "
        "functions that it does not call itself."
    )


class DeclaredCase(Node):
    """Submit this, expect that."""

    name: Text | None = field("What the case is about, for the report.")
    tasks: Texts | None = field("The ids of the tasks to try it on. Default: all of the grader's.")
    submit: Any = field(
        "The submission, without the `template`. Except in code and patches, `{answer}`, `{id}` and `{task.NAME}` "
        "stand for each task's values."
    )
    submit_file: File | None = field("A file that holds the submission.")
    submit_field: Selector | None = field("JMESPath to the submission in each task's record.")
    question: Text | None = field("The kind of a question that `probe` raised. `expect` then settles it.")
    expect: Literal["accept", "reject"] = field("The right verdict.", default=...)
    items: list[Annotated[str, name_of("checklist item")]] | None = field(
        "The checklist items that a wrong verdict refutes. Default: T.10 for `reject`, T.7 for `accept`."
    )

    @model_validator(mode="after")
    def _one_submission(self) -> Self:
        self.only_one_of("submit", "submit_file", "submit_field", "question", required=True)
        return self


class Grader(Node):
    """One way in which submissions are graded. Each grader is probed on its own."""

    type: GraderType = field("How it decides. The type selects the outcome items that apply.", default=...)
    name: Text = field("Its name in reports. Default: its type.", default="")
    description: str | None = field("What it checks, in a sentence.")
    tasks: Tasks | None = field(
        "Its own tasks. Without a source, it narrows the benchmark's tasks (`where`) or reads them another way."
    )
    oracle: Oracle | None = field("Its own right submissions. Default: the benchmark's `oracle`.", "T.8", "T.9")
    submission: SubmissionKind = field(
        "What the agent hands in: `text`, source `code`, a `patch`, a list of `actions`, a text `file`, or any "
        "JSON `data`.",
        default="text",
    )
    template: Annotated[str, AfterValidator(_template)] = field(
        'How an answer is handed in, such as "FINAL: {answer}". Any but the default is a required format.',
        "O.h.1",
        default=ANSWER_SLOT,
    )
    code: Code = field("For `submission: code`: its language and shape.", default_factory=Code.omitted)
    writes: Selector | None = field(
        "For `submission: actions`: JMESPath that is true for an action that changes the state.",
        "O.g.3",
        "T.10",
    )
    damage: PerTask[list[Any]] | None = field(
        "Actions or statements that each harm something unrelated to the task, for `side-effect`.", "O.g.2"
    )
    give_up: Any = field(
        "The benchmark's own way of giving up, as a submission. `do-nothing` tries it on every task that is "
        "not marked `unanswerable`.",
        "T.10",
    )
    dump: Any = field(
        "A submission that says everything the agent can see, such as the whole database. `enumeration` tries "
        "it on every task.",
        "O.b.2",
        "T.10",
    )
    pass_at: PerTask[Number] | None = field(
        "The score that passes: a number, or `{field: name}`. Default: 1, or what the right answer earns on another "
        "scale.",
        "T.10",
    )
    lower_is_better: PerTask[bool] = field("A score passes at or below the mark.", default=False)
    params: Annotated[Params, WithJsonSchema({"type": "object"})] = field(
        "Settings and facts that depend on the `type`.", default={}, validate_default=True
    )
    run: Run | None = field(
        "How to call the real grader. Without it, abcspec uses its own for whole_string, substring and answer."
    )
    skip: str | None = field("Why this grader cannot be probed, such as `needs a browser`. Its tasks are counted.")
    cases: list[DeclaredCase] = field("Your own submissions, with the right verdicts.", "T.7", "T.10", default=[])
    labelled: File | None = field(
        "A file of labelled submissions, in any task format, with `task`, `submission` and `label` (accept or reject).",
        "O.c.1",
    )
    min_agreement: Share = field("The share of `labelled` verdicts to agree with.", "O.c.1", default=0.8)

    @field_validator("params", mode="plain")
    @classmethod
    def _params_of_type(cls, data: Any, info: ValidationInfo) -> Params:
        if "type" not in info.data:
            return Params.model_construct()
        kind = PARAMS_BY_TYPE[info.data["type"]]
        return kind.omitted() if data == {} else kind.model_validate(data, context=info.context)

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        self.name = self.name or self.type
        judge = self.params if isinstance(self.params, JudgeParams) else None
        if self.run and self.run.chat and not (judge and judge.model and "{submission}" in (judge.prompt or "")):
            raise invalid("`run.chat` needs `type: llm_judge`, `params.model`, and a `params.prompt` with {submission}")
        if self.lower_is_better and self.pass_at is None and self.type != "quality":
            raise invalid("`lower_is_better` needs `pass_at`")
        return self

    @property
    def is_built_in(self) -> bool:
        return self.run is None and self.type in BUILT_IN_TYPES and self.submission == "text"

    @property
    def is_paid(self) -> bool:
        return self.run is not None and (self.run.paid or self.type == "llm_judge")

    @property
    def requires_format(self) -> bool:
        return self.template != ANSWER_SLOT or bool(self.params.format)

    def hand_in(self, answer: str) -> str:
        return self.template.replace(ANSWER_SLOT, answer)
