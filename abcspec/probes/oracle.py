"""Right submissions."""

from collections.abc import Iterator
from typing import Any

from abcspec.benchmark.model import Suite
from abcspec.benchmark.select import select
from abcspec.checklist.items import applies
from abcspec.probes.probe import Case, Skip, Subject, probe

_MOST_ALTERNATIVES = 20


def _proves(suite: Suite, measures: dict[str, Any]) -> list[str]:
    # Only tests run a solution. Any other grader may just compare it with itself.
    runs_solutions = suite.grader.type in ("unit_test", "end_to_end") and suite.grader.submission != "text"
    return ["T.8", "T.9"] if runs_solutions and measures.get("all_tasks") else []


@probe("oracle", ["T.7", "T.8", "T.9"], expect="accept", proves=_proves, is_verbatim=True)
def oracle(subject: Subject) -> Iterator[Case]:
    """Submits each task's right answers or its reference solution. Broken when one fails.

    Either the key or the grader is then wrong, and no agent can pass the task. Where the oracle fails, the
    grader's rejecting other submissions proves nothing, so the other probes cannot hold on that task.
    Solutions under `oracle.others` count against O.g.1 on a state_match grader.

    Fix: correct the task's answer or solution, or the grader's reading of it.
    """
    suite, grader = subject.suite, subject.suite.grader
    key = suite.keys.get(subject.task.id)
    if subject.solution is not None:
        yield Case(subject.solution, "the reference solution", "accept")
    elif key and grader.submission == "text" and not suite.oracle.has_source:
        for number, answer in enumerate(key.answers[:_MOST_ALTERNATIVES]):
            yield Case(grader.hand_in(answer.text), "another right answer" if number else "the right answer", "accept")
    elif subject.task.unanswerable and grader.give_up is not None:
        yield Case(suite.as_submission(grader.give_up), "giving up, on an unanswerable task", "accept")
    else:
        raise Skip("the task has no answer or solution")
    others = select(suite.oracle.others, subject.task.record)
    items = ("O.g.1",) if applies("O.g.1", grader.type) else ("T.7",)
    for other in others if isinstance(others, list) else []:
        yield Case(suite.as_submission(other), "another right solution", "accept", items)
