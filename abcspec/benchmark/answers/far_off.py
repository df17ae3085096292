"""A quick test that settles most wrong answers. A large benchmark asks about millions, and reading one is slow."""

import re
import string
from collections.abc import Callable
from math import isclose

from abcspec.benchmark.answers.numbers import NUMBER_WORDS, Quantity

# No reading adds or drops any other character: only spaces, punctuation and the letters of articles.
_DROPPABLE = (string.whitespace + string.punctuation + "\x1c\x1d\x1e\x1f" + "thean").encode()
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]{1,15})?(?:e[0-9])?")
_NUMERAL = re.compile("|".join(["[0-9]", *NUMBER_WORDS]))
# Two numbers, or two words that are no articles.
_NO_QUANTITY = re.compile(r"[0-9][^0-9\s]*\s[^0-9]*[0-9]|\b(?!the\b|an\b)[a-z]{2,} (?!the\b|an\b)[a-z]{2}")


def far_off_test(right: str, number: Quantity | None, absolute: float, relative: float) -> Callable[[str], bool]:
    """For an answer in ASCII that is no date, truth value or number word. The test is true only for what is wrong."""
    own, value = _characters(right.lower()), float(number.value) if number else 0

    def is_far_off(text: str) -> bool:
        if number and _PLAIN_NUMBER.fullmatch(text):
            given = float(text)
            # With room for rounding, and for either number's being a percentage.
            slack = absolute + (relative + 1e-9) * max(abs(given), abs(value))
            is_percentage = isclose(given * 100, value) or isclose(value * 100, given)
            return abs(given - value) > slack * (1 + 1e-9) and not is_percentage
        if not text.isascii() or _characters(lowered := text.lower()) == own:
            return False
        return not (number and _NUMERAL.search(lowered)) or bool(_NO_QUANTITY.search(lowered))

    return is_far_off


def _characters(lowered: str) -> list[int]:
    return sorted(lowered.encode().translate(None, _DROPPABLE))
