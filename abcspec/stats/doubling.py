"""The doubling statistic D: does one run at 2b beat the better of two at b? Under repeated sampling, half the time."""

import math
from typing import Literal, NamedTuple

import numpy as np

from abcspec.stats.arrays import Curves, Floats, mean_of_known
from abcspec.stats.checkpoints import doubling_pairs
from abcspec.stats.contests import Contest, contest, has_rivals, with_rivals
from abcspec.stats.intervals import ALPHA, ROUNDING, Estimate, jackknife

Side = Literal["above", "below"]
Verdict = Literal["above", "below", "matches", "inconclusive"]

FEWEST_RUNS = 5
MARGIN = 0.05
# A doubling is flat if it gains at most this share of what repeated sampling would.
_FLAT = 0.25


class BudgetStep(NamedTuple):
    """From `budget` to twice as much."""

    budget: float
    chance: Estimate


class Departure(NamedTuple):
    side: Side
    start: float
    stop: float


class Doubling(NamedTuple):
    chance: Estimate = Estimate()
    decided: float = math.nan
    verdict: Verdict = "inconclusive"
    weak: bool = False
    """The verdict is `above` or `below` only because the jackknife saw unusually little spread."""
    steps: tuple[BudgetStep, ...] = ()
    departures: tuple[Departure, ...] = ()
    plateau: float | None = None
    runs: int = 0
    tasks: int = 0
    """Those with three runs or more: no others count."""


def doubling(curves: Curves, checkpoints: Floats) -> Doubling:
    pairs = [pair for pair in doubling_pairs(checkpoints) if has_rivals(curves, *pair, 2).any()]
    if not pairs:
        return Doubling()
    curves = with_rivals(curves, *pairs[0], 2)
    budgets = [float(checkpoints[early]) for early, _ in pairs]
    contests = [contest(curves, early, late, 2) for early, late in pairs]
    chance, decided = _mean(contests), float(np.mean([held.decided for held in contests]))
    steps = tuple(BudgetStep(budget, held.estimate()) for budget, held in zip(budgets, contests, strict=True))
    found = Doubling(chance.as_share(), decided, steps=steps, runs=len(curves.task), tasks=curves.tasks)
    if found.runs < FEWEST_RUNS:
        return found

    either = (_departure(contests, budgets, "above"), _departure(contests, budgets, "below"))
    departures = sorted(filter(None, either), key=lambda gone: gone.start)
    plateau = None
    if below := either[1]:
        # What D would be if no run improved at all, which depends on how often scores tie.
        stalled = [contest(curves, early, early, 2).chance for early, _ in pairs]
        flat = [held.chance - d <= _FLAT * (0.5 - d) + ROUNDING for held, d in zip(contests, stalled, strict=True)]
        flat_to_the_end = [budget for at, budget in enumerate(budgets) if all(flat[at:])]
        plateau = next((budget for budget in flat_to_the_end if below.start <= budget < below.stop), None)
    verdict = _verdict(chance, decided)
    weak = verdict in ("above", "below") and _within_luck(contests)
    return found._replace(verdict=verdict, weak=weak, departures=tuple(departures), plateau=plateau)


def _mean(contests: list[Contest], alpha: float = ALPHA) -> Estimate:
    left_out = mean_of_known(np.array([held.left_out for held in contests]), axis=0)
    return jackknife(float(np.mean([held.chance for held in contests])), left_out, alpha)


def _verdict(chance: Estimate, decided: float) -> Verdict:
    if chance.high - chance.low > ROUNDING and max(chance.high - 0.5, 0.5 - chance.low) <= MARGIN * decided:
        return "matches"
    return "above" if chance.low > 0.5 + ROUNDING else "below" if chance.high < 0.5 - ROUNDING else "inconclusive"


def _within_luck(contests: list[Contest]) -> bool:
    """Whether D is within two standard errors of 1/2, as they would be under repeated sampling.

    A few runs often keep their order by luck, and the jackknife then sees no spread at all. Repeated sampling has
    a variance of about 1/12 for each run and doubling, less the ties.
    """
    chance, decided = np.mean([(held.chance, held.decided) for held in contests], axis=0)
    return bool(abs(chance - 0.5) <= 2 * math.sqrt(max(decided, 0) / (12 * sum(held.entrants for held in contests))))


def _departure(contests: list[Contest], budgets: list[float], side: Side) -> Departure | None:
    """The stretch of doublings that lies most clearly on this side, if it is beyond chance."""
    gaps = [(held.chance - 0.5) * (1 if side == "above" else -1) for held in contests]
    stretches = [slice(start, stop) for stop in range(1, len(gaps) + 1) for start in range(stop)]
    best = stretches[np.argmax([sum(gaps[stretch]) / math.sqrt(len(gaps[stretch])) for stretch in stretches])]
    if _within_luck(contests[best]):
        return None
    # The stretch was picked for looking extreme, so the level is shared among all that could have been.
    chance = _mean(contests[best], ALPHA / len(stretches))
    decided = float(np.mean([held.decided for held in contests[best]]))
    if _verdict(chance, decided) == side:
        return Departure(side, budgets[best][0], 2 * budgets[best][-1])
    return None
