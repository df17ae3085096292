from collections.abc import Iterator

from abcspec._util.phrases import series
from abcspec.benchmark.model import Benchmark
from abcspec.lint.rule import WARNING, Outcome, Problem, rule


@rule("live-dependency", items=["T.6"], severity=WARNING)
def live_dependency(benchmark: Benchmark) -> Iterator[Outcome]:
    """Tasks depend on a site or a service that changes.

    Right answers go stale, and page changes break graders.

    Fix: host a snapshot, or replay recorded responses.

    Bad:
        environments: [{live_sites: [shop.example.com]}]

    Good:
        environments: [{internet: false}]
    """
    for environment in benchmark.spec.environments:
        if environment.live_sites:
            yield Problem(f"tasks depend on live sites: {series(environment.live_sites)}", environment.at("live_sites"))
    for api in benchmark.spec.apis or []:
        if api.live:
            yield Problem(f"the answers of {api.name} change over time", api.at("live"))
