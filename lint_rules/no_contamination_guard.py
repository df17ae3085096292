import json
from collections.abc import Iterator
from pathlib import Path

from abcspec._util.phrases import series
from abcspec.benchmark.model import Benchmark
from abcspec.benchmark.records import TASK_FILE_LIMIT
from abcspec.lint.rule import WARNING, Outcome, Problem, Support, declared, rule
from abcspec.spec.files import read_text, shown


@rule("no-contamination-guard", items=["R.3"], severity=WARNING)
def no_contamination_guard(benchmark: Benchmark) -> Iterator[Outcome]:
    """Nothing keeps the tasks out of training data, or a task file lacks the declared canary.

    A model that was trained on the tasks recalls their answers.

    Fix: hold out a private split (`reporting.contamination_guard`), or put `reporting.canary` in every task file.

    Bad:
        reporting: {contamination_guard: false}

    Good:
        reporting: {contamination_guard: The test split is private}
    """
    reporting = benchmark.spec.reporting
    files = list(dict.fromkeys(path for task_set in benchmark.task_sets for path in task_set.files))
    if canary := reporting.canary:
        at = reporting.at("canary")
        if bare := [shown(path) for path in files if not _carries(path, canary)]:
            yield Problem(f"the canary is missing from {series(bare)}", at)
        elif files:
            yield Support("every task file carries the canary", at, evidence="inspected")
        else:
            yield Support("the task files carry a canary", at)
    if not canary or reporting.contamination_guard is not None:
        holds, lacks = "the tasks are kept out of training data", "nothing keeps the tasks out of training data"
        yield declared(reporting, "contamination_guard", holds, lacks)


def _carries(path: Path, canary: str) -> bool:
    text = read_text(path, TASK_FILE_LIMIT)
    return canary in text or json.dumps(canary)[1:-1] in text
