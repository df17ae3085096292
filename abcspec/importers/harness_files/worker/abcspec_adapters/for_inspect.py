"""An Inspect task as records, graders and sandboxes."""

from __future__ import annotations

import functools
import math
import os
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple

from .fence import FENCE, MODEL, NETWORK, NotProbed, ignoring_errors
from .inspect_replay import InspectReplay, built_in, input_text
from .installed import UnfitHarness
from .templates_in_code import template_of
from .trials import PLAIN, USUAL_TEMPLATES, WRONG, Record, ScorerTrial, few, plain, right_answer, spread

# After `inspect_replay`, which says why if Inspect cannot be imported.
# isort: split
from inspect_ai._util.registry import registry_params

from .inspect_fence import READS_SANDBOX, RUNS_IN_SANDBOX

_SANDBOX_FILES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml", "Dockerfile")
_TYPE_WANTING = {MODEL: "llm_judge", NETWORK: "llm_judge", RUNS_IN_SANDBOX: "unit_test", READS_SANDBOX: "state_match"}
_ANY_TARGET = {"match", "includes", "pattern", "answer", "exact", "f1", "math"}
_NO_REPLY = {"perplexity", "target_perplexity", "precomputed_scores"}
_MARKED = "ANSWER: {answer}"

_LOSES_ITS_VALUES = (
    "Its values differ for a right and a wrong answer, but Inspect's reducer and metric give both the same number. "
    "The default reducer, `mean`, converts each value before a metric's own `to_float` sees it."
)

REPLAY = InspectReplay(os.environ["ABCSPEC_HARNESS"])
_HAS_LETTERS = "choice" in map(built_in, REPLAY.scorers.values())


class _Tried(NamedTuple):
    metric: str
    trial: ScorerTrial


def _split(given: str) -> tuple[str, str]:
    """`scorer` or `scorer/key`, and the metric that may follow a colon. A name or a key may hold colons too."""
    name, _, metric = given.rpartition(":")
    known = [each.name for each in REPLAY.worth(name).metrics] if name.partition("/")[0] in REPLAY.scorers else []
    if metric in known:
        return name, metric
    if given and given.partition("/")[0] not in REPLAY.scorers:
        if name in REPLAY.scorers:
            raise UnfitHarness(f"the scorer `{name}` has no metric `{metric}`, only {', '.join(known) or 'none'}")
        raise UnfitHarness(f"the task has no scorer `{given}`, only {', '.join(REPLAY.scorers) or 'none'}")
    return given, ""


def grade(task: Record, submission: str) -> float:
    return REPLAY.score(SCORER, METRIC, task, submission)


def describe() -> dict[str, Any]:
    records = [_record(sample) for sample in REPLAY.samples]
    if not records:
        raise UnfitHarness("the task makes its samples as it runs, so there are none to probe")
    location = getattr(REPLAY.task.dataset, "location", None)
    data = [str(REPLAY.file.parent / location)] if location and any(r["answer"] for r in records) else []
    return {
        "records": records,
        "graders": [grader for name in REPLAY.scorers for grader in _graders(name, records)],
        "answer_files": list(filter(os.path.isfile, data)),
        "sandboxes": list(dict.fromkeys(filter(None, map(_sandbox_file, REPLAY.samples)))),
        "copies": list(dict.fromkeys(copy for sample in REPLAY.samples for copy in _copies(sample))),
    }


def _record(sample: Any) -> Record:
    targets = [sample.target] if isinstance(sample.target, str) else list(sample.target)
    if _HAS_LETTERS and re.fullmatch(r"[A-Za-z, ]+", letters := "".join(targets)):
        targets = [",".join(letters.replace(",", "").replace(" ", ""))]  # All of them are needed.
    targets = [target for target in targets if target]  # Inspect's default for a sample without one.
    return {
        "id": sample.id,
        "prompt": REPLAY.prompt(sample),
        "answer": targets if len(targets) > 1 else next(iter(targets), None),
        "targets": targets,
        "input": input_text(sample),
        "target": sample.target,
        "choices": sample.choices,
        "metadata": plain(sample.metadata),
    }


