from collections.abc import Iterator

from abcspec.analysis.twins import twins
from abcspec.benchmark.model import Benchmark
from abcspec.lint.in_tasks import in_tasks, multiple_choice
from abcspec.lint.rule import ERROR, NOTE, Outcome, Problem, rule


@rule("conflicting-tasks", items=["T.7"], severity=ERROR)
def conflicting_tasks(benchmark: Benchmark) -> Iterator[Outcome]:
    """One prompt has different answers, so no agent can be right on all its tasks.

    Where the records differ in another field, which may be part of what the agent sees, this is a note. A question that
    comes again with its options in another order is compared by the option that each answer names.

    Fix: correct the wrong answer; if both are right, make one task and list them under `tasks.answers`.

    Bad:
        tasks:
          inline:
            - {id: a, prompt: What is 6 times 7?, answer: 42}
            - {id: b, prompt: What is 6 times 7?, answer: 48}

    Good:
        tasks:
          inline:
            - {id: a, prompt: What is 6 times 7?, answer: 42}
            - {id: b, prompt: What is 6 times 8?, answer: 48}
    """
    for task_set, is_certain, tasks in twins(benchmark, same_answer=False):
        severity = ERROR if is_certain else NOTE
        message = "share a prompt but not its answer" + ("" if is_certain else ", though other fields differ")
        yield Problem(message, task_set.at("answer"), tasks=tasks, of=len(task_set.tasks), severity=severity)
    for suite, questions in multiple_choice(benchmark):
        if len(questions) > 1:
            from abcspec.analysis.keys.repeats import keyed_differently

            if faulty := list(keyed_differently(questions)):
                yield in_tasks(benchmark, suite, "share a question and its options, but not the right one", faulty)
