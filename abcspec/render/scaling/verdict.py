"""The verdict on one system, as one plain sentence."""

import numpy as np

from abcspec._util.phrases import count
from abcspec.render.numbers import number
from abcspec.runs.scaling import SystemScaling, amount
from abcspec.stats.checkpoints import doubling_pairs
from abcspec.stats.doubling import FEWEST_RUNS
from abcspec.stats.intervals import ROUNDING

_CLAIMS = {
    "above": "gains more from a longer run than from more runs",
    "below": "would do better split into independent runs",
    "matches": "gains as much from a longer run as from more runs",
    "inconclusive": "cannot be told from repeated sampling with these runs",
}


def verdict_sentence(system: SystemScaling, unit: str | None) -> str:
    doubling, name = system.doubling, system.system
    if (runs := doubling.runs or system.runs) < FEWEST_RUNS:
        return f"{name} gets no verdict: that needs {FEWEST_RUNS} runs, and it has {count(runs, 'run')}."
    if not doubling_pairs(np.array(system.checkpoints)):
        return f"{name} gets no verdict: that needs its runs at a checkpoint and at twice that checkpoint."
    if not doubling.steps:
        return f"{name} gets no verdict: that needs three runs of one task, seen at a budget and at twice that budget."
    if doubling.decided < ROUNDING:
        return f"{name} gets no verdict: its runs all tie, at every doubling."

    value, low, high = (f"{number(100 * part, 1)}%" for part in doubling.chance)
    spread = f" ({low} to {high})" if doubling.chance.bounded else ""
    evidence = f"one run beats the better of two half as long {value} of the time{spread}"
    stretches = [
        f"is {gone.side} the line from {amount(gone.start)} to {amount(gone.stop, unit)}"
        for gone in doubling.departures
        # Neither a stretch that is the whole curve nor one that is the plateau adds anything.
        if (gone.side, gone.start, gone.stop) != (doubling.verdict, doubling.steps[0].budget, system.checkpoints[-1])
        and (gone.side, gone.start) != ("below", doubling.plateau)
    ]
    if doubling.plateau is not None:
        stretches.append(f"levels off after {amount(doubling.plateau, unit)}")
    overall = " overall" if any(gone.side != doubling.verdict for gone in doubling.departures) else ""
    shape = f"; it {' and '.join(stretches)}" if stretches else ""
    return f"{name}{overall} {_CLAIMS[doubling.verdict]}: {evidence}{shape}."