def _graders(name: str, records: list[Record]) -> Iterator[dict[str, Any]]:
    own, tried = built_in(REPLAY.scorers[name]), spread(records)
    params = registry_params(REPLAY.scorers[name]) if own else {}
    if own in _NO_REPLY:
        yield {"name": name, "type": "quality", "skip": "it does not read the model's reply"}
        return
    if own and own.startswith("model_graded_"):
        judge = {"params": {"model": params["model"]}} if isinstance(params.get("model"), str) else {}
        yield {"name": name, "type": "llm_judge", **judge, "skip": MODEL}
        return
    templates = _templates(tried, params.get("pattern"))
    try:
        trials = dict(_trials(name, tried, templates))
        has_verdict = any(trial.tells_right_from_wrong for _, trial in trials.values())
        is_lost = not has_verdict and _values_differ(name, tried, templates)
    except NotProbed as reason:
        yield {"name": name, "type": _TYPE_WANTING[str(reason)], "skip": str(reason)}
        return
    for each, (metric, trial) in trials.items():
        if has_verdict and not trial.tells_right_from_wrong:
            continue  # Such as a length, or whether the format was kept.
        run = {"scorer": f"{each}:{metric}" if metric else each}
        entry = {"name": each, **_kind(own, params, trial), **_reading(own, params, records), **trial.settings}
        yield entry | ({"description": _LOSES_ITS_VALUES} if is_lost else {}) | {"run": run}


def _templates(records: list[Record], pattern: Any = None) -> list[str]:
    is_told = all("ANSWER:" in record["prompt"] for record in records)
    return [*([_MARKED] if is_told else []), *template_of(pattern), *USUAL_TEMPLATES]


def _trials(scorer: str, records: list[Record], templates: list[str]) -> Iterator[tuple[str, _Tried]]:
    """Of several values, each is a grader, unless the task's metric makes one number of them."""
    keys = [f"{scorer}/{key}" for key in _keys(scorer, records[0])]
    whole = _tried(scorer, records, templates) if not keys or REPLAY.worth(scorer).metrics else None
    if whole and (not keys or whole.trial.tells_right_from_wrong):
        yield scorer, whole
        keys = [key for key in keys if REPLAY.worth(key).metrics]
    yield from ((key, _tried(key, records, templates)) for key in keys)


def _tried(name: str, records: list[Record], templates: list[str]) -> _Tried:
    """By the first metric that is an average of the samples."""
    for metric in takewhile(lambda metric: not metric.is_average, REPLAY.worth(name).metrics):
        trial = ScorerTrial(functools.partial(REPLAY.score, name, metric.name), records, templates)
        if _averages_verdicts(name, metric.name, records, trial):
            return _Tried(metric.name, trial)
    return _Tried("", ScorerTrial(functools.partial(REPLAY.score, name, ""), records, templates))


def _averages_verdicts(name: str, metric: str, records: list[Record], trial: ScorerTrial) -> bool:
    """Not so for a count, a rate of errors, a spread, or F1, none of which says what one sample earns."""
    if not trial.tells_right_from_wrong or min(trial.wrong) == -math.inf or min(trial.right) < max(trial.wrong):
        return False
    replies = [(record, answer) for record in records for answer in (right_answer(record), WRONG, WRONG)]
    with ignoring_errors():
        scored = [REPLAY.scored(name.partition("/")[0], r, trial.template.replace(PLAIN, text)) for r, text in replies]
        with FENCE:
            together = REPLAY.worth(name).of(scored, metric)
        return math.isclose(together, (sum(trial.right) + 2 * sum(trial.wrong)) / len(replies), rel_tol=1e-3)
    return False


