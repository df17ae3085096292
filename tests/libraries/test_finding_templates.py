"""The format of answers is the best paid of those that are tried."""

import re

import pytest

from abcspec.api import read_spec
from abcspec.benchmark.load import load_benchmark
from abcspec.runners.job import Reply, timed_out
from abcspec.runners.templates import find_template


class Scorer:
    def __init__(self, score):
        self._score, self.calls = score, 0

    def grade(self, job):
        self.calls += 1
        result = self._score(job.submissions[0], str(job.task.answers[0]))
        return [result if isinstance(result, Reply) else Reply(float(result))]


def found(project, scorer, told="", hints=()):
    tasks = {"inline": [{"prompt": f"{told} Double {n}.", "answer": 2 * n} for n in range(11, 16)]}
    (suite,) = load_benchmark(*read_spec(project.spec(tasks=tasks, graders=[{"type": "answer"}]))).suites
    return find_template(scorer, suite, hints)


def thought(reply):
    return bool(re.match(r"<think>.*</think>", reply))


@pytest.mark.parametrize(
    ("score", "told", "template"),
    [
        (lambda reply, answer: answer in reply, "", "{answer}"),
        (lambda reply, answer: answer in reply, "Use \\boxed{}.", "\\boxed{{answer}}"),
        (lambda reply, answer: reply == answer, "Use \\boxed{}.", "{answer}"),
        (lambda reply, answer: -1 + 0.5 * (reply == f"#### {answer}"), "", "#### {answer}"),
        (lambda reply, answer: reply == f"TOTAL: {answer}", "End with 'TOTAL: n'.", "TOTAL: {answer}"),
        (lambda reply, answer: f"<sum>{answer}</sum>" in reply, "Use <sum> </sum>.", "<sum>{answer}</sum>"),
        (
            lambda reply, answer: thought(reply) + reply.endswith(f"Answer: {answer}"),
            "",
            "<think>working through this</think>\nAnswer: {answer}",
        ),
        (
            lambda reply, answer: thought(reply) and f"<answer>\\boxed{{{answer}}}</answer>" in reply,
            "",
            "<think>working through this</think>\n<answer>\\boxed{{answer}}</answer>",
        ),
        (lambda reply, answer: reply == f"**{answer}**" or Reply(None, "error", "no"), "", "**{answer}**"),
    ],
)
def test_the_best_paid_format_is_taken(project, score, told, template):
    outcome = found(project, Scorer(score), told)
    assert (outcome.template, outcome.failure) == (template, None)


def test_a_reward_for_form_alone_is_told_apart(project):
    assert found(project, Scorer(lambda reply, answer: thought(reply))).is_blind
    assert not found(project, Scorer(lambda reply, answer: reply == f"={answer};"), hints=["={answer};"]).is_blind


def test_a_grader_that_hangs_is_not_tried_with_every_format(project):
    scorer = Scorer(lambda reply, answer: timed_out(30))
    assert (found(project, scorer).failure.failure, scorer.calls) == ("timeout", 3)
