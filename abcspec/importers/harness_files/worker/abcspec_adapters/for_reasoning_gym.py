"""Data sets of reasoning-gym as records, with a grader for each."""

from __future__ import annotations

import base64
import difflib
import functools
import json
import os
import pickle
import random
import re
import zlib
from collections.abc import Iterator
from typing import Any

from .apart import Unfinished, each_apart
from .installed import UnfitHarness, interface_of
from .trials import Record, plain

with interface_of("reasoning-gym", "0.1.25"):
    import numpy
    from reasoning_gym.factory import DATASETS, create_dataset

_MIXTURE = "composite"
"""It has no tasks and no scorer of its own."""
_EXAMPLE = re.compile(r"(example|possible|sample|reference)_(\w+_)?(answer|solution)|solution")
_SECONDS, _SECONDS_FOR_A_TASK = 60, 4


def grade(task: Record, submission: str) -> Any:
    metadata = pickle.loads(zlib.decompress(base64.b64decode(task["pickled"])))
    entry = {"question": task["prompt"], "answer": task["answer"], **metadata}
    return _dataset(task["dataset"], task["config"]).score_answer(submission, entry)


def describe(seed: int | None, size: int, arguments: dict[str, Any], only: list[str]) -> dict[str, Any]:
    names = _chosen(os.environ["ABCSPEC_HARNESS"].partition(":")[2])
    names = only if only and set(only) <= set(names) else names
    work = functools.partial(_records, config=json.dumps({**arguments, "seed": seed or 0, "size": size}))
    made = dict(each_apart(work, names, _SECONDS + _SECONDS_FOR_A_TASK * size))
    lost = {name: made[name].cause for name in names if isinstance(made[name], Unfinished)}
    if len(lost) == len(names):
        raise UnfitHarness(f"{names[0]} cannot be generated: {lost[names[0]]}")
    return {
        "records": [record for name in names if name not in lost for record in made[name]],
        "graders": [_grader(name, [] if name in lost else made[name]) for name in names],
        "not_loaded": {name: f"its tasks cannot be generated: {cause}" for name, cause in lost.items()},
        "answer_files": [],
    }


def _chosen(written: str) -> list[str]:
    names = [name.strip().lower().replace("-", "_") for name in written.split(",") if name.strip()]
    if names in ([], ["all"]):
        return sorted(set(DATASETS) - {_MIXTURE})
    for name in (name for name in names if name not in DATASETS):
        hint = "".join(f"; did you mean `{near}`?" for near in difflib.get_close_matches(name, DATASETS, 1))
        raise UnfitHarness(f"reasoning-gym has no data set `{name}`{hint}")
    return list(dict.fromkeys(names))


@functools.cache
def _dataset(name: str, config: str) -> Any:
    return create_dataset(name, **json.loads(config))


def _records(name: str, config: str) -> list[Record]:
    return [_record(name, config, index, entry) for index, entry in enumerate(_entries(name, config))]


def _entries(name: str, config: str) -> Iterator[dict[str, Any]]:
    # Some generators draw on global state, beside the seed that they are given.
    random.seed(f"{name}:{json.loads(config)['seed']}")
    numpy.random.seed(random.getrandbits(32))
    yield from _dataset(name, config)


def _record(name: str, config: str, index: int, entry: dict[str, Any]) -> Record:
    """JSON would turn tuples into lists and numeric keys into text, so the scorer gets a pickled copy."""
    rest = {key: value for key, value in entry.items() if key != "question" and not isinstance(value, str)}
    rest |= {key: value for key, value in entry.items() if key not in ("question", "answer")}
    return {
        "id": f"{name}/{index}",
        "dataset": name,
        "prompt": entry["question"],
        "answer": plain(entry.get("answer")),
        "metadata": plain(entry.get("metadata")),
        "config": config,
        "pickled": base64.b64encode(zlib.compress(pickle.dumps(rest))).decode(),
    }


def _grader(name: str, records: list[Record]) -> dict[str, Any]:
    # One scorer's name for all, so that they share their workers.
    entry = {
        "name": name,
        "type": "answer",
        "tasks": {"where": f"dataset == '{name}'"},
        "run": {"scorer": "score_answer"},
        "params": {"format": "The answer alone, as it was extracted from the reply"},
    }
    if any(record["answer"] is not None for record in records):
        return entry
    keys = [key for record in records for key, value in (record["metadata"] or {}).items() if value is not None]
    example = next(filter(_EXAMPLE.fullmatch, keys), None)
    return entry | ({"oracle": {"field": f"metadata.{example}"}} if example else {})
