from collections.abc import Iterator

from abcspec.analysis.guessing import answered_tasks
from abcspec.benchmark.model import Benchmark
from abcspec.lint.in_tasks import in_tasks, multiple_choice
from abcspec.lint.rule import ERROR, Outcome, Problem, rule


@rule("answer-not-a-choice", items=["T.7", "T.8"], severity=ERROR)
def answer_not_a_choice(benchmark: Benchmark) -> Iterator[Outcome]:
    """A multiple-choice task's answer is none of its options.

    An answer may be an option's text, its letter, or its index from 0. Without `params.choices`, the options are read
    from a field such as `options`, from columns such as A to D, or from the prompt, if most answers name one of them.

    Fix: correct the answer, or add the missing option.

    Bad:
        tasks: {inline: [{answer: E, options: [oak, ash, elm, yew]}]}
        graders: [{type: answer, params: {choices: {field: options}}}]

    Good:
        tasks: {inline: [{answer: D, options: [oak, ash, elm, yew]}]}
        graders: [{type: answer, params: {choices: {field: options}}}]
    """
    for suite in benchmark.suites:
        strays = [
            task
            for task in answered_tasks(suite)
            if (key := suite.keys[task.id]).options
            and not task.unanswerable
            and not all(key.names_an_option(part) for part in key.first.parts)
        ]
        if strays:
            at = suite.grader.params.at("choices")
            yield Problem("have an answer that is none of their options", at, suite=suite, tasks=strays)
    for suite, questions in multiple_choice(benchmark):
        faulty = [
            (task, f"{key.first.text}, against: {' '.join(map(options.label, range(len(options.texts))))}")
            for task, options, right, _, is_declared in questions
            if right == frozenset() and not is_declared
            # Where only the labels are declared, one that is not among them is reported above.
            if not (key := suite.keys[task.id]).options or key.names_an_option(key.first.text)
        ]
        if faulty:
            yield in_tasks(benchmark, suite, "have an answer that is none of the options that they list", faulty)
