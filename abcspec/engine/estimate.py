"""How many calls a plan will make, for `--plan`."""

from collections import Counter
from dataclasses import dataclass, field

from abcspec.engine.plan import Plan
from abcspec.probes.oracle import oracle


@dataclass
class CallEstimate:
    tasks: Counter[str] = field(default_factory=Counter)
    calls: Counter[str] = field(default_factory=Counter)
    """By probe. The oracles that open and close each task are under the empty name, unless `oracle` runs."""

    @classmethod
    def of(cls, plan: Plan) -> "CallEstimate":
        estimate = cls()
        for assignment in plan.assignments():
            estimate.tasks.update(assignment.cases.keys())
            estimate.calls.update(assignment.calls)
        if oracle in plan.running:
            estimate.calls[oracle.name] += estimate.calls.pop("", 0)
        return estimate
