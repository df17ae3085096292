"""The report of `abcspec scaling`: each system's Elo against its budget, and the verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from abcspec._util.errors import InputError
from abcspec._util.phrases import count, series
from abcspec.runs.model import Results
from abcspec.stats import elo
from abcspec.stats.arrays import Curves, Floats
from abcspec.stats.checkpoints import best_so_far, doubling_pairs, doublings, first_covering, reaches
from abcspec.stats.doubling import Doubling, doubling
from abcspec.stats.intervals import Estimate
from abcspec.stats.splits import Split, splits

FIRST_ELO = 1000
_MOST_PLAYERS = 2000


@dataclass
class SystemScaling:
    """The lists go by checkpoint, and stop at the last one that a run of this system reached."""

    system: str
    tasks: int
    runs: int
    checkpoints: list[float]
    present: list[int]
    """Runs that had not been cut short, or run out of budget."""
    started: list[int]
    elo: list[Estimate]
    self_elo: list[Estimate]
    slope: Estimate
    doubling: Doubling
    splits: list[Split]


@dataclass
class ScalingReport:
    systems: list[SystemScaling]
    unit: str | None
    notes: list[str]


def amount(budget: float, unit: str | None = None) -> str:
    number = f"{budget:,.0f}" if 1e4 <= budget < 1e15 else f"{budget:,.5g}"
    if unit and budget == 1:
        unit = "try" if unit == "tries" else unit.removesuffix("s") if len(unit) > 3 else unit
    return f"{number} {unit}" if unit else number


def scaling_report(results: Results, checkpoints: Sequence[float] = (), unit: str | None = None) -> ScalingReport:
    """With no `checkpoints`, doublings are chosen. `results` must have been read with `need_budget`."""
    if unit and results.unit not in (None, unit):
        raise InputError(f"--unit says {unit}, but the log's budgets are in {results.unit}")
    unit = unit or results.unit
    if not len(results.submissions.run):
        raise InputError("; ".join(["no run has a score", *results.notes]))
    points = np.unique(checkpoints).astype(float) if len(checkpoints) else _default_checkpoints(results)
    if (players := len(points) * len(results.systems)) > _MOST_PLAYERS:
        raise InputError(
            f"systems times checkpoints come to {players:,}; at most {_MOST_PLAYERS:,} can be rated at once"
        )
    run, budget, _ = results.submissions
    curves = Curves(best_so_far(run, budget, results.merits(), results.end, points), results.system, results.task)
    _check_playable(results, curves, points, unit)

    ratings = elo.rate(curves, len(results.systems))
    joint = [estimate.plus(FIRST_ELO) for estimate in ratings.estimates()]
    systems = []
    for number, name in enumerate(results.systems):
        own = curves.only(curves.system == number)
        own = own._replace(system=np.zeros_like(own.system))
        alone = ratings if len(results.systems) == 1 else elo.rate(own)
        present = (~np.isnan(own.values)).sum(axis=0)
        reached = int((present > 0).sum())
        systems.append(
            SystemScaling(
                system=name,
                tasks=own.tasks,
                runs=len(own.task),
                checkpoints=points[:reached].tolist(),
                present=present[:reached].tolist(),
                started=np.isfinite(own.values).sum(axis=0)[:reached].tolist(),
                elo=joint[number * len(points) :][:reached],
                self_elo=alone.estimates()[:reached],
                slope=alone.slope(points),
                doubling=doubling(own, points),
                splits=splits(own, points[:reached]),
            )
        )
    return ScalingReport(systems, unit, [*results.notes, *_budget_notes(results, points, unit), *_game_notes(systems)])


def _default_checkpoints(results: Results) -> Floats:
    run, budget, _ = results.submissions
    if not results.limit and budget.min() == budget.max():
        raise InputError(
            f"every score is at budget {amount(budget[0])}, so there is no curve; give a row for each submission, "
            "or name --checkpoints if the runs went on without improving"
        )
    first = np.full(len(results.task), np.inf)
    np.minimum.at(first, run, budget)
    # Until half of a system's runs have a score, most of its games are ties.
    starts = [first[np.isfinite(first) & (results.system == system)] for system in range(len(results.systems))]
    start = min(float(np.sort(own)[(len(own) - 1) // 2]) for own in starts if len(own))
    points = doublings(budget, start, results.limit)
    reached = points[reaches(results.end.max(), points)]
    return reached if len(reached) > 1 else points


def _check_playable(results: Results, curves: Curves, points: Floats, unit: str | None) -> None:
    if len(results.task) == 1:
        raise InputError("there is a single run, and a run never plays itself; a verdict needs five or more")
    if np.bincount(results.task).max() == 1:
        raise InputError("each task has a single run, and a run never plays itself; repeat them, five times or more")
    if not np.isfinite(curves.values).any():
        first = amount(results.submissions.budget.min(), unit)
        span = f"{amount(points[0])} to {amount(points[-1], unit)}"
        raise InputError(
            f"no run has a score at the checkpoints ({span}), or all had ended; the first score is at {first}"
        )


def _budget_notes(results: Results, points: Floats, unit: str | None) -> Iterator[str]:
    run, budget, _ = results.submissions
    if late := int((first_covering(points, budget) == len(points)).sum()):
        yield f"not used: {count(late, 'score')} after the last checkpoint, {amount(points[-1], unit)}"
    if not doubling_pairs(points):
        yield "no checkpoint is twice another, and the verdict rests on such pairs"
    early = ~reaches(results.end, points[-1])
    for number, name in enumerate(results.systems):
        own = results.system == number
        for how, runs in (("cut short", results.cut_short), ("out of budget", ~results.cut_short)):
            if len(ends := results.end[own & early & runs]):
                low, high = ends.min(), ends.max()
                when = f"at {amount(low, unit)}" if low == high else f"between {amount(low)} and {amount(high, unit)}"
                share = f"{len(ends):,} of {count(int(own.sum()), 'run')}"
                yield f"{name}: {share} {how} {when}, and left out from there on"
        spent = budget[own[run]]
        last = spent.max(initial=0)
        idle = points[1:][reaches(points[:-1], last)]
        if len(idle) and np.isinf(results.end[own]).any():
            yield (
                f"{name}: no score after {amount(last, unit)}, so its best are carried forward to "
                f"{amount(idle[-1])}; if its runs stopped there, say so in a `cut_short` column"
            )
        seen = np.unique(first_covering(points, spent))
        if len(gaps := seen[:-1][np.diff(seen) > 1]):
            yield (
                f"{name}: no run has a new score from {amount(points[gaps[0]])} to "
                f"{amount(points[gaps[0] + 1], unit)}; if scores were only taken now and then, D is too low"
            )


def _game_notes(systems: list[SystemScaling]) -> Iterator[str]:
    first = systems[0].system
    if len(systems) > 1 and (apart := [s.system for s in systems[1:] if not any(e.known for e in s.elo)]):
        yield (
            f"no chain of games on shared tasks connects {series(apart)} to {first}, so they have no common scale "
            "and no joint Elo; self-Elo and the verdicts stand"
        )
    for s in systems:
        if s.runs == s.tasks:
            yield f"{s.system}: a single run{' per task' * (s.tasks > 1)} cannot play itself, so it has no self-Elo"
        if 0 < s.doubling.tasks < s.tasks:
            yield f"{s.system}: D leaves out {count(s.tasks - s.doubling.tasks, 'task')} with under three runs"
        if s.doubling.weak:
            yield f"{s.system}: weak evidence; repeated sampling often strays this far from 1/2 in so few runs"
        waiting = [at for at, (began, of) in enumerate(zip(s.started, s.present, strict=True)) if began < of]
        if waiting and s.doubling.chance.known:
            at = waiting[0]
            yield (
                f"{s.system}: only {s.started[at]:,} of {count(s.present[at], 'run')} had a score at "
                f"{amount(s.checkpoints[at])}; runs without one tie, which pulls D towards 1/2"
            )
    sides = {side for s in systems for side in (s.doubling.verdict, *(gone.side for gone in s.doubling.departures))}
    if "below" in sides:
        yield "runs of unequal skill, such as different people's, fall below the line even if each only samples"
    if "above" in sides:
        yield "choosing runs by their final score, such as the top 50, bends a curve upward; use every run"
