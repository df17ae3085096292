"""The report of `abcspec stats`: each system's scores, and how the systems compare."""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from abcspec._util.errors import InputError
from abcspec._util.phrases import count, name_tasks, series
from abcspec.runs.model import Results
from abcspec.runs.trivial import Trivial
from abcspec.stats import draws, means
from abcspec.stats.arrays import Flags, Floats
from abcspec.stats.intervals import Estimate

# Every pair is compared.
_MOST_SYSTEMS = 500


@dataclass
class SystemScores:
    system: str
    tally: means.TaskCounts
    mean: Estimate
    standard_error: float
    pass_at_k: dict[int, float]
    pass_hat_k: dict[int, float]
    rank: int = 0

    @property
    def tasks(self) -> int:
        return len(self.tally.task)

    @property
    def runs(self) -> int:
        return int(self.tally.runs.sum())


class Comparison(NamedTuple):
    """The better-ranked system's mean minus the other's, on the tasks that they share."""

    first: str
    second: str
    tasks: int
    difference: Estimate
    p: float
    p_holm: float


class Standings(NamedTuple):
    systems: list[SystemScores]
    """In the order of the files."""
    comparisons: list[Comparison]

    def ranked(self) -> list[SystemScores]:
        return sorted(self.systems, key=lambda scores: scores.rank)


@dataclass
class ScoresReport:
    standings: Standings
    tasks: int
    lower_is_better: bool
    notes: list[str]
    trivial: Trivial | None = None
    without_trivial: Standings | None = None
    """A system with no other tasks is not in it."""

    @property
    def ranking_changes(self) -> bool:
        """Whether any two systems stand in another order, or tie in only one of the rankings."""
        before = {scores.system: scores.rank for scores in self.standings.systems}
        after = self.without_trivial.systems if self.without_trivial else []
        return any(
            np.sign(a.rank - b.rank) != np.sign(before[a.system] - before[b.system]) for a, b in combinations(after, 2)
        )


def scores_report(results: Results, pass_at: float | None = None, trivial: Trivial | None = None) -> ScoresReport:
    if len(results.systems) > _MOST_SYSTEMS:
        raise InputError(f"there are {len(results.systems):,} systems; at most {_MOST_SYSTEMS} can be compared at once")
    notes = list(results.notes)
    lower = _direction(results)
    score, scored = _run_scores(results, lower, notes)
    shares = bool(score.min() >= 0 and score.max() <= 1)
    if pass_at is None and shares and not lower:
        pass_at = 1.0
        if ((score > 0) & (score < 1)).any():
            notes.append("some scores lie between 0 and 1; only 1 is a pass, unless --pass-at sets another mark")
    elif pass_at is None:
        notes.append("pass@k needs a pass mark for these scores; give one with --pass-at")
    passed = scored & (False if pass_at is None else score <= pass_at if lower else score >= pass_at)

    order = np.argsort(results.system, kind="stable")
    groups = np.split(order, np.cumsum(np.bincount(results.system))[:-1])
    tallies = {
        name: means.tally(results.task[own], score[own], passed[own], results.weight[own])
        for name, own in zip(results.systems, groups, strict=True)
    }
    report = ScoresReport(_standings(tallies, shares, pass_at is not None, lower), len(results.tasks), lower, notes)
    notes += _design_notes(report)
    if trivial is not None:
        dropped = set(trivial.tasks)
        kept = np.array([task not in dropped for task in results.tasks])
        rest = {name: tally.only(kept[tally.task]) for name, tally in tallies.items() if kept[tally.task].any()}
        report.trivial, report.without_trivial = trivial, _standings(rest, shares, pass_at is not None, lower)
        notes += trivial.notes
        if gone := [name for name in tallies if name not in rest]:
            notes.append(f"a trivial agent passes every task of {series(gone)}, so no score is left without them")
    return report


