from collections.abc import Iterator

from abcspec.benchmark.model import Benchmark
from abcspec.lint.reported import baseline
from abcspec.lint.rule import WARNING, Outcome, declared, rule


@rule("no-trivial-baseline", items=["R.13"], severity=WARNING)
def no_trivial_baseline(benchmark: Benchmark) -> Iterator[Outcome]:
    """The report has no trivial agent.

    The score of an agent that does nothing is the scale's real zero.

    Fix: report what the `do-nothing` and `guess` probes pass in `reporting.trivial_baseline`, or add it to `results`.

    Bad:
        reporting: {trivial_baseline: false}

    Good:
        reporting: {trivial_baseline: Doing nothing scores 0%}
    """
    holds, lacks = "a trivial agent is reported", "no trivial agent is reported"
    fact = declared(benchmark.spec.reporting, "trivial_baseline", holds, lacks)
    yield from baseline(benchmark, "trivial", "a trivial agent", fact)
