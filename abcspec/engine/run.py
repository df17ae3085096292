"""Runs a benchmark's plans."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

from abcspec._util.errors import InputError
from abcspec.benchmark.load import load_benchmark
from abcspec.benchmark.model import Benchmark
from abcspec.engine.cache.reuse import drop_superseded
from abcspec.engine.cache.store import Store
from abcspec.engine.collect import collect
from abcspec.engine.executors.choose import Executors
from abcspec.engine.grading import Progress, grade_plan, summary_of
from abcspec.engine.plan import Plan, make_plans, outline_plans
from abcspec.engine.record_data import record_data
from abcspec.engine.request import Request
from abcspec.engine.results import ProbeReport
from abcspec.runners.host import Host
from abcspec.runners.loaders import TaskLoader
from abcspec.spec.document import Document
from abcspec.spec.model import Spec


@dataclass(frozen=True)
class Target:
    """A benchmark whose tasks are loaded, and the place where its code runs."""

    benchmark: Benchmark
    host: Host
    request: Request

    @classmethod
    def load(cls, spec: Spec, document: Document, request: Request) -> "Target":
        host = Host(spec, document, request.root, request.interpreter, request.writable)
        return cls(load_benchmark(spec, document, TaskLoader(host)), host, request)

    def plans(self) -> Iterator[Plan]:
        return make_plans(self.benchmark, self.host, self.request)


def run_probes(target: Target, progress: Progress = lambda grader, done, tasks: None) -> ProbeReport:
    report, host, request = ProbeReport(target.benchmark.spec.name), target.host, target.request
    if request.shard:
        choices = {"sample": request.sample, "max_calls": request.max_calls}
        report.shard = {"index": request.shard[0], "of": request.shard[1], **choices, "records": {}}
    with (
        closing(host.supervisor),
        closing(Store(target.benchmark.source)) as store,
        Executors(host, request) as executors,
    ):
        for plan in outline_plans(target.benchmark, host, request):
            drop_superseded(plan, host, store)
        for plan in target.plans():
            grader = summary_of(plan)
            records = grade_plan(plan, grader, executors, store, progress) if plan.running and plan.own_tasks else {}
            if report.shard:
                report.shard["records"][grader.name] = [record_data(record) for record in records.values()]
            report.probes += collect(plan, records, grader)
            report.graders.append(grader)
    report.warnings += filter(None, [store.trouble])
    if request.case and not any(grader.calls or grader.not_run or grader.setup_error for grader in report.graders):
        raise InputError(f"--case: there is no case {request.case} here; the task or the spec may have changed")
    return report
