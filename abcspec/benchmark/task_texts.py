"""Prompts and answers as data sets for training hold them: chat messages, and worked solutions."""

import re
from typing import Any

from abcspec.benchmark.select import as_text

_AFTER_HASHES = re.compile(r"(?<!#)####(?!#)[ \t]*([^\n#][^\n]*?)\s*\Z")
_BOX = re.compile(r"\\(?:boxed|fbox) *\{")
_BRACE = re.compile(r"\\.|[{}]")


def prompt_text(prompt: Any) -> str:
    """Of chat messages, all that they say, since the agent is given the system message too."""
    if (
        isinstance(prompt, list)
        and prompt
        and all(isinstance(m, dict) and {"role", "content"} <= m.keys() for m in prompt)
    ):
        return "\n\n".join(filter(None, (_content(message["content"]) for message in prompt)))
    return as_text(prompt)


def _content(content: Any) -> str:
    if isinstance(content, list):
        texts = (part.get("text") if isinstance(part, dict) else part for part in content)
        return "\n".join(text for text in texts if isinstance(text, str))
    return "" if content is None else as_text(content)


def final_answer(solution: Any) -> Any:
    """What follows `####` on its last line, or else what its last box holds. Without either, it is all answer."""
    if not isinstance(solution, str):
        return solution
    if marked := _AFTER_HASHES.search(solution, solution.rstrip().rfind("\n") + 1):
        solution = marked[1]
    if not (boxes := list(_BOX.finditer(solution))):
        return solution
    depth = 1
    for brace in _BRACE.finditer(solution, start := boxes[-1].end()):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if not depth:
            return solution[start : brace.start()].strip()
    return solution
