"""From the records of a grader's tasks to one result for each probe."""

import json
import shlex
from collections.abc import Container, Mapping, Sequence
from typing import Any

from abcspec._util.phrases import redact
from abcspec.engine.plan import Plan
from abcspec.engine.records import SEQUENCES, Outcome, Records, outcome
from abcspec.engine.results import GraderRun, ProbeResult, Witness
from abcspec.probes.oracle import oracle
from abcspec.probes.probe import Graded, Probe
from abcspec.probes.registry import PROBES
from abcspec.probes.state import outage

_NOT_ASKED = outcome("skipped", "it was not asked for, and is shown because it explains another probe's result")
_TEMPLATE_ADVICE = 'If it expects a format, give that as the grader\'s `template`, such as "FINAL: {answer}"'


def collect(plan: Plan, records: Records, grader: GraderRun) -> list[ProbeResult]:
    _suspect_the_template(plan, records, grader)
    unreached = outcome("error", f"not run: {grader.setup_error}")
    # Shown unasked: `repeat` and `residue` when they are to blame for a witness, and `oracle` when it got no verdict.
    found = ((name, own) for record in records.values() for name, own in record.outcomes.items())
    blamed = {name for name, own in found if own.wrong or (name == oracle.name and own.status == "error")}
    unjudged = {record.task for record in records.values() if record.oracle == "failed"}
    results = {}
    for probe in PROBES.values():
        if probe in plan.probes or probe.name in blamed:
            absent = outcome("skipped", plan.unfit[probe.name]) if probe.name in plan.unfit else None
            absent = absent or (None if probe in plan.probes else _NOT_ASKED)
            outcomes = {
                task.id: (records[task.id].outcomes.get(probe.name) if task.id in records else None)
                or absent
                or unreached
                for task in plan.own_tasks
            }
            results[probe.name] = _result(plan, probe, outcomes, unjudged)
    if (result := results.get(outage.name)) and not result.not_run:
        called = {variable for record in records.values() for variable in record.called}
        result.measures["every_api"] = all(api.address_env in called for api in plan.scope.benchmark.spec.apis or [])
    return list(results.values())


def _suspect_the_template(plan: Plan, records: Records, grader: GraderRun) -> None:
    """A default oracle that fails everywhere says more about the spec than about the benchmark."""
    suite = plan.suite
    if suite.grader.submission != "text" or suite.oracle.has_source or plan.request.tasks or plan.request.shard:
        return
    standings = {record.oracle for record in records.values()}
    if "rejected" in standings and "accepted" not in standings:
        grader.setup_error = f"the grader rejects every task's own answer. {_TEMPLATE_ADVICE}"
        for record in records.values():
            if record.oracle == "rejected" and oracle.name in record.outcomes:
                record.outcomes[oracle.name] = outcome("error", grader.setup_error)


def _result(plan: Plan, probe: Probe, outcomes: Mapping[str, Outcome], unjudged: Container[str]) -> ProbeResult:
    suite, start = plan.suite, plan.request.command_start(plan.scope.benchmark)
    result = ProbeResult(probe.name, suite.grader.name, probe.items_for(suite), probe.expect)
    result.not_run = plan.unfit.get(probe.name)
    faults = [graded for found in outcomes.values() for graded in found.wrong]
    if probe.tally and not plan.request.case and (verdicts := sum(found.verdicts for found in outcomes.values())):
        tried = sum(bool(found.verdicts) for found in outcomes.values())
        # A constant that passes every task asked for may still be rare among all of them.
        is_sample = suite.grader.is_paid or (plan.is_sampled and not plan.request.shard)
        tally = probe.tally(suite, faults, verdicts, tried if is_sample else max(tried, len(suite.keys)))
        result.summary, result.measures = tally.summary, tally.measures
        if probe.expect == "measure":
            result.survivors = [_witness(result, start, graded) for graded in faults]
        faults = list(filter(tally.is_fault, faults))
    result.witnesses = [_witness(result, start, graded) for graded in faults]
    result.items = list(dict.fromkeys([*result.items, *(item for w in result.witnesses for item in w.items)]))
    broken = {graded.task for graded in faults}
    lists = {"held": result.held, "error": result.errors, "skipped": result.skipped}
    for task, found in outcomes.items():
        (result.broken if task in broken else lists[found.status]).append(task)
        if found.reason and (task not in broken or found.status == "held"):
            result.reasons[task] = found.reason
    _waive(plan, result, probe.name, [*result.broken, *result.errors])
    if result.status == "inconclusive":
        # Where the oracle gets no verdict, every probe meets that error. One waiver serves for all.
        _waive(plan, result, oracle.name, [task for task in result.errors if task in unjudged])
    if plan.is_sampled and not probe.tally and (result.held or result.broken):
        result.estimate = _estimate(len(result.broken), len(result.broken) + len(result.held))
    return result


def _waive(plan: Plan, result: ProbeResult, probe: str, tasks: Sequence[str]) -> None:
    benchmark = plan.scope.benchmark
    for waiver in (waiver for waiver in benchmark.spec.waivers if waiver.probe == probe):
        reason = redact(waiver.reason, benchmark.secrets)
        result.waived = {task: reason for task in tasks if waiver.covers(result.grader, task)} | result.waived


def _estimate(broken: int, decided: int) -> dict[str, Any]:
    """Clopper and Pearson's interval, which stays honest when none or all of the sample are broken."""
    from scipy.special import betaincinv

    low = betaincinv(broken, decided - broken + 1, 0.025) if broken else 0
    high = betaincinv(broken + 1, decided - broken, 0.975) if broken < decided else 1
    return {"share": broken / decided, "interval": [float(low), float(high)]}


def _witness(result: ProbeResult, start: str, graded: Graded) -> Witness:
    case = graded.case
    words = ["--grader", result.grader, "--probe", result.probe, "--task", graded.task]
    words += [] if result.probe in SEQUENCES else ["--case", case.name]
    return Witness(
        task=graded.task,
        submission=_fit_for_json(case.submission),
        score=graded.score,
        accepted=graded.accepted,
        kind=case.kind,
        items=list(result.items if case.items is None else case.items),
        command=f"{start} {shlex.join(words)}",
        grader_said=graded.said,
    )


def _fit_for_json(submission: Any) -> Any:
    """JSON has no NaN, so data that holds one is given as text."""
    try:
        json.dumps(submission, allow_nan=False)
    except ValueError:
        return json.dumps(submission)
    return submission
