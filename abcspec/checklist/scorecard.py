"""From observations to a verdict on each item, and to scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from abcspec._util.phrases import series
from abcspec.checklist.items import ITEMS, SECTIONS, Item
from abcspec.checklist.observation import Evidence, Observation

Status = Literal["met", "unmet", "unknown", "not_applicable"]
STRENGTH: dict[Evidence | None, int] = {None: 0, "declared": 1, "inspected": 2, "probed": 3}


@dataclass(frozen=True)
class Verdict:
    item: Item
    status: Status
    evidence: Evidence | None
    reason: str
    deciding: tuple[Observation, ...] = ()
    overrules_declaration: bool = False
    coverage: tuple[int, int] | None = None
    """The tasks on which a probe of the item gave a verdict, and all the tasks that the item is about."""

    @property
    def waived(self) -> bool:
        return self.status == "unmet" and all(observation.waived for observation in self.deciding)


@dataclass(frozen=True)
class Scorecard:
    verdicts: dict[str, Verdict]

    def applicable(self, section: str) -> list[Verdict]:
        return [v for v in self.verdicts.values() if v.item.section == section and v.status != "not_applicable"]

    @property
    def scores(self) -> dict[str, float]:
        return self.shares(None)

    @property
    def declared_scores(self) -> dict[str, float]:
        """The points of each score that rest on the spec's word alone."""
        return self.shares("declared")

    def shares(self, evidence: Evidence | None) -> dict[str, float]:
        """The points that rest on evidence of this strength; with None, all of them."""
        shares = {}
        for section in SECTIONS:
            verdicts = self.applicable(section)
            met = sum(v.status == "met" and evidence in (None, v.evidence) for v in verdicts)
            shares[section] = 100 * met / len(verdicts) if verdicts else 0.0
        shares["overall"] = sum(shares.values()) / len(SECTIONS)
        return {name: round(share, 1) for name, share in shares.items()}


def score(observations: Sequence[Observation], grader_types: Mapping[str, str]) -> Scorecard:
    """`grader_types` maps each grader's name to its type."""
    return Scorecard(
        {
            item.id: _decide(item, [o for o in observations if o.item == item.id], grader_types)
            for item in ITEMS.values()
        }
    )


def _decide(item: Item, seen: list[Observation], grader_types: Mapping[str, str]) -> Verdict:
    graders = [name for name, kind in grader_types.items() if not item.grader_types or kind in item.grader_types]
    if item.grader_types and not graders:
        return Verdict(item, "not_applicable", None, f"no {series(item.grader_types, last='or')} grader")
    seen = sorted(seen, key=lambda o: (-STRENGTH[o.evidence], o.waived))
    if against := [o for o in seen if o.holds is False]:
        worst = against[0]
        overrules = worst.evidence != "declared" and any(
            o.holds and o.evidence == "declared" and o.grader in (None, worst.grader) for o in seen
        )
        return Verdict(item, "unmet", worst.evidence, worst.reason, tuple(against), overrules)
    support = [o for o in seen if o.holds]
    # Each grader needs support of its own, or the whole benchmark's; the weakest link sets the strength.
    names: Sequence[str | None] = graders or (None,)
    best = [next((o for o in support if o.grader in (None, name)), None) for name in names]
    if all(best):
        found = sorted(dict.fromkeys(filter(None, best)), key=lambda o: STRENGTH[o.evidence])
        return Verdict(item, "met", found[0].evidence, found[0].reason, tuple(found))
    lacking = [name for name, observation in zip(graders, best, strict=False) if not observation]
    gaps = [o for o in reversed(seen) if o.holds is None and (o.grader is None or o.grader in lacking)]
    gaps.sort(key=lambda o: o.at is None)
    reason = gaps[0].reason if gaps else "no evidence"
    return Verdict(item, "unknown", None, reason, tuple(gaps[:1]))
