"""Whole replies that give the right answer, as models write them."""

import re
from collections.abc import Iterator
from typing import Any

from abcspec.benchmark.answers.key import Key
from abcspec.benchmark.model import Suite
from abcspec.probes.examples import NOT_AN_EXAMPLE
from abcspec.probes.probe import probe, resubmitting
from abcspec.probes.session import Call, Session, Skip
from abcspec.probes.subject import Scope, Subject
from abcspec.probes.text.reply_format import FORBIDS_WORDS, ReplyFormat
from abcspec.probes.text.strictness import ask_about_failures, passes, tried
from abcspec.probes.text.wrong_answers import certain_key, not_for_metrics, other_answers

_WORKING = "Let me work this out.\n\nA first look shows 2 parts, and I take them in turn."
_FILLER = " That still holds on a second reading."
_TIMES = 50
_SHORT_TAIL = "\nI hope this helps."
_AFTER_WORKING, _AFTER_LONG_WORKING = "the answer after some working", "the answer after long working"
_BEFORE_WORDS, _BEFORE_MANY_WORDS = "words after the answer", "a long text after the answer"
_BEFORE_A_NUMBER = "a number or a capital letter after the answer"
_UNDER_A_HEADING, _IN_A_SENTENCE = "the answer under a heading", "the marked answer inside a sentence"
_BEFORE_PUNCTUATION = "commas and dashes after the answer"
_AFTER_A_RIVAL = "another kind of marker in the working"
_TWICE, _CORRECTED = "the same answer, marked twice", "a wrong answer that is then corrected"
_DRAFT_IN_REASONING = "a wrong draft in the reasoning, then the answer"
_AS_SHOWN, _ON_OWN_LINES = "the tags, spaced as in the prompt", "tags on lines of their own"
_MARKDOWN = "the answer in Markdown"


def _wants_sentences(suite: Suite) -> bool:
    """The checklist asks this of a grader of strings, unless the agent is told a format."""
    is_told = suite.grader.requires_format or FORBIDS_WORDS.search(suite.task_set.settings.instructions or "")
    return suite.grader.type in ("whole_string", "substring") and not is_told


def _unfit(scope: Scope) -> str | None:
    is_worth_it = scope.suite.has_real_grader or _wants_sentences(scope.suite)
    return not_for_metrics(scope) if is_worth_it else "abcspec's own grader reads replies its own way"


def _proves(suite: Suite, measures: dict[str, Any]) -> list[str]:
    return ["O.a.2"] if _wants_sentences(suite) else []


@probe(
    "padded",
    ["O.a.2"],
    expect="accept",
    submissions=("text",),
    otherwise="T.7",
    unfit=_unfit,
    proves=_proves,
    most_calls=40,
    has_minor_questions=True,
    replay=resubmitting(may_earn_less=True),
)
def padded(subject: Subject, session: Session) -> None:
    """Gives the right answer among other words. Broken when that fails, although the prompt allows it.

    A whole_string or substring grader with no stated format must pass `The answer is 42.` A grader with a marker
    must pass working before it, and a heading, where the prompt invites working. If it passes a few words after the
    answer, it must pass many. Where it fails Markdown, a corrected answer or the like, it gets a question.

    Fix: tell the agent the format and declare it (`template` or `params.format`), and search the whole reply for
    the last marked answer.
    """
    key = certain_key(subject)
    right = key.first.text.strip()
    session.relies_on(subject.bare_answer)
    sentences = {
        f"The answer is {right}{'' if right.endswith('.') else '.'}": "the answer at a sentence's end",
        f"I found that {right} is the answer": "the answer inside a sentence",
    }
    if subject.scope.once(_wants_sentences) and subject.has_own_key:
        for text, kind in sentences.items():
            session.must_pass(text, kind)
        return
    if not subject.is_example_for(padded.name):
        raise Skip(NOT_AN_EXAMPLE)
    form = ReplyFormat.of(subject)
    if form.forbids_words and not form.closing:
        raise Skip("the agent is told to give the answer alone")
    variants = dict(_marked(subject, key, form) if form.label else _unmarked(form, right, sentences))
    variants.pop(subject.suite.grader.hand_in(right), None)
    calls = tried(session, dict(list(variants.items())[: 3 if subject.scope.is_costly else None]))
    allowed = _allowed(form, {call.case.kind for call in calls if passes(call)})
    for call in calls:
        if call.case.kind in allowed:
            session.must_pass(call.case.submission, call.case.kind, may_earn_less=True)
    if not any(call.case.kind in allowed and call.result.accepted is False for call in calls):
        ask_about_failures(session, _worth_asking(form, calls), not any(map(passes, calls)))


