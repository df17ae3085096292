from collections.abc import Iterator

from abcspec.analysis.guessing import dominant_answer
from abcspec.benchmark.model import Benchmark, Suite
from abcspec.lint.in_tasks import multiple_choice, record_places
from abcspec.lint.rule import WARNING, Outcome, Problem, rule

_FEWEST_TASKS = 6


@rule("predictable-answer", items=["O.b.3", "O.h.2", "T.10"], severity=WARNING)
def predictable_answer(benchmark: Benchmark) -> Iterator[Outcome]:
    """The answers can be told without knowing them: from how the options look, or from the tasks' order or ids.

    Among options, the rule tries position, length, size, spacing, punctuation, letter case and stock phrases. A sign
    counts if it adds 5 points to a guesser's score, or is nearly always right where it applies. Among a few labels, it
    tries cycles, runs, the id and the prompt's layout, which count only if they are nearly always right. Each must also
    pass a one-sided binomial test, corrected for the number tried, at 0.1% for all together.

    Fix: shuffle the options and the tasks, and write wrong options in the same way as right ones.

    Bad:
        tasks:
          inline:
            - {options: [oak, ash, elm, fir, "yew."], answer: E}
            - {options: [cod, "eel.", ray, dab, gar], answer: B}
            - {options: ["red.", tan, sky, jet, ash], answer: A}
            - {options: [ant, bee, fly, "bug.", nit], answer: D}
            - {options: [cat, dog, "fox.", hen, pig], answer: C}
            - {options: [ear, "eye.", lip, toe, rib], answer: B}
            - {options: [fig, nut, pea, "yam.", oat], answer: D}
            - {options: ["cup.", jar, jug, mug, pot], answer: A}
        graders: [{type: answer}]

    Good:
        tasks:
          inline:
            - {options: [oak, ash, elm, fir, yew], answer: E}
            - {options: [cod, eel, ray, dab, gar], answer: B}
        graders: [{type: answer}]
    """
    for suite, questions in multiple_choice(benchmark):
        if len(suite.keys) < _FEWEST_TASKS:
            continue
        from abcspec.analysis.keys.tells import POSITION, option_tells, order_tell

        tells = [("options'", t) for t in option_tells(questions) if t.sign != POSITION or not _is_reported(suite)]
        tells += [("tasks'", tell)] if (tell := order_tell(suite, questions)) else []
        for owner, tell in tells:
            message = (
                f"answers can be told from the {owner} {tell.sign}: {{answer}} is right {tell.share:.0%} of the time"
                f" where it applies, which is in {max(tell.reach, 0.01):.0%} of the tasks;"
                f" chance gives {tell.chance:.0%}"
            )
            file, line = record_places(benchmark, [tell.example])[tell.example.id]
            yield Problem(message, suite.task_set.at("answer"), suite=suite, answer=tell.method, file=file, line=line)


def _is_reported(suite: Suite) -> bool:
    """Whether `chance-level` or `trivial-answer` says that one of the declared options is right too often."""
    is_judged = suite.grader.type in ("answer", "substring") and suite.grader.params.choices is not None
    return is_judged and dominant_answer(suite) is not None
