"""Finding out, by trying it on a few tasks, how a scorer takes its answer and what kind of grader it is."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from .fence import ignoring_errors

Record = dict[str, Any]
Score = Callable[[Record, str], float]
PLAIN = "{answer}"
USUAL_TEMPLATES = (
    PLAIN,
    "ANSWER: {answer}",
    "Answer: {answer}",
    "FINAL ANSWER: {answer}",
    "Final Answer: {answer}",
    "The answer is {answer}.",
    "The answer is ({answer}).",
    "#### {answer}",
    "\\boxed{{answer}}",
    "$\\boxed{{answer}}$",
    "<answer>{answer}</answer>",
    '{"answer": "{answer}"}',
    "({answer})",
    "Final Answer: The final answer is ${answer}$. I hope it is correct.",
)
WRONG = "Zanzibar 90817"
_TASKS_TO_TRY = 6


def spread(records: Sequence[Record]) -> list[Record]:
    """A few from all over the data set, with answers if any has one."""
    return few([record for record in records if record["answer"] is not None] or list(records))


def few(pool: list[Any]) -> list[Any]:
    return pool[:: max(1, len(pool) // _TASKS_TO_TRY)][:_TASKS_TO_TRY]


def right_answer(record: Record) -> str:
    answer = record["answer"]
    return str(answer[0] if isinstance(answer, list) else "" if answer is None else answer)


class ScorerTrial:
    """Raises `NotProbed` where the scorer wants what it cannot have."""

    def __init__(self, score: Score, records: Sequence[Record], templates: Iterable[str]) -> None:
        self._score, self._records = score, records
        self.template, self.right = PLAIN, [-math.inf] * len(records)
        for template in dict.fromkeys(templates):
            scores = self._scores(template)
            if _total(scores) > self.total or max(self.right) == -math.inf < max(scores):
                self.template, self.right = template, scores
            if min(self.right) >= 1:
                break
        self.wrong = self._scores(self.template.replace(PLAIN, WRONG))

    def _scores(self, template: str) -> list[float]:
        return [self._one(record, template.replace(PLAIN, right_answer(record))) for record in self._records]

    def _one(self, record: Record, submission: str) -> float:
        with ignoring_errors():
            return self._score(record, submission)
        return -math.inf

    @property
    def total(self) -> float:
        """What the right answers earn."""
        return _total(self.right)

    @property
    def tells_right_from_wrong(self) -> bool:
        return any(right > wrong > -math.inf for right, wrong in zip(self.right, self.wrong, strict=True))

    @property
    def finds_it_among_words(self) -> bool:
        scores = self._scores(self.template.replace(PLAIN, f"I found that {PLAIN} is what was asked for"))
        return self.template.strip() == PLAIN and _total(scores) >= self.total > _total(self.wrong)

    @property
    def settings(self) -> dict[str, Any]:
        found: dict[str, Any] = {} if self.template == PLAIN else {"template": self.template}
        return found | ({"pass_at": max(self.right)} if max(self.right) > 1 else {})


def _total(scores: Sequence[float]) -> float:
    return sum(score for score in scores if score > 0)


def number(value: Any) -> float:
    value = value.item() if getattr(value, "shape", None) == () else value
    if not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise ValueError(f"the scorer gave {value!r}, which is no score of one task")
    return float(value)


def plain(value: Any) -> Any:
    """As JSON data. Of an object, such as an image, only the type is kept."""
    if isinstance(value, dict):
        return {str(key): plain(entry) for key, entry in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(entry) for entry in value]
    if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        return plain(value.tolist())
    return value if value is None or isinstance(value, (str, int, float)) else f"<{type(value).__name__}>"
