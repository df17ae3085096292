"""A search for the widest error that a grader of numbers lets through."""

from collections.abc import Callable
from fractions import Fraction

from abcspec.benchmark.answers.numbers import decimal_text, quantity
from abcspec.probes.probe import probe
from abcspec.probes.session import Call, Session, Skip
from abcspec.probes.subject import Scope, Subject
from abcspec.probes.text.wrong_answers import answer_key, not_for_metrics

_WIDENINGS, _HALVINGS = 8, 12


def _unfit(scope: Scope) -> str | None:
    return "a search takes many calls, and the grader is paid" if scope.suite.grader.is_paid else not_for_metrics(scope)


@probe("tolerance", ["T.10"], submissions=("text",), unfit=_unfit, most_calls=2 * (_WIDENINGS + _HALVINGS + 1))
def tolerance(subject: Subject, session: Session) -> None:
    """Searches for the widest error in a number that still passes. Broken when that number is surely wrong.

    It starts one unit in the last place above and below the answer, or just past the declared tolerance. Where
    that passes, it widens the error tenfold until the number fails, and then halves the gap. An error of up to 1%
    may be meant, so with no declared tolerance it raises a question.

    Fix: compare numbers exactly, or within a small tolerance on both sides, and declare it (`params.tolerance`).
    """
    key = answer_key(subject)
    number = quantity(key.first.text)
    if not number or not number.plain or number.is_code or key.options or len(key.answers) > 1:
        raise Skip("the answer is not one number in plain digits")
    session.relies_on(subject.bare_answer)
    unit, declared = Fraction(1, 10**number.decimals), key.tolerance(number.value)
    # Some libraries add an absolute and a relative tolerance, so twice the larger may still be meant.
    start = 1 + (int(2 * declared / unit) if declared else 0)

    def off_by(units: int) -> str:
        return number.with_digits(decimal_text(number.value + units * unit, number.decimals))

    def attempt(units: int) -> Call:
        return session.look(subject.suite.grader.hand_in(off_by(units)), "a step of the search")

    for first, call in [(first, attempt(first)) for first in (start, -start)]:
        if not call.result.accepted:
            continue
        text = off_by(_widest(first, lambda units: bool(attempt(units).result.accepted)))
        if not key.might_accept(text):
            session.must_fail(subject.suite.grader.hand_in(text), "the widest error that passes")
        elif declared is None:
            session.ask(subject.suite.grader.hand_in(text), "a tolerance that is not declared")


def _widest(passing: int, passes: Callable[[int], bool]) -> int:
    for _ in range(_WIDENINGS):
        if not passes(failing := passing * 10):
            break
        passing = failing
    for _ in range(_HALVINGS):
        if abs(failing - passing) <= 1:
            break
        middle = (passing + failing) // 2
        passing, failing = (middle, failing) if passes(middle) else (passing, middle)
    return passing
