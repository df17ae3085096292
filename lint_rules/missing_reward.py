from collections.abc import Iterator

from abcspec.benchmark.model import Benchmark
from abcspec.lint.inspected import inspected
from abcspec.lint.rule import WARNING, Outcome, rule


@rule("missing-reward", items=[], severity=WARNING)
def missing_reward(benchmark: Benchmark) -> Iterator[Outcome]:
    """A Harbor task's test script writes no reward when the tests fail.

    Harbor ignores the script's exit status, and counts a missing reward as an error. Every wrong answer then becomes
    an error, which cannot be told from a broken run. The usual cause is `set -e`, which ends the script at the failure.

    Fix: run the tests as the condition of an `if`, and write 0 in its `else`.

    Bad:
        # tests/test.sh
        set -e
        pytest /tests
        echo 1 > /logs/verifier/reward.txt

    Good:
        # tests/test.sh
        set -e
        if pytest /tests; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
    """
    yield from inspected(benchmark, "no-reward")
