"""A trial's runs as JSON."""

from collections.abc import Sequence
from typing import Any

from abcspec.render.trial.text import trial_notes
from abcspec.trials.engine import RunOutcome
from abcspec.trials.plan import TrialPlan


def trial_json(plan: TrialPlan, outcomes: Sequence[RunOutcome]) -> dict[str, Any]:
    runs = [
        {
            **key._asdict(),
            "submissions": len(history.scores),
            "best": history.best,
            "spent": history.spent,
            "seconds": history.seconds,
            "reason": history.end and history.end["reason"],
            "cut_short": not history.is_finished,
            "isolated": history.start["isolated"],
            "folder": str(folder),
        }
        for key, history, folder in outcomes
    ]
    notes = list(trial_notes(plan, outcomes))
    return {"log": str(plan.log), "unit": plan.budget.unit, "limit": plan.budget.limit, "runs": runs, "notes": notes}
