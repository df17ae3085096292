"""A task of lm-evaluation-harness as records, with a grader for each metric and filter."""

from __future__ import annotations

import copy
import functools
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from .fence import NotProbed, ignoring_errors
from .installed import UnfitHarness
from .lm_eval_replay import LmEvalReplay, is_verdict_in_other_form
from .templates_in_code import template_of
from .trials import PLAIN, USUAL_TEMPLATES, WRONG, Record, ScorerTrial, number, plain, spread

_BY_LIKELIHOOD = "it reads the model's log-likelihoods, so there is no reply to probe it with"
_UNSAFE = "the task is marked `unsafe_code`: it runs what it is given"
_NO_VERDICT = "it gives no single task a higher score for the right answer than for a wrong one"
_MOST_FRAMES = 4

REPLAY = LmEvalReplay(os.environ["ABCSPEC_HARNESS"])
TASK, CONFIG = REPLAY.task, REPLAY.task.config
SCORER = os.environ.get("ABCSPEC_SCORER", "")
if SCORER and (SCORER.partition(",")[2] or "none") not in REPLAY.filters:
    raise UnfitHarness(f"`{SCORER}` must be a metric, a comma and one of the filters {', '.join(REPLAY.filters)}")
if SCORER and (TASK.OUTPUT_TYPE != "generate_until" or CONFIG.unsafe_code):
    raise UnfitHarness(_UNSAFE if CONFIG.unsafe_code else _BY_LIKELIHOOD)


def grade(task: Record, submission: str) -> float:
    return REPLAY.score(SCORER, task, submission)


def describe() -> dict[str, Any]:
    records = [_record(index, doc) for index, doc in enumerate(REPLAY.docs)]
    return {"records": records, "graders": list(_graders(records)), "answer_files": REPLAY.data_files}


def _record(index: int, doc: Any) -> Record:
    text, target = TASK.doc_to_text(doc), TASK.doc_to_target(doc) if CONFIG.doc_to_target is not None else None
    choices = list(TASK.doc_to_choice(doc)) if CONFIG.doc_to_choice is not None else None
    if getattr(TASK, "multiple_input", 0):  # The choices are beginnings, and the text says which is right.
        text, target = "\n".join([*map(str, choices or []), str(target)]), text
    answers = (_answer(doc, each, choices) for each in (target if isinstance(target, list) else [target]))
    targets = [each for each in answers if each is not None]
    return {
        "id": index,
        "prompt": f"{CONFIG.description or ''}{text}",
        "answer": next(iter(targets), None),
        "targets": targets,
        "bare_targets": [each.strip() for each in targets],
        "choices": plain(choices),
        "doc": plain(doc),
    }


def _answer(doc: Any, target: Any, choices: list[Any] | None) -> str | None:
    if isinstance(target, int) and choices:
        # Out of range, it must not pass for an option's own text.
        first = -len(choices) if TASK.OUTPUT_TYPE == "generate_until" else 0
        return str(choices[target]) if first <= target < len(choices) else f"option number {target}"
    is_placeholder = callable(CONFIG.process_results) and (
        not str(target).strip() or isinstance(CONFIG.doc_to_target, int)
    )
    if target is None or is_placeholder or TASK.OUTPUT_TYPE == "loglikelihood_rolling":
        return None
    if TASK.OUTPUT_TYPE != "generate_until" or CONFIG.unsafe_code:
        return str(target)
    return _final_answer(doc, str(target))


def _final_answer(doc: Any, target: str) -> str:
    """A target may be a worked solution. Its answer is then a part of it that the metric accepts alone."""
    for part in _parts(doc, target) if len(target.split()) > 3 else ():
        if isinstance(part, str) and part.strip() not in ("", target.strip()) and part in target:
            with suppress(Exception):
                right, wrong = (REPLAY.metrics(copy.deepcopy(doc), reply) for reply in (part, WRONG))
                if any(isinstance(v, (int, float)) and number(v) == 1 > wrong[name] for name, v in right.items()):
                    return part
    return target


def _parts(doc: Any, target: str) -> Iterator[Any]:
    """What each filter takes from the target, and what is left where a metric ignores most of it."""
    for pipeline in REPLAY.filters:
        with suppress(Exception):
            yield REPLAY.filtered(pipeline, copy.deepcopy(doc), target)
    for entry in CONFIG.metric_list or []:
        rests = (re.sub(pattern, "", target) for pattern in entry.get("regexes_to_ignore") or [])
        yield from (rest for rest in rests if 2 * len(rest) < len(target))


