"""Means and their differences. Runs of one task are alike, so the task is the unit of evidence."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtr

from abcspec.stats.arrays import Flags, Floats, Ints, ratio, sums
from abcspec.stats.intervals import ALPHA, ROUNDING, Estimate, t_interval


class TaskCounts(NamedTuple):
    """One system's results, with one entry per task."""

    task: Ints
    runs: Ints
    passes: Ints
    mean: Floats
    variance: Floats
    """Among the task's runs; NaN with a single run."""

    def only(self, tasks: Flags | Ints) -> Self:
        return type(self)(
            self.task[tasks], self.runs[tasks], self.passes[tasks], self.mean[tasks], self.variance[tasks]
        )


class Difference(NamedTuple):
    tasks: int
    estimate: Estimate
    p: float


def tally(task: Ints, score: Floats, passed: Flags, weight: Floats) -> TaskCounts:
    """Each entry stands for `weight` runs with that score."""
    tasks, group = np.unique(task, return_inverse=True)
    runs = sums(group, weight)
    mean = sums(group, weight * score) / runs
    variance = ratio(sums(group, weight * (score - mean[group]) ** 2), runs - 1)
    return TaskCounts(tasks, runs.astype(np.int64), sums(group, weight * passed).astype(np.int64), mean, variance)


def standard_error(values: Floats) -> float:
    return float(values.std(ddof=1)) / math.sqrt(len(values)) if len(values) > 1 else math.nan


def mean_error(results: TaskCounts) -> float:
    """By task; with one task, by run."""
    if len(results.task) == 1:
        return math.sqrt(results.variance[0] / results.runs[0])
    return standard_error(results.mean)


def mean_score(results: TaskCounts, shares: bool) -> Estimate:
    """`shares` says that scores lie in 0 to 1."""
    units = int(results.runs[0]) if len(results.task) == 1 else len(results.task)
    return _mean(float(results.mean.mean()), mean_error(results), units, shares)


def mean_share(by_task: Floats) -> Estimate:
    return _mean(float(by_task.mean()), standard_error(by_task), len(by_task), shares=True)


def _mean(value: float, error: float, units: int, shares: bool) -> Estimate:
    estimate = t_interval(value, error, units - 1)
    if shares and units > 1 and value in (0, 1):
        # Failing all ten tasks does not prove a rate of 0, so the exact binomial bound stands in.
        bound = (ALPHA / 2) ** (1 / units)
        return Estimate(value, 0.0, 1 - bound) if value == 0 else Estimate(value, bound, 1.0)
    return estimate.as_share() if shares else estimate


def difference(first: TaskCounts, second: TaskCounts) -> Difference:
    """A paired t-test on the tasks in common; with only one, Welch's test on its runs."""
    _, mine, theirs = np.intersect1d(first.task, second.task, assume_unique=True, return_indices=True)
    first, second = first.only(mine), second.only(theirs)
    gaps = first.mean - second.mean
    if not len(gaps):
        return Difference(0, Estimate(), math.nan)
    gap = float(gaps.mean())
    error = standard_error(gaps) if len(gaps) > 1 else math.hypot(mean_error(first), mean_error(second))
    if math.isnan(error):
        return Difference(1, Estimate(gap), math.nan)
    if error <= ROUNDING * abs(gap):
        # With no spread, t would claim certainty. Count instead the arrangements that are as one-sided.
        mixes = math.comb(int(first.runs[0] + second.runs[0]), int(first.runs[0]))
        return Difference(len(gaps), Estimate(gap), 2 / (2 ** len(gaps) if len(gaps) > 1 else mixes) if gap else 1.0)
    freedom = len(gaps) - 1 or 1 / sum((mean_error(t) / error) ** 4 / int(t.runs[0] - 1) for t in (first, second))
    return Difference(len(gaps), t_interval(gap, error, freedom), 2 * float(stdtr(freedom, -abs(gap) / error)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false difference among them stays at the stated level."""
    p = np.array(p_values)
    order = np.argsort(p)[: np.isfinite(p).sum()]
    p[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return list(map(float, p))
