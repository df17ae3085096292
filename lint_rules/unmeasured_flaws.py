from collections.abc import Iterator

from abcspec.benchmark.model import Benchmark
from abcspec.lint.rule import WARNING, Outcome, declared, rule


@rule("unmeasured-flaws", items=["R.9"], severity=WARNING)
def unmeasured_flaws(benchmark: Benchmark) -> Iterator[Outcome]:
    """The report puts no number on the effect of its flaws.

    Readers cannot tell whether a gap between two agents is larger than that effect. Where the spec names its
    `results`, `audit` measures it.

    Fix: give scores with and without the broken tasks, and cite them in `reporting.flaw_impact`.

    Bad:
        reporting: {flaw_impact: false}

    Good:
        reporting: {flaw_impact: Table 5 of the report}
    """
    reporting = benchmark.spec.reporting
    if benchmark.spec.results and reporting.flaw_impact is None:
        return
    holds, lacks = "the report measures the effect of flaws", "the report puts no number on the effect of flaws"
    yield declared(reporting, "flaw_impact", holds, lacks)
