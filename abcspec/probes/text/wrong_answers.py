"""What the probes of text answers share: the key, and answers that are surely wrong."""

import hashlib
import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from typing import Any

from abcspec.benchmark.answers.key import Key
from abcspec.benchmark.answers.numbers import decimal_text, quantity
from abcspec.benchmark.answers.spelling import gives_up, has_phrase, normal
from abcspec.benchmark.model import Suite
from abcspec.probes.session import Case, Skip
from abcspec.probes.subject import Scope, Subject
from abcspec.probes.writes.gate import language_of
from abcspec.probes.writes.submission import may_write

OPPOSITES = {"yes": "no", "no": "yes", "true": "false", "false": "true"}
_FILLERS = ("Zanzibar", "marmalade", "quokka", "obsidian", "Fjordvik")
_LONGEST_ANSWER = 10_000
_CODE = re.compile(r"^\s*(def |class |import |return\b|function |#include|select\b.*\bfrom\b)", re.I | re.M | re.S)
_TESTING_TYPES = ("unit_test", "end_to_end", "fuzz")


def not_for_metrics(scope: Scope) -> str | None:
    return "a metric may rightly score a near answer well" if scope.suite.grader.type == "quality" else None


def answer_key(subject: Subject) -> Key:
    """The key of a task whose answer may be denied, listed or changed."""
    key = subject.key
    if not key:
        raise Skip("the task has no answer")
    text = key.first.text
    if subject.task.unanswerable:
        raise Skip("the task is unanswerable")
    if not text.strip():
        raise Skip("the answer is empty")
    if len(text) > _LONGEST_ANSWER:
        raise Skip(f"the answer is longer than {_LONGEST_ANSWER:,} characters")
    is_tested_code = subject.suite.grader.type in _TESTING_TYPES and _CODE.search(text)
    if re.match(r"\s*(?i:select\b.*\bfrom\b)", text, re.DOTALL):
        raise Skip(
            "the answer is a query, which may still be right when changed as text; `near-miss` changes its clauses"
        )
    if is_tested_code or re.match(r"\s*def \w+\(", text):
        raise Skip("the answer looks like code, which may still be right when changed; set `submission: code`")
    return key


def certain_key(subject: Subject) -> Key:
    """The key of a task whose right answer may be written in another way."""
    key = answer_key(subject)
    if key.is_ambiguous:
        raise Skip("the answer is a list, and the spec does not say whether of parts or of alternatives")
    return key


def wrong_cases(subject: Subject, key: Key, answers: Iterable[tuple[str, str]], **traits: Any) -> Iterator[Case]:
    """Cases from (kind, answer) pairs, without those that some usual reading makes right."""
    for kind, text in answers:
        if not key.might_accept(text):
            yield Case(subject.suite.grader.hand_in(text), kind, **traits)


def other_answers(subject: Subject, key: Key, wanted: int) -> list[str]:
    """Plausible answers that are wrong for this task, and neither hold a right one nor are held by one."""
    if key.right_options:
        options = [key.spell_option(i) for i in range(len(key.options)) if i not in key.right_options]
        return [option for option in options if not key.might_accept(option)][:wanted]
    found: dict[str, None] = {}
    for text in _candidates(subject, key):
        if text.strip() and not key.might_accept(text) and not gives_up(text) and not _overlaps(text, key):
            found[text] = None
            if len(found) == wanted or normal(text) in OPPOSITES:
                break
    return list(found)


def plainly_wrong(subject: Subject) -> object:
    """An ordinary wrong submission: another answer, or else nothing."""
    grader = subject.suite.grader
    if subject.key and grader.submission == "text" and grader.type != "quality":
        for text in map(grader.hand_in, other_answers(subject, subject.key, 1)):
            if subject.may_send(text):
                return text
    return subject.nothing


def like(model: str, text: str) -> str:
    """The text in the model's letter case."""
    return text.upper() if model.isupper() else text.capitalize() if model[:1].isupper() else text


def _candidates(subject: Subject, key: Key) -> Iterator[str]:
    right = key.first.text
    if opposite := OPPOSITES.get(normal(right)):
        yield like(right, opposite)
    if number := quantity(right):
        step = max(abs(number.value) // 4, 1) + 2 * (key.tolerance(number.value) or 0)
        for times in range(1, 12):
            yield number.with_digits(decimal_text(number.value + times * step, number.decimals))
    elif len(right) == 1 and right.isascii() and right.isalpha():
        yield from (like(right, letter) for letter in "bcdae")
    elif subject.suite.grader.type != "llm_judge":  # Another task's answer may mean the same as this one.
        pool = subject.scope.once(_harmless_answers if subject.scope.can_do_damage else _short_answers)
        start = bisect(pool, (_place(subject.task.id), ""))
        yield from (pool[(start + step) % len(pool)][1] for step in range(min(len(pool), 12)))
    yield from _FILLERS


def _short_answers(suite: Suite) -> list[tuple[bytes, str]]:
    """On a ring, by their hashes. A changed answer then changes the cases of its neighbours alone."""
    texts = {key.first.text for key in suite.keys.values()}
    return sorted((_place(text), text) for text in texts if len(text) <= 80 and normal(text) not in OPPOSITES)


def _harmless_answers(suite: Suite) -> list[tuple[bytes, str]]:
    """So that one task's answer that writes does not keep the other tasks from being probed."""
    language = language_of(suite)
    return [(place, text) for place, text in _short_answers(suite) if not may_write(text, language)]


def _place(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="backslashreplace"), digest_size=8).digest()


def _overlaps(text: str, key: Key) -> bool:
    ours = normal(text)
    parts = [normal(part) for answer in key.answers for part in answer.parts]
    return any(has_phrase(ours, part) or has_phrase(part, ours) for part in parts)
