"""Scores for the terminal."""

import math
from collections.abc import Iterator
from itertools import pairwise

from abcspec._util.phrases import count, name_tasks
from abcspec.render.numbers import UNKNOWN, decimals_for, interval, number, with_interval
from abcspec.render.results_text import notes_text, table
from abcspec.render.terminal import bold, wrapped
from abcspec.runs.scores import ScoresReport, Standings
from abcspec.stats.intervals import ALPHA

_MOST_PAIRS = 10
# With more values of k than fit a line, these are left to the JSON.
_MINOR_KS = (3, 4, 6, 7, 8, 9)


def stats_text(report: ScoresReport) -> Iterator[str]:
    standings = report.standings
    decimals = decimals_for(scores.mean.value for scores in standings.systems)
    yield bold("Mean score" + ", lower being better" * report.lower_is_better)
    yield from table(
        ["system", "rank", "tasks", "runs", "mean", "95% interval"],
        (
            [
                s.system,
                str(s.rank),
                f"{s.tasks:,}",
                f"{s.runs:,}",
                number(s.mean.value, decimals),
                interval(s.mean, decimals),
            ]
            for s in standings.ranked()
        ),
    )
    yield from _passes(standings, "")
    yield from _comparisons(standings, decimals, "")
    yield from _without_trivial(report, decimals)
    if report.notes:
        yield ""
        yield from notes_text(report.notes)


def _passes(standings: Standings, suffix: str) -> Iterator[str]:
    ks = sorted({k for scores in standings.systems for k in scores.pass_at_k})
    if len(ks) > 10:
        ks = [k for k in ks if k not in _MINOR_KS]
    if not ks or (ks == [1] and all(math.isclose(s.pass_at_k[1], s.mean.value) for s in standings.systems)):
        return
    for title, rows in (
        ("pass@k: at least one of k runs passes", [(s.system, s.pass_at_k) for s in standings.ranked()]),
        ("pass^k: all of k runs pass", [(s.system, s.pass_hat_k) for s in standings.ranked()]),
    ):
        yield ""
        yield bold(title + suffix)
        cells = ([name, *(number(chances.get(k, math.nan)) for k in ks)] for name, chances in rows)
        yield from table(["system", *(f"k={k:,}" for k in ks)], cells)


def _comparisons(standings: Standings, decimals: int, suffix: str) -> Iterator[str]:
    shown, title = standings.comparisons, "Paired differences" + suffix
    if len(shown) > _MOST_PAIRS:
        neighbours = set(pairwise(scores.system for scores in standings.ranked()))
        title += f", between neighbours in rank (the JSON has all {len(shown):,})"
        shown = [pair for pair in shown if (pair.first, pair.second) in neighbours]
    if shown:
        yield ""
        yield bold(title)
        yield from table(
            ["system", "minus", "tasks", "difference", "95% interval", "p (Holm)", "significant"],
            (
                [
                    *(c.first, c.second, f"{c.tasks:,}"),
                    *(number(c.difference.value, decimals), interval(c.difference, decimals)),
                    "<0.001" if c.p_holm < 0.001 else number(c.p_holm),
                    UNKNOWN if math.isnan(c.p_holm) else "yes" if c.p_holm < ALPHA else "no",
                ]
                for c in shown
            ),
            left=2,
        )


def _without_trivial(report: ScoresReport, decimals: int) -> Iterator[str]:
    trivial, after = report.trivial, report.without_trivial
    if trivial is None or after is None:
        return
    yield ""
    yield bold(f"A trivial agent passes {len(trivial.tasks):,} of {count(report.tasks, 'task')}")
    yield from table(
        ["probe", "passes", "probed on"],
        ([p.probe, f"{p.passed:,}" if p.probed else UNKNOWN, f"{p.probed:,}"] for p in trivial.probes),
    )
    if not trivial.tasks or not after.systems:
        return
    yield from wrapped(name_tasks(trivial.tasks, 8), "  ")
    yield ""
    yield bold("Mean score, with and without those tasks")
    rest = {scores.system: scores for scores in after.systems}
    rows = []
    for before in report.standings.ranked():
        row = [before.system, with_interval(before.mean, decimals), UNKNOWN, UNKNOWN, UNKNOWN]
        if now := rest.get(before.system):
            rank = str(now.rank) if now.rank == before.rank else f"{before.rank} -> {now.rank}"
            row[2:] = with_interval(now.mean, decimals), number(now.mean.value - before.mean.value, decimals), rank
        rows.append(row)
    yield from table(["system", "with", "without", "change", "rank"], rows)
    if len(after.systems) > 1:
        yield "  The ranking changes." if report.ranking_changes else "  The ranking stays the same."
    yield from _passes(after, ", without those tasks")
    yield from _comparisons(after, decimals, ", without those tasks")