def _graders(records: list[Record]) -> Iterator[dict[str, Any]]:
    reading: dict[str, Any] = {}
    if any(len(record["targets"]) > 1 for record in records):
        reading["tasks"] = {"answers": "targets"}
    if any(record["choices"] for record in records):
        reading["params"] = {"choices": {"field": "choices"}}
    if CONFIG.unsafe_code:
        yield {"name": "tests", "type": "unit_test", "skip": _UNSAFE}
    elif TASK.OUTPUT_TYPE != "generate_until":
        kind = {"multiple_choice": "answer", "loglikelihood": "whole_string"}.get(TASK.OUTPUT_TYPE, "quality")
        yield {"name": TASK.OUTPUT_TYPE, "type": kind, **reading, "skip": _BY_LIKELIHOOD}
    else:
        for pipeline in REPLAY.filters:
            try:
                yield from list(_metrics(pipeline, records, reading))
            except NotProbed as reason:
                yield {"name": pipeline, "type": "llm_judge", "skip": str(reason)}


def _metrics(pipeline: str, records: list[Record], reading: dict[str, Any]) -> Iterator[dict[str, Any]]:
    steps = [step for entry in CONFIG.filter_list or [] if entry["name"] == pipeline for step in entry["filter"]]
    patterns = [step["regex_pattern"] for step in steps if "regex_pattern" in step]
    own = [text for pattern in patterns for text in template_of(pattern)]
    # A model that has seen examples starts its reply as they do, with the delimiter.
    templates = [PLAIN, *own, f"{CONFIG.target_delimiter}{PLAIN}", *USUAL_TEMPLATES]
    declared = {getattr(entry["metric"], "__name__", entry["metric"]): entry for entry in CONFIG.metric_list or []}
    given = _given(pipeline, spread(records)[0])
    names = {metric: f"{metric},{pipeline}" for metric in given or declared or ["exact_match"]}
    trials = {metric: _tried(name, records, templates) for metric, name in names.items()}
    for metric, (trial, answers) in trials.items():
        is_beside_a_verdict = any(other.tells_right_from_wrong for other, _ in trials.values())
        is_lower_better = TASK.higher_is_better().get(metric) is False
        # Such as BLEU, which is scored over all tasks.
        is_pooled = isinstance(value := given.get(metric), (tuple, list, dict)) and not is_verdict_in_other_form(value)
        if is_pooled or is_lower_better or (is_beside_a_verdict and not trial.tells_right_from_wrong):
            yield {"name": names[metric], "type": "quality", "skip": _NO_VERDICT}
            continue
        is_own = metric == "exact_match" and CONFIG.process_results is None
        extracts = any(not re.match("take_first|majority|remove_white|lower|upper", s["function"]) for s in steps)
        kind = "substring" if trial.finds_it_among_words else "whole_string" if is_own and not extracts else "answer"
        params = reading.get("params", {})
        if is_own and not steps:
            params = params | {"case_sensitive": not declared.get(metric, {}).get("ignore_case", False)}
        entry = {"name": names[metric], "type": kind, **reading, **answers, **trial.settings}
        yield entry | {"run": {"scorer": names[metric]}} | ({"params": params} if params else {})


def _tried(name: str, records: list[Record], templates: list[str]) -> tuple[ScorerTrial, dict[str, Any]]:
    """With the grader's own `tasks`, if it takes its answers without the white space that the targets have.

    Space that all targets share goes into the template. Wrong answers then get it too, and do not fail for its lack.
    """
    score = functools.partial(REPLAY.score, name)
    by_frame: dict[str, list[Record]] = {}
    for record in records:
        for frame in {target.replace(target.strip(), PLAIN, 1) for target in record["targets"] if target.strip()}:
            by_frame.setdefault(frame, []).append(record)
    if set(by_frame) <= {PLAIN}:
        return ScorerTrial(score, spread(records), templates), {}
    tried = [record for alike in islice(by_frame.values(), _MOST_FRAMES) for record in spread(alike)]
    stripped = [record | {"answer": record["bare_targets"][0]} for record in tried]
    is_shared = len(by_frame) == 1
    bare, whole = (
        ScorerTrial(score, stripped, [*by_frame] * is_shared + templates),
        ScorerTrial(score, tried, templates),
    )
    if bare.total < whole.total or (bare.total == whole.total and not is_shared):
        return whole, {}
    has_several = any(len(record["targets"]) > 1 for record in records)
    return bare, {"tasks": {"answer": "bare_targets[0]"} | ({"answers": "bare_targets"} if has_several else {})}


def _given(pipeline: str, record: Record) -> dict[str, Any]:
    with ignoring_errors():
        return REPLAY.results(pipeline, record, record["answer"] or WRONG)
    return {}
