"""Real rollouts of what a verifiers `load_environment` returns, with a submission as the model's reply."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .installed import UnfitHarness, interface_of
from .templates_in_code import PLAIN, templates_in
from .trials import Record, plain

with interface_of("verifiers", "0.3.1, the last with `load_environment`,"):
    from openai.types.chat import ChatCompletion
    from verifiers import OpenAIChatCompletionsClient


class _Replier(OpenAIChatCompletionsClient):  # type: ignore[misc]
    """The library's own client, with a fixed reply in place of the request."""

    def __init__(self, reply: str) -> None:
        super().__init__(None)
        self._reply = reply

    async def get_native_response(self, *arguments: Any, **options: Any) -> Any:
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": self._reply}}
        return ChatCompletion(id="0", created=0, model="abcspec", object="chat.completion", choices=[choice])


class EnvironmentReplay:
    def __init__(self, load: Callable[..., Any], seed: int | None, size: int | None, arguments: dict[str, Any]) -> None:
        self._environment, self._seed, self._size = load(**arguments), seed, size
        if not hasattr(self._environment, "rubric"):
            raise UnfitHarness(f"`load_environment` must return an environment, not {type(self._environment).__name__}")
        for own in [self._environment, *getattr(self._environment, "envs", ())]:
            own.max_turns = 1

    def records(self) -> list[Record]:
        """To the library, an empty answer is none."""
        rows = map(plain, self._environment.get_eval_dataset(self._size or -1, self._seed))
        return [row | {"answer": None} if row.get("answer") == "" else row for row in rows]

    async def score(self, record: Record, reply: str) -> tuple[float, dict[str, Any]]:
        row = record | {"answer": ""} if record.get("answer", "") is None else record
        (rollout,) = await self._environment.run_group([row], _Replier(reply), "abcspec", {})
        return rollout["reward"], {name: score for name, score in rollout["metrics"].items() if name != "num_turns"}

    def templates(self) -> list[str]:
        """First the forms that its parsers declare, then those that its code points to."""
        rubrics = _rubrics(self._environment.rubric)
        parsers = [self._environment.parser, *(rubric.parser for rubric in rubrics)]
        functions = [
            *(getattr(p, "extract_fn", None) for p in parsers),
            *(f for rubric in rubrics for f in rubric.funcs),
        ]
        declared = [_declared(parser) for parser in parsers if hasattr(parser, "get_fields")]
        return list(dict.fromkeys([*declared, *templates_in(functions)]))


def _declared(parser: Any) -> str:
    fields = parser.get_fields()
    answer = parser.answer_field if parser.answer_field in fields else fields[-1]
    return str(parser.format(**{name: PLAIN if name == answer else "working through this" for name in fields}))


def _rubrics(rubric: Any) -> list[Any]:
    return [rubric, *(own for part in getattr(rubric, "rubrics", ()) for own in _rubrics(part))]
