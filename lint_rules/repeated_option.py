from collections.abc import Iterator

from abcspec.benchmark.model import Benchmark, Task
from abcspec.lint.in_tasks import in_tasks, multiple_choice
from abcspec.lint.rule import ERROR, NOTE, WARNING, Outcome, rule

_FINDINGS = {
    "right": ("list the right option twice, and the key names only one of the two", ERROR),
    "right by text": ("list the right option twice", WARNING),
    "right but for spelling": ("have a wrong option that may be the right one, written another way", NOTE),
    "wrong": ("list an option twice, which makes guessing easier", NOTE),
}


@rule("repeated-option", items=["T.7"], severity=ERROR)
def repeated_option(benchmark: Benchmark) -> Iterator[Outcome]:
    """A multiple-choice task lists its right option twice, so a right choice can fail.

    The options are read from `params.choices`, or else from a field such as `options`, from columns such as A to D,
    or from the prompt. Letter case and symbols tell options apart, as in `Co` and `CO`, or `C` and `C#`. Spacing and
    a final full stop do not, unless the question is about them.

    Where the key is the option's text, either copy passes, and this is a warning. A wrong option that is listed twice
    is a note, and so is one that differs from the right one only by a first capital, or as `0.5` does from `1/2`.

    Fix: replace one of the two with another wrong option.

    Bad:
        tasks: {inline: [{prompt: "Which is evergreen? (A) yew (B) ash (C) yew", answer: C}]}
        graders: [{type: answer}]

    Good:
        tasks: {inline: [{prompt: "Which is evergreen? (A) oak (B) ash (C) yew", answer: C}]}
        graders: [{type: answer}]
    """
    for suite, questions in multiple_choice(benchmark):
        if not questions:
            continue
        from abcspec.analysis.keys.repeats import repeat_in

        by_kind: dict[str, list[tuple[Task, str]]] = {}
        for question in questions:
            if repeat := repeat_in(question):
                options = question.options
                shown = " ".join(f"({options.label(index)}) {options.texts[index]}" for index in repeat.indexes)
                by_kind.setdefault(repeat.kind, []).append((question.task, shown))
        for kind, faulty in by_kind.items():
            message, severity = _FINDINGS[kind]
            yield in_tasks(benchmark, suite, message, faulty, severity=severity)
