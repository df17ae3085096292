"""When one constant passes too many tasks, and how sure a share is."""

import math

_FEWEST_TASKS = 3
_LARGEST_SHARE = 0.05
_SIGNIFICANCE = 0.01
_Z_95 = 1.959964


def beats_chance(passed: int, tasks: int, chance: float | None = None, constants_tried: int = 1) -> bool:
    """`chance` is the share that a random option passes, where choices are declared."""
    if passed < _FEWEST_TASKS or passed <= _LARGEST_SHARE * tasks:
        return False
    return chance is None or binomial_tail(passed, tasks, chance) * constants_tried < _SIGNIFICANCE


def binomial_tail(successes: int, trials: int, chance: float) -> float:
    """The probability of at least that many successes."""
    if not 0 < chance < 1:
        return float(chance >= 1 or successes <= 0)

    def log_probability(k: int) -> float:
        ways = math.lgamma(trials + 1) - math.lgamma(k + 1) - math.lgamma(trials - k + 1)
        return ways + k * math.log(chance) + (trials - k) * math.log1p(-chance)

    return min(1.0, sum(math.exp(log_probability(k)) for k in range(successes, trials + 1)))


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """A 95% interval for a share."""
    share, spread = successes / trials, _Z_95**2 / trials
    centre = (share + spread / 2) / (1 + spread)
    half = _Z_95 * math.sqrt(share * (1 - share) / trials + spread / (4 * trials)) / (1 + spread)
    return max(0.0, centre - half), min(1.0, centre + half)
