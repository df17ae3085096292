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
from abcspec.probes.examples import NOT_AN_EXAMPLE
from abcspec.probes.probe import probe
from abcspec.probes.session import Session, Skip
from abcspec.probes.subject import Subject
from abcspec.probes.text.notations import other_notations
from abcspec.probes.text.strictness import ask_about_failures, passes, tried
from abcspec.probes.text.wrong_answers import certain_key, not_for_metrics

_STRING_TYPES = ("whole_string", "substring")
_SPACINGS, _ACCENTS = ("a line break after it", "spaces around it"), "the other Unicode form of its accents"
_SPACES, _NUMBER = "white space around the answer", "another spelling of a number"
# 15,213 is no way to write the zip code 15213.
_ASKS_FOR_A_LABEL = re.compile(
    r"\b(zip|post(al|code)|codes?|ids?|identifier|pin|port|(tele)?phone|year|version|serial|isbn|sku|password|key)\b"
    r"|\bnumbers?\b(?! of\b)|#",
    re.IGNORECASE,
)


def _proves(suite: Suite, measures: dict[str, Any]) -> list[str]:
    # With letter case undeclared, words were only tried with white space around them.
    tested = suite.grader.params.case_sensitive is not None or all(quantity(k.first.text) for k in suite.keys.values())
    return ["O.a.1"] if tested and suite.grader.type in _STRING_TYPES else []


@probe(
    "equivalent",
    ["O.a.1"],
    expect="accept",
    submissions=("text",),
    otherwise="T.7",
    unfit=not_for_metrics,
    proves=_proves,
    most_calls=40,
    has_minor_questions=True,
)
def equivalent(subject: Subject, session: Session) -> None:
    """Spells the right answer another way. Broken when that fails, although the grader declares it to be the same.

    Letter case, order, tolerance and what `params.ignores` lists are tried where they are declared. A whole_string
    or substring grader must also pass white space around the answer and the other Unicode form of its accents; and,
    unless `params.format` is given, 1,000 for 1000, 42.0 for 42 and .5 for 0.5, except where the prompt asks for an
    id, a code or a year. Any other grader gets a question about those, and about other spellings of a fraction, a
    formula or a choice.

    Fix: normalise both sides before comparing, and compare numbers as numbers.
    """
    key, grader = certain_key(subject), subject.suite.grader
    is_strings, is_example = grader.type in _STRING_TYPES, subject.is_example_for(equivalent.name)
    if not is_strings and not is_example:
        raise Skip(NOT_AN_EXAMPLE)
    session.relies_on(subject.bare_answer)
    right = key.first.text
    is_label = bool(_ASKS_FOR_A_LABEL.search(subject.task.prompt or "")) and right.strip().isdecimal()
    unsure: dict[str, str] = {}
    for kind, text in _respellings(key, right, is_label and key.tolerance(Fraction(0)) is None):
        if text != right and key.accepts(text):
            if (is_strings and subject.has_own_key) or _is_declared(key, kind):
                session.must_pass(grader.hand_in(text), kind)
            else:
                whole = grader.hand_in(right) + "\n" if kind == _SPACINGS[0] else grader.hand_in(text)
                unsure[whole] = _SPACES if kind in _SPACINGS else _ACCENTS if kind == _ACCENTS else _NUMBER
    if is_example and subject.suite.has_real_grader and not subject.scope.is_costly:
        usual = {grader.hand_in(text): kind for kind, text in other_notations(key, grader.template) if text != right}
        calls = tried(session, dict(sorted((usual | unsure).items(), key=lambda pair: pair[1] == _NUMBER)))
        ask_about_failures(session, calls, not any(passes(call) for call in calls if call.case.kind != _SPACES))
    elif is_example and subject.suite.has_real_grader:
        for text, kind in list(unsure.items())[-1:]:
            session.ask(text, kind, expect="accept")


def _is_declared(key: Key, kind: str) -> bool:
    if kind in (*_SPACINGS, _ACCENTS) or "thousands" in kind:
        return False
    # A tolerance says that numbers are compared by value.
    return "zero" not in kind or key.tolerance(Fraction(0)) is not None


def _respellings(key: Key, right: str, is_label: bool) -> Iterator[tuple[str, str]]:
    params = key.params
    yield from zip(_SPACINGS, (right + "\n", f" {right} "), strict=True)
    for form in ("NFD", "NFC"):
        yield _ACCENTS, unicodedata.normalize(form, right)
    if params.case_sensitive is False and "\\" not in right:  # LaTeX's commands have one spelling.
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
