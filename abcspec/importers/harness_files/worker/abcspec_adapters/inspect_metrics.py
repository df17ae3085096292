"""What an Inspect score is worth: the task's reducer and metric, applied to one sample."""

from __future__ import annotations

import fnmatch
import inspect
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .installed import interface_of
from .trials import number

with interface_of("inspect-ai", "0.3.298"):
    from inspect_ai._eval.task.results import is_metric_deprecated, metrics_unique_key
    from inspect_ai._util.registry import registry_unqualified_name
    from inspect_ai.scorer import SampleScore, mean_score, value_to_float
    from inspect_ai.scorer._metric import metric_scores
    from inspect_ai.scorer._reducer import reducer_log_name
    from inspect_ai.scorer._scorer import scorer_metrics

_AVERAGES = ("accuracy", "mean")
_to_float = value_to_float()


class Unscored(Exception):
    def __init__(self) -> None:
        super().__init__("the scorer gave no score, so Inspect would leave the sample out of its metrics")


class Metric(NamedTuple):
    name: str
    """As in the logs."""
    function: Any
    is_average: bool
    """It is Inspect's `accuracy` or `mean`, perhaps wrapped. What any other says of one sample has to be tried."""
    is_reduced: bool
    takes_whole: bool
    """It is given the whole value, and not one key's."""
    takes_bare_scores: bool


class Worth:
    """Of one scorer's values, or of one key of them."""

    def __init__(self, task: Any, scorer: Any, name: str, key: str) -> None:
        self._key, self._epochs = key, task.epochs or 1
        headline = getattr(task, "headline_metric", None)
        if headline and (headline.scorer not in (None, name) or headline.score not in (None, key or name)):
            headline = None
        reducers = [mean_score()] if task.epochs_reducer is None else task.epochs_reducer
        chosen = [r for r in reducers if headline and reducer_log_name(r) == headline.reducer]
        self._reducer = next(iter(chosen or reducers), None)
        self.metrics = sorted(_metrics(scorer, key), key=lambda m: not headline or m.name != headline.metric)
        """The one that Inspect shows first comes first."""

    def of(self, scored: Sequence[tuple[Any, Any]], name: str = "") -> float:
        """Of (sample, score) pairs, by the metric of that name, or else by the first that is an average."""
        metric = next((m for m in self.metrics if (m.name == name if name else m.is_average)), None)
        if metric is None:
            ((_, score),) = scored
            return self._without_a_metric(score)
        given = [self._given_to(metric, sample, score) for sample, score in scored]
        value = metric.function([entry.score for entry in given] if metric.takes_bare_scores else given)
        if isinstance(value, (Mapping, list, tuple)):  # Inspect shows the first.
            value = next(iter(value.values() if isinstance(value, Mapping) else value), None)
        return number(float(_present(value)))

    def _without_a_metric(self, score: Any) -> float:
        own, reduced = self._part(score), self._part(self._reduced(score))
        value = own if isinstance(reduced, list) else reduced
        return number(_to_float(value) if isinstance(value, str) else value)

    def _given_to(self, metric: Metric, sample: Any, score: Any) -> Any:
        score = self._reduced(score) if metric.is_reduced else score
        _present(score.value)
        if not metric.takes_whole:
            score = score.model_copy(update={"value": self._part(score)})
        return SampleScore(score=score, sample_id=sample.id, sample_metadata=sample.metadata or {})

    def _reduced(self, score: Any) -> Any:
        """As if each epoch had the same reply. Inspect reduces a single epoch too."""
        _present(score)
        return self._reducer([score] * self._epochs) if self._reducer else score

    def _part(self, score: Any) -> Any:
        value = _present(score).value
        return _present(value.get(self._key) if self._key and isinstance(value, dict) else value)


def _present(value: Any) -> Any:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        raise Unscored
    return value


def _metrics(scorer: Any, key: str) -> Iterator[Metric]:
    """A task's own metrics have replaced its scorers' by now."""
    declared, names = scorer_metrics(scorer), list[str]()
    for entry in declared if isinstance(declared, list) else [declared]:
        if isinstance(entry, dict):
            found = [m for pattern, own in entry.items() if key and fnmatch.fnmatchcase(key, pattern) for m in own]
        else:
            found = [entry] if _key_of(_ungrouped(entry)) == key else []
        for metric in found:
            names.append(metrics_unique_key(registry_unqualified_name(metric), names))
            function = _ungrouped(metric)
            inner = _ungrouped(_settings(function)["agg"]) if own_kind(function) == "aggregate" else function
            yield Metric(
                names[-1],
                function,
                is_average=own_kind(inner) in _AVERAGES,
                is_reduced=metric_scores(metric) != "unreduced",
                takes_whole=not isinstance(entry, dict),
                takes_bare_scores=is_metric_deprecated(metric),
            )


def own_kind(part: Any, package: str = "scorer") -> str | None:
    """Which of Inspect's own metrics or solvers it is. One that a user's function returns is registered as theirs."""
    is_own = getattr(part, "__module__", "").startswith(f"inspect_ai.{package}.")
    return getattr(part, "__qualname__", "").partition(".")[0] if is_own else None


def _settings(metric: Any) -> Mapping[str, Any]:
    """Inspect's registry keeps only the name of an argument that is a function."""
    return inspect.getclosurevars(metric).nonlocals


def _ungrouped(metric: Any) -> Any:
    """One sample is a group of its own."""
    return _ungrouped(_settings(metric)["metric"]) if own_kind(metric) == "grouped" else metric


def _key_of(metric: Any) -> str:
    return _settings(metric)["key"] if own_kind(metric) == "aggregate" else ""
