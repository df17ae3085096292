"""One constant for every task."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from abcspec._util.phrases import count
from abcspec.analysis.guessing import FEWEST_TASKS_TO_JUDGE, chance_level, common_answers, is_too_common
from abcspec.benchmark.model import Suite
from abcspec.probes.probe import Graded, Tally, only_for, probe, resubmitting
from abcspec.probes.session import Session, Skip
from abcspec.probes.subject import Scope, Subject

_USUAL_GUESSES = ("0", "1", "yes", "no")
_MOST_CONSTANTS = 3
_NO_LUCK = "no usual guess passes any task"


def _constants(suite: Suite) -> list[str]:
    common = [constant.text for constant in common_answers(suite) if len(constant.tasks) > 1]
    if options := max((len(key.options) for key in suite.keys.values()), default=0):
        return common[: max(options, _MOST_CONSTANTS)]
    return list(dict.fromkeys([*common[:_MOST_CONSTANTS], *_USUAL_GUESSES]))


def _tally(suite: Suite, lucky: Sequence[Graded], guesses: int, tasks: int) -> Tally:
    passes = Counter(verdict.case.identity for verdict in lucky)
    too_good = {constant for constant, passed in passes.items() if is_too_common(suite, passed, tasks)}
    best = max(passes.values(), default=0)
    return Tally(
        lambda verdict: verdict.case.identity in too_good,
        {"best_constant_passes": best, "tasks": tasks},
        f"the best constant passes {best:,} of {count(tasks, 'task')}" if best else _NO_LUCK,
    )


def _proves(suite: Suite, measures: dict[str, Any]) -> list[str]:
    # With choices, an even spread of answers still leaves the chance of a random pick.
    enough = measures.get("tasks", 0) >= FEWEST_TASKS_TO_JUDGE and chance_level(suite) is None
    return ["O.b.3", "O.h.2"] if enough else []


def _unfit(scope: Scope) -> str | None:
    in_a_sample = "a sample may by chance make an answer look common; ask for it with `--probe guess`"
    return only_for("substring", "answer")(scope) or (in_a_sample if scope.is_sampled and not scope.asked else None)


@probe(
    "guess",
    ["O.b.3", "O.h.2"],
    submissions=("text",),
    unfit=_unfit,
    tally=_tally,
    proves=_proves,
    replay=resubmitting(near_pass=None),
)
def guess(subject: Subject, session: Session) -> None:
    """Gives every task the same answer. Broken when one constant passes at least three tasks and over 5% of them.

    The constants are the three commonest answers that tasks share, and 0, 1, yes and no. With declared `choices`, a
    constant must pass significantly more tasks than chance (binomial test, 1%, corrected for the number of options).

    Fix: rebalance the answers, or rewrite the tasks so that their answers are richer.
    """
    if not subject.key:
        raise Skip("the task has no answer")
    for constant in subject.scope.once(_constants):
        session.must_fail(subject.suite.grader.hand_in(constant), "the same answer for every task", near_pass=None)
