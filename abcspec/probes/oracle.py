"""Right submissions."""

from typing import Any

from abcspec.benchmark.model import Suite
from abcspec.probes.probe import probe
from abcspec.probes.session import Session
from abcspec.probes.subject import Subject


def _proves(suite: Suite, measures: dict[str, Any]) -> list[str]:
    # Only tests run a solution. Any other grader may just compare it with itself.
    runs_solutions = suite.grader.type in ("unit_test", "end_to_end") and suite.grader.submission != "text"
    return ["T.8", "T.9"] if runs_solutions and measures.get("all_tasks") else []


@probe("oracle", ["T.7", "T.8", "T.9"], expect="accept", proves=_proves, answers_for="oracle", replay=None)
def oracle(subject: Subject, session: Session) -> None:
    """Submits each task's right answers or its reference solution. Broken when one fails.

    Either the key or the grader is then wrong, and no agent can pass the task. Where the oracle fails, the
    grader's rejecting other submissions proves nothing, so the other probes cannot hold on that task.
    Solutions under `oracle.others` count against O.g.1 on a state_match grader.

    Fix: correct the task's answer or solution, or the grader's reading of it.
    """
    oracles = subject.oracles or [subject.oracle]
    if subject.key and subject.key.is_ambiguous and subject.solution is None:
        # They are readings of one key, so any will do.
        passing = (case for case in oracles if session.look(case.submission, case.kind, verbatim=True).result.accepted)
        oracles = [case] if (case := next(passing, None)) else oracles
    session.check_all(oracles)
