from collections.abc import Iterator

from abcspec._util.patterns import lazy_pattern
from abcspec.benchmark.model import Benchmark
from abcspec.lint.rule import WARNING, Outcome, Problem, rule

_FEWEST_CHARACTERS = 30
_SHARE_GIVEN = 0.8
_NO_CODE = lazy_pattern(r"\s*(#|//|/?\*|import\s|from\s+\S+\s+import\s|\W*$)")
_NOT_THE_FIX = lazy_pattern(
    r"(?i)\.(md|rst|txt)$|(^|/)(tests?|docs?|examples?)/|(^|/)(test_[^/]*|changelog|changes|news)$"
)


@rule("fix-in-prompt", items=["T.5"], severity=WARNING)
def fix_in_prompt(benchmark: Benchmark) -> Iterator[Outcome]:
    """An issue's text holds the code of its own fix, so copying it solves the task.

    The rule takes the lines that the reference patch adds, without comments, imports, documentation and lines that
    it only moves. It reports a task whose prompt has 80% of them by length, and at least 30 characters.

    Fix: take the code out of the text, or drop the task.

    Bad:
        tasks:
          inline:
            - prompt: "Refunds are too high. Use `return min(amount, order.total - order.refunded)`."
              patch: "@@ -1 +1 @@\\n-return amount\\n+return min(amount, order.total - order.refunded)\\n"
        graders: [{type: unit_test, submission: patch, oracle: {field: patch}}]

    Good:
        tasks:
          inline:
            - prompt: "Refunds are too high, because of `return amount`."
              patch: "@@ -1 +1 @@\\n-return amount\\n+return min(amount, order.total - order.refunded)\\n"
        graders: [{type: unit_test, submission: patch, oracle: {field: patch}}]
    """
    for suite in benchmark.suites:
        if suite.grader.submission == "patch":
            patches = ((task, suite.solution(task)) for task in suite.tasks)
            if leaking := [task for task, patch in patches if task.prompt and patch and _gives(task.prompt, patch)]:
                at = suite.task_set.at("prompt")
                yield Problem("hold the code of their own fix in the prompt", at, suite=suite, tasks=leaking)


def _gives(prompt: str, patch: str) -> bool:
    text, lines = _squeezed(prompt), _new_lines(patch)
    given = sum(len(line) for line in lines if line in text)
    return given >= max(_FEWEST_CHARACTERS, _SHARE_GIVEN * sum(map(len, lines)))


def _new_lines(patch: str) -> set[str]:
    added, old, counts = set[str](), set[str](), True
    for line in patch.splitlines():
        if line.startswith("+++ "):
            counts = not _NOT_THE_FIX.search(line[4:].partition("\t")[0])
        elif line.startswith("+") and counts and not _NO_CODE.match(line, 1):
            added.add(_squeezed(line[1:]))
        elif line.startswith(("-", " ")):
            old.add(_squeezed(line[1:]))
    return added - old


def _squeezed(text: str) -> str:
    return "".join(text.split()).replace("'", '"')
