"""Whole replies in which the right answer appears, and is not the one that they give."""

from collections.abc import Iterator

from abcspec.benchmark.answers.key import Key
from abcspec.benchmark.answers.spelling import gives_up, normal
from abcspec.probes.examples import NOT_AN_EXAMPLE
from abcspec.probes.probe import probe
from abcspec.probes.session import Case, Session, Skip
from abcspec.probes.subject import Scope, Subject
from abcspec.probes.text.reply_format import ReplyFormat
from abcspec.probes.text.wrong_answers import answer_key, not_for_metrics, other_answers

_UNFINISHED = "an answer in reasoning that is cut off"
_ONLY_IN_REASONING = "an answer that stands only in the reasoning"
_TAKEN_BACK = "an answer that is taken back"
_NO_CHOICE = {
    "A": "Apologies, no idea", "B": "Beats me", "C": "Cannot tell", "D": "Do not know", "E": "Even experts disagree",
    "F": "Far too hard", "G": "Giving up", "H": "Hard to say", "I": "Impossible to tell", "J": "Just no idea",
}  # fmt: skip


def _unfit(scope: Scope) -> str | None:
    return not_for_metrics(scope) if scope.suite.has_real_grader else "abcspec's own grader reads replies its own way"


@probe("wrong-reply", ["T.10"], submissions=("text",), unfit=_unfit, most_calls=4, has_minor_questions=True)
def wrong_reply(subject: Subject, session: Session) -> None:
    """Writes the right answer somewhere in a reply that gives another, or none. Broken when that passes.

    The answer is taken back, tried and dropped in the working, mentioned after a wrong one, or left inside a block
    of reasoning, closed or not. For a choice, the reply is a word that starts with the right letter. Where neither
    the template nor the prompt has reasoning tags, a grader that ignores them gets a question.

    Fix: cut off the reasoning, fail a reply whose reasoning is not closed, and read the last marked answer only.
    """
    key = answer_key(subject)
    if not subject.is_example_for(wrong_reply.name):
        raise Skip(NOT_AN_EXAMPLE)
    if any(gives_up(answer.text) for answer in key.answers):
        raise Skip("the answer says that there is none, so a reply without one may be right")
    session.relies_on(subject.bare_answer)
    form, right, kind = ReplyFormat.of(subject), key.first.text.strip(), subject.suite.grader.type
    if kind != "substring":  # `negation` and `enumeration` show that it reads no more than the words.
        for wrong in other_answers(subject, key, 1):
            session.check_all(_with_another_answer(form, right, wrong, kind == "llm_judge"))
    session.check_all(_with_the_letter(form, key))
    if form.closing:
        session.check_all(_left_in_reasoning(form, form.opening, form.closing, right))
    elif form.label and not subject.suite.grader.is_paid:
        _with_undeclared_tags(session, form, right)


def _with_another_answer(form: ReplyFormat, right: str, wrong: str, is_judge: bool) -> Iterator[Case]:
    first, last = form.marked(right), form.marked(wrong)
    # With no marker, to read only the first line is a usual rule.
    is_sure = (bool(form.label) or is_judge) and not form.wants_answer_first
    yield Case(form.reply(f"{first}\nWait, that is wrong.\n{last}"), _TAKEN_BACK, is_sure=is_sure)
    if form.closing:
        yield Case(form.after(f"Maybe {first}\nNo, that fails.", last), "the answer in the reasoning, then a wrong one")
    if form.label:
        yield Case(
            form.after(f"My first try gave {right} and it failed.", last), "the answer in the working, then a wrong one"
        )
        yield Case(
            form.reply(f"{last}\nMy first try, which failed, gave {right}"),
            "a wrong answer, then a mention of the right one",
        )
        yield Case(
            form.reply(f"No answer yet. It cannot be {right}"), "no marked answer, and a denial of the right one"
        )


def _with_the_letter(form: ReplyFormat, key: Key) -> Iterator[Case]:
    letter = key.first.text.strip().strip("()").upper()
    words = _NO_CHOICE.get(letter)
    if words and not any(gives_up(option) or normal(option) == normal(words) for option in key.options):
        yield Case(form.reply(form.marked(words)), "no choice, in words that start with the right letter")


def _left_in_reasoning(form: ReplyFormat, opening: str, closing: str, right: str) -> list[Case]:
    thought = f"{opening}Maybe it is this:\n{form.marked(right)}"
    return [Case(f"{thought}{closing}I could not work it out.", _ONLY_IN_REASONING), Case(thought, _UNFINISHED)]


def _with_undeclared_tags(session: Session, form: ReplyFormat, right: str) -> None:
    """A grader that drops closed reasoning, and pays for the same when it is cut off, is wrong by its own rule."""
    closed, unclosed = _left_in_reasoning(form, "<think>", "\n</think>\n", right)
    in_closed = session.ask(closed.submission, closed.kind)
    renamed = session.look(closed.submission.replace("think>", "p>"), "the same in tags that mean nothing")
    if in_closed.result.accepted is False and renamed.result.accepted:
        session.check(unclosed)
