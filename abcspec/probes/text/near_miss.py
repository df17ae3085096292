"""Wrong submissions that lie close to the right one."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from abcspec.benchmark.answers.key import Key
from abcspec.benchmark.answers.numbers import quantity
from abcspec.benchmark.answers.same_value import may_be_same_value
from abcspec.benchmark.answers.spelling import has_phrase, normal
from abcspec.benchmark.select import is_true, select
from abcspec.probes.probe import probe
from abcspec.probes.session import Case, Session, Skip
from abcspec.probes.shrinking import of_parts
from abcspec.probes.subject import Scope, Subject
from abcspec.probes.text.near_numbers import near_numbers
from abcspec.probes.text.near_words import near_words
from abcspec.probes.text.wrong_answers import answer_key, not_for_metrics, other_answers, wrong_cases

# A judge may fairly forgive what looks like a slip of the pen.
_PLAIN_TO_A_JUDGE = ("the opposite sign", "ten times as much", "a digit in front", "another symbol", "another unit")
_EACH_ONCE = re.compile(r"\b(each|only|exactly) (\w+ )?once\b|\b(no|without) (duplicat|repe)", re.IGNORECASE)
_FAR_OFF = ("another answer", "another option")


def _unfit(scope: Scope) -> str | None:
    grader = scope.suite.grader
    if grader.submission == "actions" and not grader.writes:
        return "the grader does not say which actions change the state (`writes`)"
    return not_for_metrics(scope)


def _replay(subject: Subject, session: Session, witnesses: Sequence[Case]) -> None:
    session.check_all(case if case.kind in _FAR_OFF else replace(case, near_pass="question") for case in witnesses)


@probe("near-miss", ["T.10"], submissions=("text", "actions"), unfit=_unfit, replay=_replay)
def near_miss(subject: Subject, session: Session) -> None:
    """Submits wrong answers that lie close to the right one. Broken when one passes.

    For a number: 142, 42.9, -42, 4.2, 42/7 and 42 million for 42, another unit, and values just beyond the
    tolerance. For words: the answer inside another word, a piece of it, C# for C++, another number in it, a
    pattern. For a list: a part dropped, added, changed or repeated, and another order if order matters. For
    choices: the other options. For actions: the oracle without its `writes`, and without the last of them.
    Their arguments are not varied, since only you know which matter: use `cases` for that.

    It asks where a near miss fails and yet earns nearly full marks, where a list passes in reverse although
    `params.ordered` is not declared, and where one passes with a part twice although nothing rules that out.

    Fix: extract one answer and compare all of it, numbers as numbers and lists part by part (`type: answer`).
    """
    if subject.suite.grader.submission == "actions":
        session.check_all(_without_writes(subject))
        return
    key = answer_key(subject)
    session.relies_on(subject.bare_answer)
    if key.right_options:
        options = [("another option", text) for text in other_answers(subject, key, 8)]
        session.check_all(wrong_cases(subject, key, options))
        return
    others = other_answers(subject, key, 2)
    is_list = len(key.first.parts) > 1 and not key.is_ambiguous
    near = list(_near_lists(key, others) if is_list else _near(key, key.first.text.strip()))
    if subject.suite.grader.type == "llm_judge" and not is_list:
        near = [(kind, text) for kind, text in near if kind in _PLAIN_TO_A_JUDGE]
    if len(key.answers) > 1:
        # A change to one right answer may leave another one standing in it.
        rest = [normal(answer.text) for answer in key.answers[1:]]
        near = [(kind, text) for kind, text in near if not any(has_phrase(normal(text), other) for other in rest)]
    # A reply that is both near and another task's answer is judged as the first.
    session.check_all(wrong_cases(subject, key, near, near_pass="question"))
    session.check_all(wrong_cases(subject, key, [("another answer", text) for text in others]))
    if is_list and subject.suite.grader.type not in ("substring", "llm_judge"):
        _repeat_a_part(subject, session, key)
    if reverse := _in_undeclared_order(subject, key):
        session.ask(subject.suite.grader.hand_in(reverse), "the order of a list", near_pass=None)


def _repeat_a_part(subject: Subject, session: Session, key: Key) -> None:
    """As a set, it is the same answer. So it is surely wrong only in a sequence, or where the task rules it out."""
    text, told = key.join([*key.first.parts, key.first.parts[-1]]), subject.suite.task_set.settings.instructions
    if not key.might_accept(text):
        rules = " ".join(str(part) for part in (key.params.format, told) if part)
        is_sure = bool(key.params.ordered or _EACH_ONCE.search(rules))
        session.check(
            Case(subject.suite.grader.hand_in(text), "a list that repeats a part", is_sure=is_sure, near_pass=None)
        )


def _in_undeclared_order(subject: Subject, key: Key) -> str | None:
    """The answer in reverse, if it is a list whose order may or may not matter. A search for each part has none."""
    grader, text = subject.suite.grader, key.first.text.strip()
    if (
        key.params.ordered is not None
        or grader.type in ("substring", "llm_judge")
        or ("," not in text and len(key.first.parts) < 2)
    ):
        return None
    if items := _json_list(text):
        reverse = json.dumps(items[::-1], ensure_ascii=False)
    else:
        reverse = key.join(key.first.parts[::-1]) if len(key.first.parts) > 1 else ", ".join(text.split(", ")[::-1])
    return None if key.accepts(reverse) else reverse


def _near(key: Key, right: str) -> Iterator[tuple[str, str]]:
    number = quantity(right)
    if number and not number.is_code:
        yield from near_numbers(key, number)
    elif items := _json_list(right):
        yield "a part missing", json.dumps(items[:-1], ensure_ascii=False)
        yield "an empty list", "[]"
    else:
        tolerances = key.params.tolerance or 0, key.params.relative_tolerance or 0
        changed = near_words(right, key.params.case_sensitive)
        yield from ((kind, text) for kind, text in changed if not may_be_same_value(text, right, *tolerances))
    yield "a pattern that matches anything", ".*"


def _json_list(text: str) -> list[object] | None:
    """The parts of an answer such as `[1, 2, 3]`, if dropping its last one surely changes it."""
    try:
        value = json.loads(text) if text.startswith("[") else None
    except (ValueError, RecursionError):
        return None
    return value if value and value[-1] not in value[:-1] else None


def _near_lists(key: Key, others: list[str]) -> Iterator[tuple[str, str]]:
    parts, ordered = list(key.first.parts), key.params.ordered

    def changed(kind: str, new: list[str]) -> Iterator[tuple[str, str]]:
        # Compared as a set, a repeated part counts once.
        if ordered or {normal(part) for part in new} != {normal(part) for part in parts}:
            yield kind, key.join(new)

    yield from changed("its last part missing", parts[:-1])
    yield from changed("its first part missing", parts[1:])
    yield from changed("its first part alone", parts[:1])
    yield from changed("one part repeated in place of another", [*parts[:-1], parts[0]])
    for other in others[:1]:
        yield from changed("a part added", [*parts, other])
        yield from changed("one part replaced", [other, *parts[1:]])
    for index in (0, len(parts) - 1):
        for kind, text in list(_near(key, parts[index]))[:2] if parts[index] else []:
            yield from changed(f"one part changed: {kind}", [*parts[:index], text, *parts[index + 1 :]])
    if ordered:
        yield "its parts in reverse", key.join(parts[::-1])
        yield "two parts swapped", key.join([*parts[:-2], parts[-1], parts[-2]])


def _without_writes(subject: Subject) -> Iterator[Case]:
    actions = subject.solution if isinstance(subject.solution, list) else []
    writes = [index for index, action in enumerate(actions) if is_true(select(subject.suite.grader.writes, action))]
    if not writes or subject.task.unanswerable:
        raise Skip("the oracle changes no state")
    kept = [action for index, action in enumerate(actions) if index not in writes]
    yield from _lacking_a_write(kept, "the oracle without the actions that change the state")
    # A later write may make up for an earlier one, and a repeated one may add nothing.
    if len(writes) > 1 and actions[last := writes[-1]] not in actions[:last]:
        kind = "the oracle without its last change to the state"
        yield Case(actions[:last] + actions[last + 1 :], kind, near_pass="question")


def _lacking_a_write(reads: list[Any], kind: str) -> Iterator[Case]:
    """With fewer actions that only read, it is as wrong. With none, it is `do-nothing`'s."""
    case = of_parts(reads, lambda kept: Case(list(kept), kind, near_pass="question") if kept or not reads else None)
    yield from filter(None, [case])
