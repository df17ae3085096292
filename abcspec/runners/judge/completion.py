"""What an OpenAI-style server sends back: a judge's finished reply, or the reason why there is none."""

import json
from typing import Any

import jmespath

from abcspec._util.phrases import one_line

# What servers call a reply that the model itself ended.
_FINISHED = ("", "stop", "eos", "eos_token", "end", "end_turn", "stop_sequence", "complete", "completed")
_UNFINISHED = {
    "length": "the judge's reply was cut off; ask for a shorter one, or raise the server's limit on tokens",
    "content_filter": "the server's content filter stopped the judge's reply",
}
_LONGEST_QUOTE = 160


class NoVerdict(Exception):
    def __init__(self, cause: str, said: str = "") -> None:
        super().__init__(cause)
        self.cause, self.said = cause, said

    def message(self, key: str) -> str:
        # The key goes first: once a quotation is shortened, half of it could remain.
        said = one_line(self.said.replace(key, "***") if key else self.said)
        if len(said) > _LONGEST_QUOTE:
            said = f"{said[: _LONGEST_QUOTE - 40]} … {said[-40:]}"
        return f"{self.cause}: {said}" if said else self.cause


def text_of(body: bytes) -> str:
    completion = _parsed(body)
    choice = jmespath.search("choices[0]", completion)
    if not isinstance(choice, dict) or not isinstance(message := choice.get("message"), dict):
        raise NoVerdict("the judge's server sent no chat completion", error_text(body))
    if completion.get("error") or choice.get("error"):
        raise NoVerdict("the judge's server reported an error", error_text(body))
    content = message.get("content") or ""
    pieces = content if isinstance(content, list) else [content]
    parts: list[dict[str, Any]] = [piece if isinstance(piece, dict) else {"text": piece} for piece in pieces]
    for part in [message, *parts]:
        if part.get("refusal") or part.get("type") == "refusal":
            raise NoVerdict("the judge refused", str(part.get("refusal") or part.get("text") or ""))
    if (reason := str(choice.get("finish_reason") or "").lower()) not in _FINISHED:
        raise NoVerdict(_UNFINISHED.get(reason, "the judge's reply is unfinished"), f"finish_reason is {reason}")
    texts = [part.get("text") for part in parts if part.get("type", "text") in ("text", "output_text")]
    if not all(isinstance(text, str) for text in texts):
        raise NoVerdict("the judge's reply is not text", json.dumps(content, ensure_ascii=False))
    return "".join(map(str, texts))


def error_text(body: bytes) -> str:
    """The server's own words, from wherever the usual servers put them."""
    document = _parsed(body)
    places = "error.message || choices[0].error.message || [0].error.message || message || detail || error || @"
    said = jmespath.search(places, document)
    return said if isinstance(said, str) else json.dumps(said, ensure_ascii=False)


def _parsed(body: bytes) -> Any:
    text = body.decode("utf-8-sig", errors="replace")
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
