"""From what a grader returned to a verdict."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from abcspec.benchmark.model import Suite, Task
from abcspec.benchmark.select import is_true, per_task
from abcspec.probes.probe import Case, Expectation
from abcspec.runners.job import Failure, Reply
from abcspec.runners.refusals import REFUSED
from abcspec.spec.params import QualityParams


class Grade(NamedTuple):
    accepted: bool | None
    """None where the call failed."""
    score: float | None = None
    failure: Failure | None = None
    detail: str = ""

    def is_wrong_for(self, case: Case) -> bool:
        return self.accepted is (case.expect == "reject")


@dataclass(frozen=True)
class Mark:
    """The score that passes one task."""

    threshold: float | None
    lower_is_better: bool = False
    noise: float | None = None
    """Set for a metric: the share by which two scores of one submission may differ."""

    @classmethod
    def of(cls, suite: Suite, task: Task) -> "Mark":
        """Raises `ValueError` where the task lacks the number that the spec points at."""
        grader, name, setting, noise = suite.grader, "pass_at", suite.grader.pass_at, None
        if isinstance(grader.params, QualityParams):
            noise = grader.params.noise
            if grader.params.baseline is not None:
                name, setting = "params.baseline", grader.params.baseline
        try:
            threshold = None if setting is None else float(per_task(setting, task.record))
        except (TypeError, ValueError, OverflowError):
            threshold = math.nan
        if threshold is not None and not math.isfinite(threshold):
            raise ValueError(f"the task has no number for `{name}`")
        return cls(threshold, is_true(per_task(grader.lower_is_better, task.record)), noise)

    @property
    def awaits_oracle(self) -> bool:
        """A metric with no baseline is measured against the oracle's score."""
        return self.noise is not None and self.threshold is None

    def grade(self, reply: Reply, expect: Expectation) -> Grade:
        grade = self._grade(reply, expect)
        # The wrong verdict may be abcspec's own doing.
        if reply.detail and reply.detail.startswith(REFUSED) and grade.accepted is (expect == "reject"):
            return Grade(None, None, "error", reply.detail)
        return grade

    def _grade(self, reply: Reply, expect: Expectation) -> Grade:
        value = reply.value
        if value is None:
            return Grade(None, None, reply.failure, reply.detail)
        if isinstance(value, bool):
            return Grade(value, float(value), None, reply.detail)
        if self.awaits_oracle:
            return Grade(expect == "accept", value)
        if self.threshold is None and not 0 <= value <= 1:
            return Grade(
                None, value, "error", f"the score {value:g} lies outside 0 to 1, so the grader needs `pass_at`"
            )
        threshold = 1.0 if self.threshold is None else self.threshold
        # Sums of partial credit, such as ten times 0.1, miss the mark by a rounding error.
        slack = abs(threshold) * max(1e-9, (self.noise or 0) if expect == "accept" else 0)
        lead = threshold - value if self.lower_is_better else value - threshold
        return Grade(lead >= -slack, value, None, reply.detail)

    def differ(self, first: Grade, second: Grade) -> bool:
        if self.noise is None or first.score is None or second.score is None:
            return first.accepted != second.accepted
        return not math.isclose(first.score, second.score, rel_tol=max(self.noise, 1e-9), abs_tol=1e-12)
