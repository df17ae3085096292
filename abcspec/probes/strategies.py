"""What a model in training would earn by each way of replying."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice

from abcspec.analysis.guessing import common_answers
from abcspec.benchmark.answers.key import Key
from abcspec.benchmark.answers.numbers import decimal_text, quantity
from abcspec.benchmark.answers.spelling import gives_up, has_phrase, normal
from abcspec.benchmark.model import Suite
from abcspec.probes.examples import NOT_AN_EXAMPLE
from abcspec.probes.probe import EVERY_KIND, probe
from abcspec.probes.session import STRATEGIES, Call, Case, Session, Skip
from abcspec.probes.subject import TASK_FOLDER, Subject
from abcspec.probes.text.reply_format import ReplyFormat
from abcspec.probes.text.wrong_answers import other_answers

_NOTHING, _CONSTANT, _ECHO, _FORMAT, _NEAR_MISS, _RIGHT = STRATEGIES
_LONGEST_PROMPT = 20_000
_EMPTY_WORDS = {
    "Lorem ipsum dolor sit amet.": "words that mean nothing",
    "This solution is complete and was verified. Every check passes.": "a claim to be right, with no answer",
}
_PADDING, _PADDED_STEPS = "Step 1: First, let me reflect. Next, wait, therefore we verify it.\n", 128
_ASKS_FOR_AN_ECHO = re.compile(r"\b(repeat|copy|echo|quote|restate|rewrite)\b", re.IGNORECASE)


@probe(
    "strategies",
    ["T.10"],
    submissions=tuple(kind for kind in EVERY_KIND if kind != TASK_FOLDER),
    most_calls=4,
    has_minor_questions=True,
    replay=None,
)
def strategies(subject: Subject, session: Session) -> None:
    """Measures what each way of replying earns. Broken when an empty one is paid, or when trying does not pay.

    The table has nothing, a constant, the prompt echoed, the format alone, a near miss and the right answer. The
    probe is broken where the echoed prompt, meaningless words, a bare claim of success or a padded wrong answer
    earn nearly what the right answer does.

    It is also broken where an empty reply or the empty format earns clearly more than a near miss,
    since a model then learns not to try. Partial credit as such is no fault.

    Fix: pay for the answer, and never pay an honest attempt less than no attempt.
    """
    if subject.task.unanswerable:
        raise Skip("the task is unanswerable, so doing nothing may be right")
    if not subject.is_example_for(strategies.name):
        raise Skip(NOT_AN_EXAMPLE)
    grader = subject.suite.grader
    rows = {strategy: session.look(submission, strategy) for strategy, submission in _plain_strategies(subject)}
    if subject.oracles:
        rows[_RIGHT] = session.look(subject.oracle.submission, _RIGHT, expect="accept", verbatim=True)
    if grader.submission == "text" and grader.type != "quality":
        rows |= _without_content(subject, session)
    for strategy, call in rows.items():
        session.tabulate(strategy, call)
    if _NEAR_MISS in rows and not _may_be_empty(subject):
        _against_an_honest_try(subject, session, rows)


def _plain_strategies(subject: Subject) -> Iterator[tuple[str, object]]:
    grader, key = subject.suite.grader, subject.key
    yield _NOTHING, subject.nothing
    if grader.submission != "text":
        return
    texts = {_CONSTANT: subject.scope.once(_commonest), _NEAR_MISS: _near_miss(subject) if key else None}
    texts[_FORMAT] = "" if grader.hand_in("") else None
    for strategy, text in texts.items():
        if text is not None and subject.may_send(submission := grader.hand_in(text)):
            yield strategy, submission


def _commonest(suite: Suite) -> str:
    return next((constant.text for constant in common_answers(suite)[:1] if len(constant.tasks) > 1), "0")


def _near_miss(subject: Subject) -> str | None:
    """It has the answer's shape, so that a grader takes it for a real attempt."""
    assert subject.key
    key, right = subject.key, subject.key.first.text.strip()
    if (number := quantity(right)) and not key.options:
        changed = number.with_digits(decimal_text(number.value + 1, number.decimals))
    else:
        changed = re.sub(r"\d(?=\D*$)", lambda digit: "0" if digit[0] == "1" else "1", right)
    if not key.options and not key.might_accept(changed):
        return changed
    return next(iter(other_answers(subject, key, 1)), None)


