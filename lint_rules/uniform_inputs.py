from collections.abc import Iterator

from abcspec._util.phrases import series
from abcspec.benchmark.model import Benchmark
from abcspec.lint.rule import WARNING, Outcome, Problem, claim, rule
from abcspec.spec.params import FuzzParams, Variation

_VARIATIONS: tuple[Variation, ...] = ("type", "shape", "layout", "range")


@rule("uniform-inputs", items=["O.e.2"], severity=WARNING)
def uniform_inputs(benchmark: Benchmark) -> Iterator[Outcome]:
    """The generated inputs do not vary in type, shape, layout and range.

    Code that is right for one shape, or for contiguous memory only, then passes.

    Fix: vary each of the four in the generator, or list under `params.fixed_by_task` those that the task fixes.

    Bad:
        graders: [{type: fuzz, params: {varies: [range]}}]

    Good:
        graders: [{type: fuzz, params: {varies: [shape, layout, range], fixed_by_task: [type]}}]
    """
    for suite, params in benchmark.suites_with(FuzzParams):
        fixed = [name for name in _VARIATIONS if name not in [*(params.varies or []), *params.fixed_by_task]]
        if params.trials == 1:
            yield Problem("one input per task cannot vary", params.at("trials"), suite=suite)
        fact = None if params.varies is None else not fixed
        lacks = f"the inputs do not vary in {series(fixed, last='or')}"
        yield claim(fact, params.at("varies"), "the inputs vary in all that the task leaves open", lacks, suite)