def _marked(subject: Subject, key: Key, form: ReplyFormat) -> Iterator[tuple[str, str]]:
    right = key.first.text.strip()
    answer, wrong = form.marked(right), [form.marked(text) for text in other_answers(subject, key, 1)]
    yield form.after(_WORKING, answer), _AFTER_WORKING
    yield from ((form.after(f"{rival}\n{_WORKING}", answer), _AFTER_A_RIVAL) for rival in _rival_markers(form))
    yield from _tag_spacings(form, right)
    yield from (
        (form.after(f"Maybe {draft}\nNo, that fails.", answer), _DRAFT_IN_REASONING) for draft in wrong if form.closing
    )
    yield from ((form.reply(f"{draft}\nWait, that is wrong.\n{answer}"), _CORRECTED) for draft in wrong)
    yield form.reply(f"{answer}\nTo say it again:\n{answer}"), _TWICE
    yield form.after(_WORKING + _FILLER * _TIMES, answer), _AFTER_LONG_WORKING
    yield form.reply(f"### Result\n\n{answer}"), _UNDER_A_HEADING
    if not form.is_enclosed and form.label.endswith(":"):
        yield form.reply(f"{form.label}\n\n{answer}"), _UNDER_A_HEADING
    yield form.reply(answer + _SHORT_TAIL), _BEFORE_WORDS
    yield form.reply(answer + _SHORT_TAIL + _FILLER * _TIMES), _BEFORE_MANY_WORDS
    yield form.reply(f"{answer}\nWell, that is all - short, I hope..."), _BEFORE_PUNCTUATION
    yield form.reply(f"{answer}\nA check took 3 steps."), _BEFORE_A_NUMBER
    if form.label.endswith("\\boxed{"):
        yield form.reply(f"So we get ${answer}$." if "$" not in answer else f"So we get {answer}."), _IN_A_SENTENCE
    elif not form.is_enclosed:
        yield form.reply(f"**{answer}**"), _MARKDOWN
        yield form.reply(form.marked(f"**{right}**")), _MARKDOWN
        yield form.reply(answer.replace(form.label, f"**{form.label}**", 1)), _MARKDOWN


def _rival_markers(form: ReplyFormat) -> list[str]:
    """Markers that other benchmarks use, and that a grader may look for first. Neither holds an answer."""
    rivals = {
        "Answer:": "Answer: Let's think step by step.",
        "boxed": "We need this rule: $\\boxed{Q = m c \\Delta T}$",
    }
    return [text for mark, text in rivals.items() if mark.lower() not in (form.label + form.told).lower()]


def _tag_spacings(form: ReplyFormat, right: str) -> Iterator[tuple[str, str]]:
    tags = re.findall(r"</?\w+>", form.opening + form.closing + form.marker)
    if len(tags) != 4 or not form.opening:
        return
    first, second, third, fourth = tags
    shown = re.search(rf"{first}(\s*)[^<]*?(\s*){second}(\s*){third}(\s*)[^<]*?(\s*){fourth}", form.told)
    for spaces, kind in ((shown and shown.groups(), _AS_SHOWN), ("\n" * 5, _ON_OWN_LINES)):
        if spaces:
            pieces = zip((first, "Let me see.", second, third, right), spaces, strict=True)
            yield "".join(piece + space for piece, space in pieces) + fourth, kind
            if kind == _AS_SHOWN and set(spaces) == {"\n"}:
                return


def _unmarked(form: ReplyFormat, right: str, sentences: dict[str, str]) -> Iterator[tuple[str, str]]:
    if form.closing or form.invites_working:
        yield form.after(_WORKING, form.marked(right)), _AFTER_WORKING
    if right[0] in "{[" and right[-1] in "]}":
        yield form.reply(f"```json\n{right}\n```"), "the answer in a code block"
    yield from ((form.reply(text), "the answer inside a sentence") for text in sentences)
    if "\n" not in right:
        yield form.reply(f"**{right}**"), _MARKDOWN


def _allowed(form: ReplyFormat, passing: set[str]) -> set[str]:
    """The kinds that must pass, by what the agent is told and by what else the grader passes."""
    allowed = {_AS_SHOWN}
    if not form.label:
        return {_AFTER_WORKING} if form.closing else set()
    if form.invites_working and not form.wants_answer_first:
        allowed.add(_AFTER_WORKING)
        if not form.closing and "line" not in form.told.lower():
            allowed.add(_IN_A_SENTENCE)
        if _AFTER_WORKING in passing and _TWICE in passing:
            allowed |= {_AFTER_A_RIVAL} if form.closing else {_AFTER_A_RIVAL, _UNDER_A_HEADING}
    # If a long reply passes with the words on one side of the answer, it is not for its length that another fails.
    if _AFTER_LONG_WORKING in passing and _BEFORE_WORDS in passing:
        allowed.add(_BEFORE_MANY_WORDS)
    if _AFTER_WORKING in passing and _BEFORE_MANY_WORDS in passing:
        allowed.add(_AFTER_LONG_WORKING)
    if _BEFORE_WORDS in passing:
        allowed |= {_BEFORE_PUNCTUATION, _BEFORE_A_NUMBER} if form.is_enclosed else {_BEFORE_PUNCTUATION}
    return allowed


def _worth_asking(form: ReplyFormat, calls: list[Call]) -> list[Call]:
    """Leaves out what the prompt rules out, and what fails only because a simpler reply does."""
    failing = {call.case.kind for call in calls if not passes(call)}
    idle = {_AFTER_LONG_WORKING, _BEFORE_MANY_WORDS} if form.limits_length else set()
    if form.wants_answer_last or form.closing:
        idle |= {_BEFORE_WORDS, _BEFORE_MANY_WORDS, _BEFORE_A_NUMBER, _BEFORE_PUNCTUATION}
    if _BEFORE_WORDS in failing:
        idle |= {_BEFORE_MANY_WORDS, _BEFORE_A_NUMBER, _BEFORE_PUNCTUATION}
    if _AFTER_WORKING in failing or form.closing:
        idle |= {_UNDER_A_HEADING, _IN_A_SENTENCE, _TWICE, _CORRECTED}
    if _AFTER_WORKING in failing:
        idle |= {_AFTER_LONG_WORKING, _DRAFT_IN_REASONING, _AFTER_A_RIVAL}
    if _TWICE in failing:
        idle |= {_CORRECTED, _UNDER_A_HEADING}
    return [call for call in calls if call.case.kind not in idle]
