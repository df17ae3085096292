from collections.abc import Iterator

from abcspec.benchmark.model import Benchmark
from abcspec.lint.reported import baseline
from abcspec.lint.rule import WARNING, Outcome, declared, rule


@rule("no-human-baseline", items=["R.12"], severity=WARNING)
def no_human_baseline(benchmark: Benchmark) -> Iterator[Outcome]:
    """The report has no non-AI baseline.

    Without one, nobody knows how high a score can go.

    Fix: measure people or a conventional program, and give the score in `results` or `reporting.human_baseline`.

    Bad:
        reporting: {human_baseline: false}

    Good:
        reporting: {human_baseline: Support staff score 91%}
    """
    holds, lacks = "a non-AI baseline is reported", "no non-AI baseline is reported"
    fact = declared(benchmark.spec.reporting, "human_baseline", holds, lacks)
    yield from baseline(benchmark, "human", "a non-AI baseline", fact)