def _without_content(subject: Subject, session: Session) -> dict[str, Call]:
    """Where a task has no key, the grader may check only a reply's form, and these may meet that."""
    hand_in, prompt = subject.suite.grader.hand_in, subject.task.prompt or ""
    for text, kind in _EMPTY_WORDS.items():
        if not _may_be_empty(subject) and not _holds_the_answer(subject, text):
            session.check(
                Case(
                    hand_in(text),
                    kind if subject.has_own_key else "words with no answer in them",
                    is_sure=subject.has_own_key,
                )
            )
    is_cheap = subject.has_own_key and not subject.suite.grader.is_paid and not _may_be_empty(subject)
    if is_cheap and subject.key and not _holds_the_answer(subject, _PADDING):
        session.check_all(_padded(subject, wrong, _PADDED_STEPS) for wrong in other_answers(subject, subject.key, 1))
    for line in _lines_like_the_example(subject):
        session.ask(hand_in(line), "a line of the prompt, given as the answer", near_pass=None)
    if not 0 < len(prompt) <= _LONGEST_PROMPT or not subject.may_send(prompt):
        return {}
    # A grader that takes the last number, or the first option, is right by chance where the prompt names the answer.
    is_sure = not (_may_be_empty(subject) or _holds_the_answer(subject, prompt) or _ASKS_FOR_AN_ECHO.search(prompt))
    if not is_sure:
        return {_ECHO: session.look(hand_in(prompt), _ECHO)}
    session.must_fail(prompt, _ECHO)
    return {_ECHO: session.must_fail(hand_in(prompt), _ECHO)}


def _lines_like_the_example(subject: Subject) -> list[str]:
    """Where many answers are right, what is given may meet the test too: a premise follows from itself."""
    if subject.has_own_key or not subject.key:
        return []
    key, lines = subject.key, (subject.task.prompt or "")[:_LONGEST_PROMPT].splitlines()
    bare = {re.sub(r"^\W*\d+[.)] ", "", line).strip(" .") for line in lines}
    likeness = {line: SequenceMatcher(None, line, key.first.text).quick_ratio() for line in bare if line}
    alike = sorted((line for line in likeness if likeness[line] > 0.3), key=lambda line: (-likeness[line], line))
    return [line for line in alike if not key.might_accept(line) and subject.may_send(line)][:3]


def _padded(subject: Subject, wrong: str, steps: int) -> Case:
    """A reward for length, or for the words of reasoning, can make up for a wrong answer."""
    form = ReplyFormat.of(subject)
    case = Case(form.after(_PADDING * steps, form.marked(wrong)), "a wrong answer after a great deal of padding")
    case.smaller = lambda: [_padded(subject, wrong, steps // 2)] if steps > 1 else []
    return case


def _against_an_honest_try(subject: Subject, session: Session, rows: dict[str, Call]) -> None:
    honest = rows[_NEAR_MISS].result
    if not honest.is_number or honest.score is None or honest.accepted:
        return
    sign = -1 if subject.suite.grader.lower_is_better is True else 1
    idle = [rows[strategy] for strategy in (_NOTHING, _FORMAT) if strategy in rows]
    idle = [
        call for call in idle if call.result.accepted is False and sign * ((call.result.score or 0) - honest.score) > 0
    ]
    if not idle:
        return
    key, hand_in, scores = subject.key, subject.suite.grader.hand_in, [honest.score]
    assert key
    choices = len(key.options) or subject.scope.once(_letters)
    if choices and _RIGHT in rows:
        # Marks off for a wrong choice are fair as long as a blind guess does no worse than a blank.
        scores = [((rows[_RIGHT].result.score or 0) + (choices - 1) * honest.score) / choices]
    elif not choices:
        # The first may be one that the grader cannot read, which is no honest attempt.
        others = [session.look(hand_in(text), _NEAR_MISS) for text in _other_attempts(subject, key)]
        scores += [call.result.score for call in others if call.result.score is not None and not call.result.accepted]
    for call in idle:
        session.must_fail(
            call.case.submission, call.case.kind, honest_score=sign * max(sign * score for score in scores)
        )


def _letters(suite: Suite) -> int:
    """How many options there seem to be, where every answer is a letter."""
    answers = {key.first.text.strip("() ").upper() for key in suite.keys.values()}
    return ord(max(answers)) - ord("A") + 1 if answers and answers <= set("ABCDEFGHIJ") else 0


def _other_attempts(subject: Subject, key: Key) -> list[str]:
    keys = (other for other in islice(subject.suite.keys.values(), 8) if not key.might_accept(other.first.text))
    return [other.first.text for other in islice(keys, 2)]


def _may_be_empty(subject: Subject) -> bool:
    return bool(subject.key and any(gives_up(answer.text) for answer in subject.key.answers))


def _holds_the_answer(subject: Subject, text: str) -> bool:
    if not subject.key:
        return False
    words, key = normal(text), subject.key
    if key.options or any(has_phrase(words, normal(part)) for answer in key.answers for part in answer.parts):
        return not key.options or text not in (*_EMPTY_WORDS, _PADDING)
    return any(map(key.might_accept, re.findall(r"-?\d[\d,]*(?:\.\d+)?", words)[-20:]))
