from collections.abc import Iterator

from abcspec.benchmark.model import Benchmark, Task
from abcspec.lint.in_tasks import in_tasks, multiple_choice
from abcspec.lint.rule import ERROR, Outcome, rule


@rule("forbidden-answer", items=["T.7", "T.8"], severity=ERROR)
def forbidden_answer(benchmark: Benchmark) -> Iterator[Outcome]:
    """A task's answer is one that the agent is told not to give, so an agent that obeys cannot pass.

    The rule reads English sentences in `tasks.instructions`, `params.format` and the prompts. It knows letters ("one of
    ABCD", "A-D", "A, B, C or D"), ranges ("1-4"), labels ("yes, no or maybe"), whole numbers, numbers of decimals,
    forms of date such as YYYY-MM-DD, and "one word". A sentence with a condition or an example in it demands nothing.
    A key with more decimals than are asked for is sound if `params.tolerance` covers the difference.

    Fix: correct the answer, or let the instruction allow it.

    Bad:
        tasks: {inline: [{prompt: Is a yew evergreen?, answer: mostly}], instructions: Answer yes or no.}
        graders: [{type: answer}]

    Good:
        tasks: {inline: [{prompt: Is a yew evergreen?, answer: "yes"}], instructions: Answer yes or no.}
        graders: [{type: answer}]
    """
    for suite, questions in multiple_choice(benchmark):
        from abcspec.analysis.keys.forbidden import breaches

        by_fault: dict[str, list[tuple[Task, str]]] = {}
        for task, fault, sentence in breaches(suite, questions):
            by_fault.setdefault(fault, []).append((task, f"{suite.keys[task.id].first.text}, against: {sentence}"))
        for fault, faulty in by_fault.items():
            yield in_tasks(benchmark, suite, f"have an answer that {fault}", faulty)
