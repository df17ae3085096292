from collections.abc import Iterator

from abcspec.benchmark.model import Benchmark, Task
from abcspec.lint.in_tasks import in_tasks, multiple_choice
from abcspec.lint.rule import WARNING, Outcome, rule


@rule("damaged-answer", items=["T.7"], severity=WARNING)
def damaged_answer(benchmark: Benchmark) -> Iterator[Outcome]:
    """An answer, or the option that it names, was never filled in or was spoilt on its way into the file.

    The rule finds empty answers, placeholders such as `TODO` and `nan`, text read in the wrong encoding, invisible
    characters, LaTeX that is unbalanced or has lost a backslash, the noise of floating point, and what spreadsheets
    do: `#REF!`, `2-Jan` for 1/2, `1.23457E+11` for a long number. It is silent where the prompt is about such things.

    Fix: restore the answer from its source; mark a task that has none with `tasks.unanswerable`.

    Bad:
        tasks: {inline: [{prompt: What is 2/8 in lowest terms?, answer: 4-Jan}]}
        graders: [{type: answer}]

    Good:
        tasks: {inline: [{prompt: What is 2/8 in lowest terms?, answer: 1/4}]}
        graders: [{type: answer}]
    """
    for suite, questions in multiple_choice(benchmark):
        from abcspec.analysis.keys.damage import damaged_keys

        by_fault: dict[str, list[tuple[Task, str]]] = {}
        for task, fault, text in damaged_keys(suite, questions):
            by_fault.setdefault(fault, []).append((task, text))
        for fault, faulty in by_fault.items():
            yield in_tasks(benchmark, suite, f"have an answer that {fault}", faulty)
