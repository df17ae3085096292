from collections.abc import Iterator

from abcspec.analysis.guessing import answered_tasks
from abcspec.benchmark.answers.numbers import quantity
from abcspec.benchmark.answers.spelling import as_date
from abcspec.benchmark.model import Benchmark
from abcspec.lint.rule import NOTE, Outcome, Problem, rule


@rule("answer-spellings", items=["O.a.1"], severity=NOTE)
def answer_spellings(benchmark: Benchmark) -> Iterator[Outcome]:
    """A string grader has answers that can be spelt in several ways: decimals, large numbers, units, dates.

    Fix: compare such answers by value, and state `params.tolerance` or `params.ignores`.

    Bad:
        tasks: {inline: [{answer: "1250.50"}]}
        graders: [{type: whole_string}]

    Good:
        tasks: {inline: [{answer: "1250.50"}]}
        graders: [{type: whole_string, params: {tolerance: 0}}]
    """
    for suite in benchmark.suites_of("whole_string", "substring"):
        params = suite.grader.params
        stated = {"tolerance", "relative_tolerance", "ignores", "format", "accepts_equivalents"}
        if params.model_fields_set & stated:
            continue
        varied = [t for t in answered_tasks(suite) if any(map(_has_other_spellings, suite.keys[t.id].first.parts))]
        if varied:
            message = "have a number or a date that can be spelt in several ways"
            yield Problem(message, suite.grader.at("type"), suite=suite, tasks=varied)


def _has_other_spellings(text: str) -> bool:
    if number := quantity(text):
        return not number.is_code and bool(number.decimals or number.units or "," in number.digits)
    return as_date(text) is not None