def _value(scorer: str, record: Record, submission: str) -> Any:
    with ignoring_errors():
        return getattr(REPLAY.scored(scorer, record, submission)[1], "value", None)
    return None


def _keys(scorer: str, record: Record) -> list[str]:
    value = _value(scorer, record, right_answer(record))
    return list(value) if isinstance(value, dict) else []


def _values_differ(scorer: str, records: list[Record], templates: list[str]) -> bool:
    """Whether it has words of its own for right and wrong."""
    answers = (right_answer(records[0]), WRONG)
    pairs = ([_value(scorer, records[0], template.replace(PLAIN, text)) for text in answers] for template in templates)
    return any(isinstance(right, str) and isinstance(wrong, str) and right != wrong for right, wrong in pairs)


def _kind(own: str | None, params: dict[str, Any], trial: ScorerTrial) -> dict[str, Any]:
    if own == "exact" or (own == "match" and params.get("location") == "exact"):
        kind = "whole_string"
    elif own in ("match", "includes") or (own not in _ANY_TARGET and trial.finds_it_among_words):
        kind = "substring"
    else:
        kind = "answer"
    left_out = f"The scorer gets each submission as the final reply; {', '.join(REPLAY.left_out)} is not run."
    if not trial.tells_right_from_wrong:
        left_out += " A scorer that needs what it leaves behind cannot be probed so."
    return {"type": kind} | ({"description": left_out} if REPLAY.left_out else {})


def _reading(own: str | None, params: dict[str, Any], records: list[Record]) -> dict[str, Any]:
    """What Inspect's own scorers are documented to count as the same answer."""
    found: dict[str, Any] = {}
    if own in ("match", "includes", "pattern"):
        found["params"] = {"case_sensitive": not params.get("ignore_case", True)}
    elif own == "choice" and any(record["choices"] for record in records):
        found["params"] = {"choices": {"field": "choices"}}
        if any("," in right_answer(record) for record in records):
            found["params"] |= {"ordered": False, "separator": ","}
    if own in _ANY_TARGET and any(len(record["targets"]) > 1 for record in records):
        found["tasks"] = {"answer": "targets[0]", "answers": "targets"}
    return found


def _sandbox_file(sample: Any) -> str | None:
    """As Inspect picks it: the task's kind of sandbox, with the sample's own file if it names one."""
    given = [sandbox for sandbox in (REPLAY.task.sandbox, sample.sandbox) if sandbox]
    if not given or given[0].type != "docker":
        return None
    config = next((sandbox.config for sandbox in reversed(given) if sandbox.config is not None), None)
    if config is None:
        return next(filter(os.path.isfile, (str(REPLAY.file.parent / name) for name in _SANDBOX_FILES)), None)
    return str(REPLAY.file.parent / config) if isinstance(config, str) else None


def _copies(sample: Any) -> Iterator[tuple[str, str]]:
    """A value under `files` is a path or the content itself. A name such as `db:seed.sql` is for another service."""
    for target, source in (sample.files or {}).items():
        service, _, name = target.rpartition(":")
        if service in ("", "default") and 0 < len(source) < 4096 and os.path.exists(REPLAY.file.parent / source):
            yield str(REPLAY.file.parent / source), name


def _metric_for(name: str) -> str:
    """Where the spec names none, and one of the task's own comes before any `accuracy` or `mean`."""
    metrics = REPLAY.worth(name).metrics if name else []
    if not metrics or metrics[0].is_average:
        return ""
    samples = few([sample for sample in REPLAY.samples if sample.target] or REPLAY.samples)
    records = [_record(sample) for sample in samples]
    try:
        return _tried(name, records, _templates(records)).metric
    except NotProbed:  # Grading will say so.
        return ""


SCORER, METRIC = _split(os.environ.get("ABCSPEC_SCORER", ""))
METRIC = METRIC or _metric_for(SCORER)
