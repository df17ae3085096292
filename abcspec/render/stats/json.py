"""Scores as JSON."""

from typing import Any

from abcspec.render.numbers import interval_json, number_json
from abcspec.runs.scores import Comparison, ScoresReport, Standings, SystemScores


def stats_json(report: ScoresReport) -> dict[str, Any]:
    document = _standings(report.standings)
    if report.trivial and report.without_trivial:
        document["without_trivial"] = {
            "removed": report.trivial.tasks,
            "probes": [probe._asdict() for probe in report.trivial.probes],
            "ranking_changes": report.ranking_changes,
            **_standings(report.without_trivial),
        }
    return document | {"notes": report.notes}


def _standings(standings: Standings) -> dict[str, Any]:
    return {
        "systems": [_system(scores) for scores in standings.systems],
        "comparisons": [_comparison(comparison) for comparison in standings.comparisons],
    }


def _system(scores: SystemScores) -> dict[str, Any]:
    return {
        "system": scores.system,
        "rank": scores.rank,
        "tasks": scores.tasks,
        "runs": scores.runs,
        "mean": number_json(scores.mean.value),
        "interval": interval_json(scores.mean),
        "standard_error": number_json(scores.standard_error),
        "pass_at_k": {str(k): number_json(value) for k, value in scores.pass_at_k.items()},
        "pass_hat_k": {str(k): number_json(value) for k, value in scores.pass_hat_k.items()},
    }


def _comparison(comparison: Comparison) -> dict[str, Any]:
    return {
        "systems": [comparison.first, comparison.second],
        "tasks": comparison.tasks,
        "difference": number_json(comparison.difference.value),
        "interval": interval_json(comparison.difference),
        "p": number_json(comparison.p),
        "p_holm": number_json(comparison.p_holm),
    }
