import re
from collections.abc import Iterator

from abcspec._util.patterns import lazy_pattern
from abcspec.analysis.assertions import always_passes, functions, parse
from abcspec.benchmark.model import Benchmark
from abcspec.lint.inspected import inspected
from abcspec.lint.rule import ERROR, Outcome, Problem, rule
from abcspec.spec.files import MIB, read_text

_IGNORES_STATUS = lazy_pattern(r"(^|;|\|\|)\s*(true|:|exit 0)\s*;?\s*$")


@rule("unconditional-pass", items=["T.10"], severity=ERROR)
def unconditional_pass(benchmark: Benchmark) -> Iterator[Outcome]:
    """The grader passes whatever is handed in.

    The rule knows a command that ends by discarding its status, and a Python function that only ever returns true.
    The `do-nothing` probe finds the other ways.

    In a Harbor task, it follows the test script with every check failing, and sees which reward is written.

    Fix: let the verdict follow from the checks.

    Bad:
        graders: [{type: unit_test, run: {command: "pytest || true"}}]

    Good:
        graders: [{type: unit_test, run: {command: pytest}}]
    """
    yield from inspected(benchmark, "reward")
    for suite in benchmark.suites:
        run = suite.grader.run
        if not run:
            continue
        if isinstance(run.command, str) and not (run.reward_file or run.junit_file):
            # An earlier `exit` or `set -e` may still fail the line.
            ending = _IGNORES_STATUS.search(run.command.strip())
            if ending and not re.search(r"\b(exit|set|exec)\b", run.command.strip()[: ending.start()]):
                yield Problem("the command exits with 0 whatever the tests say", run.at("command"), suite=suite)
        file, _, name = (run.python or "").rpartition(":")
        if file.endswith(".py") and (tree := parse(read_text(benchmark.folder / file, 8 * MIB))):
            defined = [function for function in functions(tree) if function.name == name]
            if (
                len(defined) == 1
                and always_passes(defined[0])
                and not run.rejects_with
                and suite.grader.pass_at is None
            ):
                path, line = benchmark.folder / file, defined[0].lineno
                yield Problem(
                    f"{name} returns a pass on every path", run.at("python"), suite=suite, file=path, line=line
                )
