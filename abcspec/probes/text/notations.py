"""Other usual ways to write a formula, a fraction, a list or a choice, which no spec declares."""

import re
from collections.abc import Iterator
from fractions import Fraction

from abcspec.benchmark.answers.key import Key
from abcspec.benchmark.answers.numbers import decimal_text, quantity

_LONGEST = 200
_FRACTION = re.compile(r"(-?)(?:(\d{1,9})/([1-9]\d{0,8})|\\[dt]?frac\{(\d{1,9})\}\{([1-9]\d{0,8})\})")
_IN_LATEX = [
    (r"\\frac", r"\\dfrac"), (r"\\[dt]frac", r"\\frac"), (r"\\(left|right)(?![a-z])", ""),
    (r"\^(\w)", r"^{\1}"), (r"\^\{(\w)\}", r"^\1"), (r"\\(?:text|mathrm)\{([^{}]*)\}", r"\1"),
    (r"\\[,;!]", ""), (r"^\$(.*)\$$", r"\1"), (r"\\sqrt(\d)", r"\\sqrt{\1}"), (r"\\%", "%"),
]  # fmt: skip
_FORMULA = re.compile(r"(?!.*(?<![\\a-z])[a-z]{4})(?=.*[\w})] ?[-+*=^] ?[\w\\({]).*")
_DATE_OR_RANGE = re.compile(r"\d+(-\d+)+")


def other_notations(key: Key, template: str) -> Iterator[tuple[str, str]]:
    """(kind, text) pairs."""
    right = key.first.text.strip()
    if len(right) > _LONGEST or "\n" in right:
        return
    if "\\boxed" in template and re.fullmatch(r"[\w. ]+", right):
        yield "the answer as LaTeX text", f"\\text{{{right}}}"
    if key.options or re.fullmatch(r"\(?[A-J]\)?", right):
        yield from () if "({answer})" in template else _choices(key, right)
        return
    if "\\" in right or "^" in right:
        yield from (("another spelling in LaTeX", re.sub(old, new, right)) for old, new in _IN_LATEX)
    yield from (("another spelling of a fraction", text) for text in _fractions(right))
    if number := quantity(right):
        if right.isdecimal() and 1 < len(right) < 4:
            # Contests such as AIME write every answer with three digits.
            yield "a number with or without leading zeros", right.zfill(3) if right[0] != "0" else str(int(right))
        if number.value < 0:
            yield "a typographic minus sign", right.replace("-", "−", 1)
    elif _FORMULA.fullmatch(right) and not _DATE_OR_RANGE.fullmatch(right):
        spaced = re.sub(r"(?<=[\w})]) ?([-+=]) ?(?=\S)", r" \1 ", right)
        yield "other spacing in a formula", spaced if spaced != right else re.sub(r" ([-+=]) ", r"\1", right)
    elif "," in right and not re.search(r"[\"']|\d,\d{3}", right) and (right[0] in "([{" or len(key.first.parts) > 1):
        yield "other spacing in a list", right.replace(", ", ",") if ", " in right else right.replace(",", ", ")
    elif key.params.case_sensitive is None and right.lower() in ("yes", "no", "true", "false"):
        yield "yes or no, in another letter case", right.capitalize() if right.islower() else right.lower()


def _fractions(right: str) -> Iterator[str]:
    if match := _FRACTION.fullmatch(right):
        sign, top, bottom = match[1], match[2] or match[4], match[3] or match[5]
        if match[4]:
            yield f"{sign}{top}/{bottom}"
        if 10**6 % (value := Fraction(int(top), int(bottom))).denominator == 0:
            yield sign + decimal_text(value)


def _choices(key: Key, right: str) -> Iterator[tuple[str, str]]:
    letter = right.strip("()")
    if len(letter) != 1 or not letter.isalpha():
        return
    yield "a choice with or without brackets", letter if letter != right else f"({letter})"
    yield "a choice with a full stop", f"{right}."
    for index in key.right_options:
        yield "a choice with its words", f"{right}{'.' * (letter == right)} {key.options[index]}"
