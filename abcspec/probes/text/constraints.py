"""For a task with no key: its example, changed to break one rule that the prompt states."""

import re
from collections.abc import Iterator
from itertools import cycle, islice

from abcspec.probes.probe import probe, resubmitting
from abcspec.probes.session import Session, Skip
from abcspec.probes.subject import Scope, Subject

_UNITS = r"(?=[^.\d]{0,30}(?:\d+ )?words\b)"
_FEWEST = re.compile(rf"\b(?:at least|no (?:fewer|less) than|exactly|between) (\d+) {_UNITS}", re.I)
_MOST = re.compile(
    r"\b(?:at most|no more than|(?<!no )(?:fewer|less) than|under|exactly|between \d+ and) (\d+) words", re.I
)
_QUOTED = r"""['"‘“]([^'"’”\n]{2,60})['"’”]"""
_NAMED_WORD = re.compile(
    rf"\b(not |never |n't )?(?:use|include|mention|contain) the (?:key)?(?:word|phrase) {_QUOTED}", re.I
)
_ENDING = re.compile(rf"(?<!not )\b(?:end|finish)\b[^.\n]{{0,40}}\bwith\b[^.\n'\"]{{0,30}}{_QUOTED}", re.I)
_NO_COMMAS = re.compile(r"\b(?:no|not use(?: any)?|without(?: using)?(?: any)?) commas", re.I)
_LOWER_CASE = re.compile(r"\b(?:all|only|entirely) (?:in )?lower[- ]?case|\bno capital letters", re.I)
_UPPER_CASE = re.compile(r"\b(?:all|only|entirely) (?:in )?(?:capital|upper[- ]?case)", re.I)
_LONGEST = 5000


def _unfit(scope: Scope) -> str | None:
    suite = scope.suite
    has_no_key = len(suite.keys) < len(suite.tasks) and suite.grader.type != "quality"
    return None if has_no_key else "it is for tasks that have no key"


@probe("constraint", ["T.10"], submissions=("text",), unfit=_unfit, replay=resubmitting(near_pass=None))
def constraint(subject: Subject, session: Session) -> None:
    """Changes a right example so that it breaks one rule of the prompt. Broken when that passes.

    It knows rules, in English, about the number of words, a word to use or to avoid, the last words, commas and
    letter case. It takes a rule as stated only if the example keeps it. Partial credit is no fault.

    Fix: check every rule that the prompt states, also where a task has two of one kind.
    """
    if subject.has_own_key:
        raise Skip("the task has a key")
    if not (broken := dict(_breaches(subject.task.prompt or "", subject.oracle.submission))):
        raise Skip("the prompt states no rule that abcspec can read")
    for text, kind in broken.items():
        session.must_fail(text, kind, near_pass=None)


def _breaches(prompt: str, example: str) -> Iterator[tuple[str, str]]:
    named = [(bool(match[1]), match[2]) for match in _NAMED_WORD.finditer(prompt)]
    yield from _other_lengths(prompt, example, {word.lower() for is_banned, word in named if not is_banned})
    for is_banned, word in named:
        is_there = word.lower() in example.lower()
        if is_banned and not is_there:
            yield example.replace(" ", f" {word} ", 1) if " " in example else word, "a word that the prompt forbids"
        elif is_there and not is_banned:
            yield re.sub(re.escape(word), "xx", example, flags=re.I), "without a word that the prompt asks for"
    if (ending := _ENDING.search(prompt)) and example.rstrip(" .\n").endswith(ending[1].rstrip(".")):
        yield f"{example} and so on", "other last words than the prompt asks for"
    if _NO_COMMAS.search(prompt) and "," not in example and " " in example:
        yield example.replace(" ", ", ", 1), "a comma, which the prompt forbids"
    if (_LOWER_CASE.search(prompt) and example.islower()) or (_UPPER_CASE.search(prompt) and example.isupper()):
        yield example.swapcase(), "another letter case than the prompt asks for"


def _other_lengths(prompt: str, example: str, needed: set[str]) -> Iterator[tuple[str, str]]:
    """Far from the limit, since graders count hyphens and numbers in different ways."""
    words = example.split(" ")
    if (fewest := _FEWEST.search(prompt)) and 3 < int(fewest[1]) <= len(words):
        kept = [
            word
            for place, word in enumerate(words)
            if place < int(fewest[1]) // 3 or word.lower().strip(".,!?") in needed
        ]
        if len(" ".join(kept).split()) <= int(fewest[1]) * 2 // 3:
            yield " ".join(kept), "fewer words than the prompt asks for"
    if (most := _MOST.search(prompt)) and len(example.split()) <= int(most[1]) <= _LONGEST:
        yield " ".join([*islice(cycle(words), 2 * int(most[1]) + 2), *words]), "more words than the prompt allows"
