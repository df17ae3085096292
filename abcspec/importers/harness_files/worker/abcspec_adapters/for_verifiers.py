"""An environment of verifiers as records, with its rubric as the grader. Each submission is one real rollout."""

from __future__ import annotations

import asyncio
import functools
import importlib
import importlib.util
import json
import os
import random
import sys
from typing import Any

from .fence import FENCE, NotProbed, ignoring_errors
from .installed import UnfitHarness, interface_of
from .templates_in_code import PLAIN, templates_in
from .trials import WRONG, Record, plain

with interface_of("verifiers", "0.3.1"):
    import numpy
    from openai.types.chat import ChatCompletion
    from verifiers import OpenAIChatCompletionsClient

_ANSWERS = ("answer", "ground_truth", "target", "solution", "label")


class _Replier(OpenAIChatCompletionsClient):  # type: ignore[misc]
    """The library's own client, with a fixed reply in place of the request."""

    def __init__(self, reply: str) -> None:
        super().__init__(None)
        self._reply = reply

    async def get_native_response(self, *arguments: Any, **options: Any) -> Any:
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": self._reply}}
        return ChatCompletion(id="0", created=0, model="abcspec", object="chat.completion", choices=[choice])


def _module(named: str) -> Any:
    if not os.path.isabs(named):
        return importlib.import_module(named.partition(":")[2].rpartition("/")[2].replace("-", "_"))
    folder, name = os.path.split(os.path.splitext(named)[0])
    if os.path.isfile(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        name = f"{package}.{name}".removesuffix(".__init__")
    sys.path.insert(0, folder)
    return importlib.import_module(name)


def _environment() -> Any:
    generation = json.loads(os.environ["ABCSPEC_GENERATION"])
    random.seed(generation["seed"] or 0)
    numpy.random.seed(generation["seed"] or 0)
    environment = _module(os.environ["ABCSPEC_HARNESS"]).load_environment(**generation["arguments"])
    if not hasattr(environment, "rubric"):
        raise UnfitHarness(f"`load_environment` must return an environment, not {type(environment).__name__}")
    for own in [environment, *getattr(environment, "envs", ())]:
        own.max_turns = 1
    return environment


ENVIRONMENT = _environment()


@functools.cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """One for each process, since a fork must not use its parent's."""
    return asyncio.new_event_loop()


def grade(task: Record, submission: str) -> dict[str, Any]:
    with FENCE:
        (rollout,) = _loop(os.getpid()).run_until_complete(
            ENVIRONMENT.run_group([task], _Replier(submission), "abcspec", {})
        )
    parts = {name: score for name, score in rollout["metrics"].items() if name != "num_turns"}
    return {**(parts if len(parts) > 1 else {}), "score": rollout["reward"]}


def describe(seed: int | None, size: int | None, *unused: Any) -> dict[str, Any]:
    records = [plain(row) for row in ENVIRONMENT.get_eval_dataset(size or -1, seed)]
    grader: dict[str, Any] = {"name": "rubric", "type": "answer", "run": {"scorer": "rubric"}}
    try:
        with ignoring_errors():
            grade(records[0], WRONG)
    except NotProbed as reason:
        grader["skip"] = str(reason)
    if not any(record.get("answer") not in (None, "") for record in records):
        grader["tasks"] = {"answer": _answer_elsewhere(records)}
    return {"records": records, "graders": [grader], "answer_files": [], "templates": _templates()}


def _answer_elsewhere(records: list[Record]) -> str | None:
    infos = [record["info"] for record in records if isinstance(record.get("info"), dict)]
    return next((f"info.{name}" for name in _ANSWERS if any(info.get(name) for info in infos)), None)


def _templates() -> list[str]:
    """First the forms that its parsers declare, then those that its code points to."""
    rubrics = _rubrics(ENVIRONMENT.rubric)
    parsers = [ENVIRONMENT.parser, *(rubric.parser for rubric in rubrics)]
    declared = []
    for parser in (parser for parser in parsers if hasattr(parser, "get_fields")):
        fields = parser.get_fields()
        answer = parser.answer_field if parser.answer_field in fields else fields[-1]
        declared.append(parser.format(**{name: PLAIN if name == answer else "working through this" for name in fields}))
    functions = [*(getattr(parser, "extract_fn", None) for parser in parsers), *(f for r in rubrics for f in r.funcs)]
    return [*declared, *templates_in(functions)]


def _rubrics(rubric: Any) -> list[Any]:
    return [rubric, *(own for part in getattr(rubric, "rubrics", ()) for own in _rubrics(part))]
