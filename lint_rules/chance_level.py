from collections.abc import Iterator

from abcspec.analysis.guessing import FEWEST_TASKS_TO_JUDGE, chance_level, common_answers, dominant_answer
from abcspec.benchmark.answers.spelling import normal
from abcspec.benchmark.model import Benchmark
from abcspec.lint.rule import NOTE, WARNING, Outcome, Problem, Support, rule
from abcspec.spec.params import AnswerParams


@rule("chance-level", items=["O.h.2"], severity=WARNING)
def high_chance_level(benchmark: Benchmark) -> Iterator[Outcome]:
    """A random choice, or always the same one, passes too many tasks.

    With `params.choices`, it warns of a chance level above `params.max_chance` (a lower one is a note), and of an
    option that is right significantly more often than chance. Without them, it warns when all answers are yes or
    no, and when one answer is right for at least three tasks and over 5% of them.

    Fix: use open-ended answers or more options, and balance the labels; declare options in `params.choices`.

    Bad:
        tasks: {inline: [{answer: "yes"}, {answer: "no"}]}
        graders: [{type: answer, params: {choices: ["yes", "no"]}}]

    Good:
        tasks: {inline: [{answer: 1789}, {answer: 1066}]}
        graders: [{type: answer}]
    """
    for suite, params in benchmark.suites_with(AnswerParams):
        at = params.at("choices") if params.choices else suite.grader.at("type")
        constants, chance = common_answers(suite), chance_level(suite)
        if isinstance(params.choices, list) and params.choices and not suite.keys:
            chance = 1 / len(params.choices)
        answers = {normal(constant.text) for constant in constants}
        if chance is None and len(suite.keys) > 2 and (answers <= {"yes", "no"} or answers <= {"true", "false"}):
            chance = 0.5
        if chance is not None:
            severity = WARNING if chance > params.max_chance else NOTE
            advice = None if severity == WARNING else "report this chance level beside the scores"
            yield Problem(
                f"a random choice passes {chance:.0%} of the tasks", at, suite=suite, severity=severity, help=advice
            )
        if dominant := dominant_answer(suite):
            yield Problem("pass with the answer {answer}", at, suite=suite, tasks=dominant.tasks, answer=dominant.text)
        elif chance is None and len(suite.keys) >= FEWEST_TASKS_TO_JUDGE:
            reason = f"the commonest answer passes {len(constants[0].tasks):,} of {len(suite.keys):,} tasks"
            yield Support(reason, at, suite, "inspected")
