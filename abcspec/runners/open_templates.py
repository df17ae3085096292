"""Fills in the templates that a spec leaves out, for the reward functions of libraries."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from abcspec.benchmark.model import Benchmark, Suite
from abcspec.runners.choose import runner_factory
from abcspec.runners.function import FunctionRunner
from abcspec.runners.host import Host
from abcspec.runners.link import WorkerLost
from abcspec.runners.templates import find_template


def settle_templates(
    host: Host, benchmark: Benchmark, graders: Collection[str] = (), given: str | None = None
) -> Iterator[tuple[str, str]]:
    """Yields each grader's name with a note. With `graders`, only theirs. A `given` template replaces all."""
    of_harness = benchmark.harness.imported.templates if benchmark.harness else None
    for suite in benchmark.suites:
        grader, run = suite.grader, suite.grader.run
        if given and grader.submission == "text":
            grader.template = given
        if not run or not (run.convention or (run.scorer and of_harness is not None)):
            continue
        if (
            not _is_open(suite)
            or host.unavailable
            or host.missing_variables(run)
            or (graders and grader.name not in graders)
        ):
            continue
        runner, hints = runner_factory(host, suite)(), of_harness or []
        try:
            if run.convention and isinstance(runner, FunctionRunner):
                with suppress(WorkerLost):  # The probes will meet it too, and show it.
                    hints = runner.description()["templates"]
            found = find_template(runner, suite, hints)
        finally:
            runner.abort()
            runner.reset()
        if not found.failure:
            grader.template = found.template
            yield grader.name, found.note


def _is_open(suite: Suite) -> bool:
    grader = suite.grader
    is_settled = "template" in grader.model_fields_set or grader.submission != "text"
    return bool(not (is_settled or grader.skip or grader.is_paid) and suite.keys)
