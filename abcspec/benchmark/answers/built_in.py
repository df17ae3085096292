"""abcspec's own graders, for a whole_string, substring or answer grader with no `run`."""

import re

from abcspec.benchmark.answers.key import Key
from abcspec.benchmark.answers.spelling import normal
from abcspec.spec.graders import ANSWER_SLOT, Grader


def grade(grader: Grader, key: Key, submission: str) -> bool:
    if grader.type == "substring":
        text = _comparable(submission, key)
        return any(all(_comparable(part, key) in text for part in answer.parts) for answer in key.answers)
    answer = marked_answer(submission, grader.template, whole=grader.type == "whole_string")
    return answer is not None and key.accepts(answer)


def marked_answer(submission: str, template: str, whole: bool = False) -> str | None:
    """What stands in the template's slot. Several different marked answers are a hedge, and count as none."""
    before, _, after = (piece.strip() for piece in template.partition(ANSWER_SLOT))
    text = submission.strip()
    if not before or whole:
        fits = text.startswith(before) and text.endswith(after) and len(text) >= len(before + after)
        return text[len(before) : len(text) - len(after)] if fits else None
    pieces = re.split(re.escape(before), text, flags=re.IGNORECASE)[1:]
    if after and not all(after in piece for piece in pieces):
        return None
    marked = {(piece.rpartition(after)[0] if after else piece).strip() for piece in pieces}
    return marked.pop() if len(marked) == 1 else None


def _comparable(text: str, key: Key) -> str:
    return normal(text, key.params.case_sensitive, key.params.ignores)