def coverage(scores: SystemScores, points: int = 40) -> dict[int, Estimate]:
    """pass@k with intervals, at values of k that are even on a log scale."""
    if not scores.pass_at_k:
        return {}
    runs, passes = scores.tally.runs, scores.tally.passes
    ks = sorted({round(k) for k in np.geomspace(1, runs.min(), points).tolist()})
    return {k: means.mean_share(draws.pass_at_k(runs, passes, k)) for k in ks}


def _direction(results: Results) -> bool:
    lower = [task for task, flag in zip(results.tasks, results.lower_is_better, strict=True) if flag]
    if 0 < len(lower) < len(results.tasks):
        raise InputError(f"lower is better on {name_tasks(lower)} but not on the rest, so their mean says nothing")
    return bool(lower)


def _run_scores(results: Results, lower: bool, notes: list[str]) -> tuple[Floats, Flags]:
    """Each run's best score, and whether it has one of its own."""
    merits = results.merits()
    if not len(merits):
        raise InputError("no run has a score")
    best = np.full(len(results.task), -np.inf)
    np.maximum.at(best, results.submissions.run, merits)
    scored, sign = np.isfinite(best), -1 if lower else 1
    if len(merits) > scored.sum():
        notes.append("runs have several scores, and each counts with its best")
    if not scored.all():
        best[~scored] = worst = min(0.0, merits.min())
        notes.append(
            f"{count(int((~scored).sum()), 'run')} with no score, counted as failing with {sign * worst + 0:g}"
        )
    if cut := int(results.cut_short.sum()):
        notes.append(f"{count(cut, 'run')} cut short, counted with the best score until then")
    return sign * best + 0.0, scored


def _standings(tallies: dict[str, means.TaskCounts], shares: bool, has_mark: bool, lower: bool) -> Standings:
    systems = []
    for name, tally in tallies.items():
        ks = draws.usual_ks(int(tally.runs.min())) if has_mark else []
        any_passes, all_pass = (
            {k: float(chance(tally.runs, tally.passes, k).mean()) for k in ks}
            for chance in (draws.pass_at_k, draws.pass_hat_k)
        )
        mean = means.mean_score(tally, shares)
        systems.append(SystemScores(name, tally, mean, means.mean_error(tally), any_passes, all_pass))
    values = [scores.mean.value for scores in systems]
    for scores, own in zip(systems, values, strict=True):
        ahead = (other for other in values if (other < own if lower else other > own))
        scores.rank = 1 + sum(not math.isclose(other, own, rel_tol=1e-12) for other in ahead)

    pairs = list(combinations(sorted(systems, key=lambda scores: scores.rank), 2))
    gaps = [means.difference(first.tally, second.tally) for first, second in pairs]
    adjusted = means.holm([gap.p for gap in gaps])
    comparisons = [
        Comparison(a.system, b.system, *gap, p) for (a, b), gap, p in zip(pairs, gaps, adjusted, strict=True)
    ]
    return Standings(systems, comparisons)


def _design_notes(report: ScoresReport) -> list[str]:
    systems, notes = report.standings.systems, []
    if single := [s.system for s in systems if s.runs == 1]:
        notes.append(f"{series(single)}: a single run gives no interval")
    if narrow := [s.system for s in systems if s.tasks == 1 < s.runs]:
        notes.append(f"{series(narrow)}: with one task the interval is over runs, and says nothing of other tasks")
    if partial := [f"{s.system} has {s.tasks:,}" for s in systems if s.tasks < report.tasks]:
        notes.append(
            f"of {count(report.tasks, 'task')}, {series(partial)}: trust the paired differences over the ranks"
        )
    if apart := [f"{c.first} with {c.second}" for c in report.standings.comparisons if not c.tasks]:
        notes.append(f"with no task in common, there is no comparing {series(apart)}")
    if uneven := [s.system for s in systems if s.tally.runs.min() < s.tally.runs.max()]:
        notes.append(
            f"{series(uneven)}: tasks differ in their number of runs; each weighs the same, and the fewest cap k"
        )
    return notes
