import re
from collections.abc import Iterator

from abcspec.benchmark.model import Benchmark
from abcspec.lint.rule import WARNING, Outcome, Problem, Support, declared, rule
from abcspec.spec.graders import ANSWER_SLOT
from abcspec.spec.params import AnswerParams

_BEFORE_THE_MARKER = re.compile(r".*(</\w+>|\n)(?=.*\S)", re.DOTALL)


@rule("unstated-format", items=["O.h.1"], severity=WARNING)
def unstated_format(benchmark: Benchmark) -> Iterator[Outcome]:
    """The grader needs a format that the agent is not told.

    A right answer in another form then fails. The rule looks for the `template`'s marker in `tasks.instructions`
    and in the prompts. If no prompt has it and the instructions are not declared, that is only an omission.

    Fix: state the format in every prompt or in `tasks.instructions`, and describe it in `params.format`.

    Bad:
        tasks: {inline: [{prompt: What is 6 times 7?, answer: 42}], instructions: Be brief.}
        graders: [{type: answer, template: "FINAL: {answer}"}]

    Good:
        tasks: {inline: [{prompt: What is 6 times 7?, answer: 42}], instructions: "End with FINAL: and the number."}
        graders: [{type: answer, template: "FINAL: {answer}"}]
    """
    for suite, params in benchmark.suites_with(AnswerParams):
        grader, instructions = suite.grader, suite.task_set.settings.instructions
        before, _, after = grader.template.partition(ANSWER_SLOT)
        # Reasoning or another line before the marker is only an example of what the agent may write there.
        label = _BEFORE_THE_MARKER.sub("", before.strip())
        marker = (label.strip() or after.strip()).rstrip(":={( ").casefold()
        prompted = [task for task in suite.tasks if task.prompt]
        if marker and params.format is not False:
            untold = [task for task in prompted if marker not in (task.prompt or "").casefold()]
            if marker in (instructions or "").casefold() or (prompted and not untold):
                yield Support("every task states the answer's marker", grader.at("template"), suite, "inspected")
                continue
            if untold and (instructions or len(untold) < len(prompted)):
                message = f"never mention the format `{grader.template}`"
                yield Problem(message, grader.at("template"), suite=suite, tasks=untold)
                continue
        holds, lacks = "the agent is told the answer's format", "the agent is not told the answer's format"
        yield declared(params, "format", holds, lacks, suite)
