from collections.abc import Iterator

from abcspec.benchmark.model import Benchmark
from abcspec.lint.rule import WARNING, Omission, Outcome, Problem, Support, all_of, declared, rule
from abcspec.spec.world import Api


@rule("unreliable-api", items=["T.2"], severity=WARNING)
def unreliable_api(benchmark: Benchmark) -> Iterator[Outcome]:
    """An API may not stay available for a whole run.

    Tasks then fail for reasons that have nothing to do with the agent.

    Fix: host or cache the service, or keep `peak_rate` within `rate_limit`; `apis: []` says that there is none.

    Bad:
        apis: [{name: search, rate_limit: 60, peak_rate: 500, availability: true}]

    Good:
        apis: [{name: search, rate_limit: 600, peak_rate: 500}]
    """
    spec = benchmark.spec
    if spec.apis is None:
        yield Omission("the spec does not list its APIs", spec.at("apis"))
    elif not spec.apis:
        yield Support("a run calls no API", spec.at("apis"))
    else:
        yield from all_of(map(_availability, spec.apis))


def _availability(api: Api) -> Outcome:
    if api.rate_limit is not None and api.peak_rate is not None:
        if api.peak_rate > api.rate_limit:
            message = f"a run needs {api.peak_rate:g} requests a minute, and {api.name} allows {api.rate_limit:g}"
            return Problem(message, api.at("peak_rate"))
        if api.availability is None:
            return Support(f"a run stays within the rate limit of {api.name}", api.at("rate_limit"))
    holds, lacks = f"{api.name} stays available", f"{api.name} may not stay available for a whole run"
    return declared(api, "availability", holds, lacks)
