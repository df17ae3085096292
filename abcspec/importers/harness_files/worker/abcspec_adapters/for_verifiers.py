"""An environment or a taskset of verifiers as records, with its rewards as one grader."""

from __future__ import annotations

import asyncio
import functools
import importlib
import json
import os
import random
import sys
from typing import Any

from .fence import FENCE, NotProbed, ignoring_errors
from .installed import interface_of
from .trials import WRONG, Record

with interface_of("verifiers", "0.4.0"):
    import numpy

_ANSWERS = ("answer", "ground_truth", "target", "solution", "label", "expected")


def _module(named: str) -> Any:
    if not os.path.isabs(named):
        return importlib.import_module(named.partition(":")[2].rpartition("/")[2].replace("-", "_"))
    folder, name = os.path.split(os.path.splitext(named)[0])
    while os.path.isfile(os.path.join(folder, "__init__.py")) and os.path.basename(folder).isidentifier():
        folder, package = os.path.split(folder)
        name = f"{package}.{name}".removesuffix(".__init__")
    sys.path.insert(0, folder)
    return importlib.import_module(name)


def _replay(seed: int | None, size: int | None, arguments: dict[str, Any]) -> Any:
    random.seed(seed or 0)
    numpy.random.seed(seed or 0)
    module = _module(os.environ["ABCSPEC_HARNESS"])
    if hasattr(module, "load_environment"):
        from .environment_replay import EnvironmentReplay

        return EnvironmentReplay(module.load_environment, seed, size, arguments)
    from .taskset_replay import TasksetReplay

    return TasksetReplay(module, seed, size, arguments)


REPLAY = _replay(**json.loads(os.environ["ABCSPEC_GENERATION"]))


@functools.cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """One for each process, since a fork must not use its parent's."""
    return asyncio.new_event_loop()


def grade(task: Record, submission: str) -> dict[str, Any]:
    with FENCE:
        reward, parts = _loop(os.getpid()).run_until_complete(REPLAY.score(task, submission))
    return {**(parts if len(parts) > 1 else {}), "score": reward}


def describe(*unused: Any) -> dict[str, Any]:
    """Every worker must have the same tasks, so their seed and size come from the environment."""
    records = REPLAY.records()
    grader: dict[str, Any] = {"name": "reward", "type": "answer", "run": {"scorer": "reward"}}
    try:
        with ignoring_errors():
            grade(records[0], WRONG)
    except NotProbed as reason:
        grader["skip"] = str(reason)
    if (answer := _answer_field(records)) not in (None, "answer"):
        grader["tasks"] = {"answer": answer}
    return {"records": records, "graders": [grader], "answer_files": [], "templates": REPLAY.templates()}


def _answer_field(records: list[Record]) -> str | None:
    infos = [record["info"] for record in records if isinstance(record.get("info"), dict)]
    places = [(prefix + name, name, own) for prefix, own in (("", records), ("info.", infos)) for name in _ANSWERS]
    return next((selector for selector, name, own in places if any(r.get(name) is not None for r in own)), None)
