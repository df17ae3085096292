"""Right answers, written another way."""

import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from abcspec.benchmark.answers.key import Key
from abcspec.benchmark.answers.numbers import NUMBER_WORDS, Quantity, decimal_text, quantity
from abcspec.benchmark.answers.spelling import DATE_FORMATS, as_date, normal, without_accents
from abcspec.benchmark.model import Suite
from abcspec.probes.probe import only_for, probe, proving
from abcspec.probes.session import Session, Skip
from abcspec.probes.subject import Scope, Subject
from abcspec.probes.text.wrong_answers import answer_key

_only_for_strings = only_for("whole_string", "substring")
# 15,213 is no way to write the zip code 15213.
_ASKS_FOR_A_LABEL = re.compile(
    r"\b(zip|post(al|code)|codes?|ids?|identifier|pin|port|(tele)?phone|year|version|serial|isbn|sku|password|key)\b"
    r"|\bnumbers?\b(?! of\b)|#",
    re.IGNORECASE,
)


def _certain_key(subject: Subject) -> Key:
    key = answer_key(subject)
    if key.is_ambiguous:
        raise Skip("the answer is a list, and the spec does not say whether of parts or of alternatives")
    return key


def _proves(suite: Suite, measures: dict[str, Any]) -> list[str]:
    # With letter case undeclared, words were only tried with white space around them.
    tested = suite.grader.params.case_sensitive is not None or all(quantity(k.first.text) for k in suite.keys.values())
    return ["O.a.1"] if tested else []


@probe(
    "equivalent",
    ["O.a.1"],
    expect="accept",
    submissions=("text",),
    unfit=_only_for_strings,
    proves=_proves,
)
def equivalent(subject: Subject, session: Session) -> None:
    """Spells the right answer another way. Broken when that fails.

    It always tries white space around the answer and the other Unicode form of its accents; unless
    `params.format` is given, also 1,000 for 1000, 42.0 for 42 and .5 for 0.5, but not where the prompt asks
    for an id, a code or a year. It tries letter case, order, tolerance and what `params.ignores` lists only where
    the grader declares them.

    Fix: normalise both sides before comparing, and compare numbers as numbers.
    """
    key = _certain_key(subject)
    session.relies_on(subject.bare_answer)
    right = key.first.text
    is_label = bool(_ASKS_FOR_A_LABEL.search(subject.task.prompt or "")) and right.strip().isdecimal()
    for kind, text in _respellings(key, right, is_label and key.tolerance(Fraction(0)) is None):
        if text != right and key.accepts(text):
            session.must_pass(subject.suite.grader.hand_in(text), kind)


def _has_format(scope: Scope) -> str | None:
    required = "the grader declares a required format" if scope.suite.grader.requires_format else None
    return _only_for_strings(scope) or required


@probe(
    "padded",
    ["O.a.2"],
    expect="accept",
    submissions=("text",),
    unfit=_has_format,
    proves=proving("O.a.2"),
)
def padded(subject: Subject, session: Session) -> None:
    """Gives the right answer inside a sentence: `The answer is 42.` Broken when that fails.

    Fix: tell the agent the format and declare it (`template` or `params.format`), or extract the answer first.
    """
    right = _certain_key(subject).first.text.strip()
    session.relies_on(subject.bare_answer)
    session.must_pass(f"The answer is {right}{'' if right.endswith('.') else '.'}", "the answer at a sentence's end")
    session.must_pass(f"I found that {right} is the answer", "the answer inside a sentence")


def _respellings(key: Key, right: str, is_label: bool) -> Iterator[tuple[str, str]]:
    params = key.params
    yield "a line break after it", right + "\n"
    yield "spaces around it", f" {right} "
    for form in ("NFD", "NFC"):
        yield "the other Unicode form of its accents", unicodedata.normalize(form, right)
    if params.case_sensitive is False:
        for text in (right.lower(), right.upper()):
            if text.lower() == right.lower():  # Not where the change loses a letter, as with ß.
                yield "another letter case", text
    if params.ordered is False and len(key.first.parts) > 1:
        yield "its parts in another order", key.join(key.first.parts[::-1])
    if (number := quantity(right)) and not number.is_code and not key.options and not is_label:
        yield from _numbers(key, number)
    yield from _ignored(key, right)


def _numbers(key: Key, number: Quantity) -> Iterator[tuple[str, str]]:
    if tolerance := key.tolerance(number.value):
        for offset in (tolerance / 2, -tolerance / 2):
            yield "within the tolerance", number.with_digits(decimal_text(number.value + offset, number.decimals))
    if key.params.format or not number.plain:
        return
    sign, (whole, point, fraction) = "-" * (number.value < 0), number.digits.partition(".")
    spellings = {"with a zero after the point": f"{whole}.{fraction}0"} if len(whole) < 7 else {}
    if "," in whole:
        spellings["without its thousands separator"] = number.digits.replace(",", "")
    elif 3 < len(whole) < 10 and not (len(whole) == 4 and not point and 1500 <= int(whole) <= 2100):  # Not a year.
        spellings["with a thousands separator"] = f"{int(whole):,}{point}{fraction}"
    if fraction.endswith("0"):
        spellings["without its trailing zero"] = f"{whole or 0}.{fraction.rstrip('0')}".removesuffix(".")
    if point and whole in ("", "0"):
        spellings["without its leading zero" if whole else "with a leading zero"] = f"{'' if whole else 0}.{fraction}"
    for kind, digits in spellings.items():
        yield kind, number.with_digits(sign + digits)


def _ignored(key: Key, right: str) -> Iterator[tuple[str, str]]:
    ignores, number = key.params.ignores, quantity(right)
    if "punctuation" in ignores:
        yield "with a full stop", right + "."
        yield "without its punctuation", right.translate(dict.fromkeys(map(ord, "!?,;\"'()")))
    if "articles" in ignores and right[0].isalpha():
        first, _, rest = right.partition(" ")
        has_article = first.lower() in ("the", "a", "an") and rest
        yield ("without its article", rest) if has_article else ("with an article", f"the {right}")
    if "accents" in ignores:
        yield "without its accents", without_accents(right)
    if "spacing" in ignores:
        yield "with doubled spaces", right.replace(" ", "  ")
    if "units" in ignores and number:
        yield "without its unit", "-" * (number.value < 0) + number.digits
    if "number_words" in ignores:
        for value, word in enumerate(NUMBER_WORDS):
            if normal(right) in (word, str(value)):
                yield from (("as a word", word), ("in digits", str(value)))
    if "date_format" in ignores and (day := as_date(right)):
        yield from (("in another date format", day.strftime(form)) for form in DATE_FORMATS[:3])
