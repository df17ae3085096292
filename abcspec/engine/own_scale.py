"""Finds the pass mark of a reward for which the spec gives none, and whose right answers do not earn 1."""

from abcspec.benchmark.model import Suite
from abcspec.engine.calls import TaskCalls
from abcspec.probes.session import Call, Case
from abcspec.probes.subject import Subject
from abcspec.probes.text.wrong_answers import plainly_wrong
from abcspec.runners.job import Job
from abcspec.spec.graders import BUILT_IN_TYPES

_TASKS_ASKED = 8
_ANSWER_TYPES = (*BUILT_IN_TYPES, "llm_judge")


def adopt_own_scale(subject: Subject, calls: TaskCalls, oracle: Call) -> None:
    """Takes the oracle's score as the mark if it is above 1, or if it is the best that the grader seems to pay."""
    log, score = calls.log, oracle.result.score
    if log.mark.threshold is not None or not oracle.result.is_number or score is None or abs(score - 1) < 1e-9:
        return
    # Tests that pass only in part are a fault of the solution, however many tasks have it.
    if score < 1 and not (subject.suite.grader.type in _ANSWER_TYPES and subject.suite.grader.submission == "text"):
        return
    calls.shared([wrong := Call(Case(plainly_wrong(subject), "a wrong submission"), "", "follow-up")])
    low = min(score, 0) if wrong.result.score is None else wrong.result.score
    if score > 1 or (low < score and not _pays_one_elsewhere(subject, calls)):
        log.mark = log.mark.at_the_oracle(score, low)
        calls.mark_again()


def _pays_one_elsewhere(subject: Subject, calls: TaskCalls) -> bool:
    """It asks about the benchmark's first tasks, so that `--task` and `--shard` change no verdict."""
    known = subject.scope.once(_scores_of_first_tasks)
    for task in subject.suite.tasks[:_TASKS_ASKED]:
        if task.id not in known and calls.spare and (oracles := Subject(subject.scope, task).oracles):
            calls.spare -= 1
            known[task.id] = calls.runner.grade(Job(task, [oracles[0].submission]))[0].value
        if abs((known.get(task.id) or 0) - 1) < 1e-9:
            return True
    return False


def _scores_of_first_tasks(suite: Suite) -> dict[str, float | None]:
    return {}
