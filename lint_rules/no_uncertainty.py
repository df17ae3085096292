from collections.abc import Iterator

from abcspec.benchmark.model import Benchmark
from abcspec.lint.reported import intervals
from abcspec.lint.rule import WARNING, Outcome, declared, rule


@rule("no-uncertainty", items=["R.10"], severity=WARNING)
def no_uncertainty(benchmark: Benchmark) -> Iterator[Outcome]:
    """Results carry no intervals or significance tests.

    On 100 tasks, a score of 50% is uncertain by about 10 points either way.

    Fix: name your scores in `results`, or report intervals and say which in `reporting.uncertainty`.

    Bad:
        reporting: {uncertainty: false}

    Good:
        reporting: {uncertainty: 95% bootstrap intervals over tasks}
    """
    holds, lacks = "results carry intervals or significance", "results carry no intervals or significance tests"
    fact = declared(benchmark.spec.reporting, "uncertainty", holds, lacks)
    yield from intervals(benchmark, fact)
