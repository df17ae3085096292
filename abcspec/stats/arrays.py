"""The kinds of array that the statistics take."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


class Curves(NamedTuple):
    """One row per run, in order of task."""

    values: Floats
    """By checkpoint, higher being better: minus infinity before the first score, and NaN after the run's end."""
    system: Ints
    task: Ints
    """Numbered from 0, with no gaps."""

    @property
    def tasks(self) -> int:
        return int(self.task[-1]) + 1 if len(self.task) else 0

    def only(self, runs: Flags | Ints) -> Self:
        return type(self)(self.values[runs], self.system[runs], renumbered(self.task[runs]))


def renumbered(codes: Ints) -> Ints:
    return np.unique(codes, return_inverse=True)[1]


def sums(groups: Ints, weights: Floats | Flags, size: int = 0) -> Floats:
    return np.bincount(groups, weights, size).astype(np.float64, copy=False)


def ratio(top: Floats, bottom: Floats | Ints) -> Floats:
    """NaN where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.nan)


def mean_of_known(values: Floats, axis: int = -1) -> Floats:
    """`nanmean`, without its warning where nothing is known."""
    return ratio(np.where(np.isnan(values), 0, values).sum(axis), np.isfinite(values).sum(axis))
