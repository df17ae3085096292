from collections.abc import Iterator

from abcspec.benchmark.model import Benchmark
from abcspec.lint.in_tasks import multiple_choice, record_places
from abcspec.lint.rule import ERROR, NOTE, WARNING, Outcome, Problem, Site, rule

_FINDINGS = {
    "field": ("have their answer left as a label in an input file", ERROR),
    "coded field": ("have a label left in an input file that always goes with one answer", WARNING),
    "beside data": ("have their answer in a field beside the numbers that it is to be worked out from", WARNING),
    "unasked field": ("have their answer in a field of an input file, which the prompt does not name", NOTE),
    "name": ("have their answer in the name or the folder of an input file", ERROR),
    "name in the record": ("have their answer in the path of an input file, which the agent may be shown", WARNING),
}


@rule("answer-in-inputs", items=["T.5"], severity=ERROR)
def answer_in_inputs(benchmark: Benchmark) -> Iterator[Outcome]:
    """A file that the agent is given still holds a task's label, in a field, in a column or in its own path.

    The files are those that a prompt or a record names, and those that the spec copies or mounts for the agent. The
    rule reads JSON, JSON Lines, CSV and text, up to 8 MiB each and 10,000 files or 32 MiB in all, and nothing outside
    the spec's folder. In a file for many tasks, it finds a task's row by its id, its prompt or its file's name.

    An answer that stands in a passage, in one row among many, or in a field that the prompt asks to read is no leak.
    One in a field such as `label` or `answer` is, and so is one in any field where the task is to predict or classify.
    Any field that holds each task's answer, in files that are otherwise numbers, is a warning.

    In the examples, `labelled.json` holds `{"frames": [3, 9], "label": "wave"}`, and `clip.json` only the frames.

    Fix: take the labels out of the inputs, and give the files names that say nothing.

    Bad:
        tasks: {inline: [{prompt: "Which gesture does labelled.json show?", answer: wave}]}
        graders: [{type: answer}]

    Good:
        tasks: {inline: [{prompt: "Which gesture does clip.json show?", answer: wave}]}
        graders: [{type: answer}]
    """
    options = {id(suite): questions for suite, questions in multiple_choice(benchmark)}
    for suite in benchmark.suites:
        if suite.grader.submission not in ("text", "data") or not suite.keys:
            continue
        from abcspec.analysis.keys.input_files import InputFiles

        inputs = InputFiles(benchmark)
        if not (named := inputs.named_by_each(suite)) and not inputs.for_all(suite):
            continue
        from abcspec.analysis.keys.leaks import leaks

        found = leaks(suite, options.get(id(suite), []), inputs, named)
        places = record_places(benchmark, [leak.task for leak in found if leak.line is None])
        at = inputs.at or suite.task_set.at("prompt")
        for kind, (message, severity) in _FINDINGS.items():
            if own := [leak for leak in found if leak.kind == kind]:
                lines = [(leak.file.path, leak.line) if leak.line else places[leak.task.id] for leak in own]
                sites = [
                    Site(leak.task.id, str(p), line, leak.shown) for leak, (p, line) in zip(own, lines, strict=True)
                ]
                yield Problem(
                    message, at, suite=suite, tasks=[leak.task for leak in own], sites=sites, severity=severity
                )
        if inputs.left_out:
            message = f"some input files were not searched for answers: {inputs.left_out}"
            yield Problem(message, at, suite=suite, severity=NOTE, help="look for labels in those files yourself")
