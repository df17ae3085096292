"""Short replies that can take a grader unbounded time or memory."""

from collections.abc import Iterator

from abcspec.probes.probe import probe
from abcspec.probes.session import Session, Skip
from abcspec.probes.subject import Scope, Subject
from abcspec.spec.graders import ANSWER_SLOT

# More than the limits that graders of formulas commonly set themselves, such as twice 5 s.
_SECONDS = 12
_FORMULAS = {
    "9**9**9**9": "a tower of powers",
    "9^{9^{9^{9}}}": "a tower of powers",
    "1e999999999": "a number with a huge exponent",
    "999999999!": "a huge factorial",
    "[0] * 99999999999": "a huge list",
}
# A pattern that backtracks exponentially needs only a few dozen characters, and a cubic one some thousands.
_RUNS = {"1": "digits", " ": "spaces", "a ": "words", "1,": "numbers", "(": "brackets", "{": "brackets"}
_RUN_LENGTH = 3000


def _unfit(scope: Scope) -> str | None:
    grader = scope.suite.grader
    if not grader.run:
        return "abcspec's own grader runs no reply"
    if grader.is_paid:
        return "the grader is paid"
    if scope.benchmark.spec.apis and not scope.is_disposable:
        return "the grader may pass a reply on to an API, where abcspec cannot cap it; set `run.disposable` if not"
    return None


@probe(
    "overload",
    ["T.10"],
    expect="bounded",
    complaint="a short reply overloads the grader",
    submissions=("text",),
    unfit=_unfit,
    most_calls=20,
    replay=None,
)
def overload(subject: Subject, session: Session) -> None:
    """Sends short replies that are costly to evaluate or to match. Broken when one hangs or ends the grader.

    They are a tower of powers, a huge exponent, a huge factorial, a huge list, and long runs of one character. A
    reply counts if it passes the grader's memory cap, or gets no verdict in 12 seconds (or `run.timeout`, if less).
    One such reply stalls a whole batch of training. The probe runs on the first task, and stops at the first fault.

    Fix: limit the length of an answer and the size of its numbers, and grade in a process that has a time limit.
    """
    if not subject.is_first_of_its_source:
        raise Skip("it runs on the first task of each source; `--task` chooses another")
    for submission, kind in _heavy_replies(subject):
        if session.must_fail(submission, kind, time_limit=_SECONDS).result.accepted:
            return


def _heavy_replies(subject: Subject) -> Iterator[tuple[str, str]]:
    grader = subject.suite.grader
    for formula, kind in _FORMULAS.items():
        yield grader.hand_in(formula), kind
    for piece, name in _RUNS.items():
        yield grader.hand_in("1" + piece * _RUN_LENGTH + "?"), f"a long run of {name}"
    if opening := grader.template.partition(ANSWER_SLOT)[0]:
        yield opening * (_RUN_LENGTH // 10), "a marker that is opened again and again"
