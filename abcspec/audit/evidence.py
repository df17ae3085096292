"""What probe results say about the checklist's items."""

from collections.abc import Iterator

from abcspec._util.phrases import count
from abcspec.benchmark.model import Benchmark, Suite
from abcspec.checklist.items import applies
from abcspec.checklist.observation import Evidence, Observation
from abcspec.engine.results import ProbeReport, ProbeResult
from abcspec.probes.registry import PROBES
from abcspec.probes.stability import repeat


def probe_observations(benchmark: Benchmark, report: ProbeReport) -> Iterator[Observation]:
    suites = {suite.grader.name: suite for suite in benchmark.suites}
    held = {(result.grader, result.probe) for result in report.probes if result.status == "held"}
    for result in report.probes:
        yield from _observations(suites[result.grader], result, (result.grader, repeat.name) in held)


def coverage(benchmark: Benchmark, report: ProbeReport, item: str) -> tuple[int, int] | None:
    # By record, since graders may share tasks, and tasks from different sources may share ids.
    probed, tasks = set[int](), set[int]()
    results = [result for result in report.probes if item in result.items]
    for suite in benchmark.suites if results else ():
        if applies(item, suite.grader.type):
            own = [result for result in results if result.grader == suite.grader.name and suite.has_real_grader]
            decided = {task for result in own for task in (*result.held, *result.broken)}
            probed.update(id(task.record) for task in suite.tasks if task.id in decided)
            tasks.update(id(task.record) for task in suite.tasks)
    return (len(probed), len(tasks)) if probed else None


def _observations(suite: Suite, result: ProbeResult, repeat_held: bool) -> Iterator[Observation]:
    evidence: Evidence = "inspected" if suite.grader.is_built_in else "probed"
    decided, tasks = len(result.held) + len(result.broken), len(suite.tasks)
    # Results saved from a run on chosen tasks can refute an item, and never prove it.
    is_clean = bool(result.held) and not result.broken and not result.errors and result.tasks == tasks
    measures = result.measures | {"all_tasks": len(result.held) == tasks, "repeat_held": repeat_held}
    proven = PROBES[result.probe].proves(suite, measures) if is_clean else ()

    def observed(item: str, holds: bool | None, reason: str, waived: bool = False) -> Observation:
        strength = None if holds is None else evidence
        return Observation(item, holds, strength, reason, result.probe, result.grader, waived=waived)

    for item in result.items:
        if against := {witness.task for witness in result.witnesses if item in witness.items}:
            reason = result.summary or f"`{result.probe}` is broken on {len(against):,} of {count(tasks, 'task')}"
            waived = against & result.waived.keys()
            reason += f", and waived on {len(waived):,} of those" if waived and waived != against else ""
            yield observed(item, False, reason, waived == against)
        elif item in proven:
            yield observed(item, True, result.summary or f"`{result.probe}` held on {count(len(result.held), 'task')}")
        elif result.errors:
            yield observed(item, None, f"`{result.probe}` met errors on {count(len(result.errors), 'task')}")
        elif decided:
            yield observed(item, None, f"`{result.probe}` found nothing, which does not prove it")
