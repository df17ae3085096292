"""One long run against the best of k shorter ones on the same task, counted by sorting."""

from typing import NamedTuple

import numpy as np

from abcspec.stats.arrays import Curves, Flags, Floats, Ints, mean_of_known, ratio, sums
from abcspec.stats.draws import all_drawn_from
from abcspec.stats.intervals import Estimate, jackknife


class Contest(NamedTuple):
    chance: float
    """That the long run wins, ties counting half: averaged within tasks, then over them."""
    decided: float
    """The share of contests that are not ties."""
    entrants: int
    left_out: Floats
    """The chance without each task in turn or, if there is only one, each run."""

    def estimate(self) -> Estimate:
        return jackknife(self.chance, self.left_out).as_share()


def with_rivals(curves: Curves, early: int, late: int, k: int) -> Curves:
    """Only the tasks on which such a contest can be held."""
    return curves.only(has_rivals(curves, early, late, k))


def has_rivals(curves: Curves, early: int, late: int, k: int) -> Flags:
    """For each run, whether `with_rivals` keeps it."""
    long, short = (sums(curves.task, ~np.isnan(curves.values[:, at])) for at in (late, early))
    return ((long > 0) & (short > k))[curves.task] & ~np.isnan(curves.values[:, early])


def contest(curves: Curves, early: int, late: int, k: int) -> Contest:
    """Each run at checkpoint `late` against every k other runs at `early`."""
    short, long, task = curves.values[:, early], curves.values[:, late], curves.task
    has_short = ~np.isnan(short)
    rivals = sums(task, has_short).astype(np.int64)[task] - 1
    enters = ~np.isnan(long) & (rivals >= k)
    ranks = np.unique(np.concatenate([short[has_short], long[enters]]), return_inverse=True)[1]
    floor = task[enters] * len(ranks)
    ladder = np.sort(task[has_short] * len(ranks) + ranks[: has_short.sum()])
    keys, first = floor + ranks[has_short.sum() :], np.searchsorted(ladder, floor)
    # A run is no rival to itself, and its own earlier value is never the higher.
    below = np.searchsorted(ladder, keys, "left") - first - (short < long)[enters]
    not_above = np.searchsorted(ladder, keys, "right") - first - 1
    wins, unbeaten = (all_drawn_from(part, rivals[enters], k) for part in (below, not_above))

    entrants = np.bincount(task[enters], minlength=curves.tasks)
    by_task = ratio(sums(task[enters], (wins + unbeaten) / 2, curves.tasks), entrants)
    ties = ratio(sums(task[enters], unbeaten - wins, curves.tasks), entrants)
    chance, decided = float(mean_of_known(by_task)), 1 - float(mean_of_known(ties))
    if curves.tasks > 1:
        held = entrants > 0
        known = np.where(held, by_task, 0)
        left_out = ratio(known.sum() - known, held.sum() - held)
        return Contest(chance, decided, int(entrants.sum()), left_out)
    if not enters.any() or rivals[0] <= k:
        return Contest(chance, decided, int(entrants.sum()), np.where(has_short, np.nan, chance))
    without = sum(
        _without_each_run(short, long, part, int(rivals[0]), k, ties_count)
        for part, ties_count in ((below, False), (not_above, True))
    )
    left_out = ratio(np.asarray(without) / 2, enters.sum() - enters)
    return Contest(chance, decided, int(entrants.sum()), np.where(has_short, left_out, chance))


def _without_each_run(short: Floats, long: Floats, beaten: Ints, rivals: int, k: int, ties_count: bool) -> Floats:
    """The other entrants' chances added up, when each run in turn is neither entrant nor rival."""
    enters = ~np.isnan(long)
    # An entrant that beat the absent run has one fewer beaten rival to draw from.
    as_before = all_drawn_from(np.minimum(beaten, rivals - 1), rivals - 1, k)
    change = all_drawn_from(beaten - 1, rivals - 1, k) - as_before
    order = np.argsort(long[enters])
    from_here_up = np.append(np.cumsum(change[order][::-1])[::-1], 0)
    total: Floats = from_here_up[np.searchsorted(long[enters][order], short, "left" if ties_count else "right")]
    total[enters] -= as_before + change * (ties_count | (short < long)[enters])
    return total + float(as_before.sum())
