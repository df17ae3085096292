"""One task's answer key: which texts are surely right, and which might be."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from string import ascii_uppercase
from typing import Any, NamedTuple

from abcspec.benchmark.answers.far_off import far_off_test
from abcspec.benchmark.answers.numbers import exact, quantity
from abcspec.benchmark.answers.spelling import normal
from abcspec.benchmark.select import as_text
from abcspec.spec.params import Params

_LOOSEST = ("punctuation", "articles", "accents", "number_words", "date_format")
_UNDECLARED_PERCENT = 1
_TRUTH = dict.fromkeys(("yes", "true", "y", "t", "1", "correct"), True)
_TRUTH |= dict.fromkeys(("no", "false", "n", "f", "0", "incorrect", "none"), False)
_BETWEEN_WORDS = re.compile(r"[\s,;]+")


class Answer(NamedTuple):
    text: str
    parts: tuple[str, ...]


class Key:
    def __init__(
        self,
        values: Sequence[Any],
        params: Params,
        choices: Any = None,
        alternatives_at: str | None = None,
        split_text: bool = True,
    ) -> None:
        self.params = params
        declares_lists = params.ordered is not None or "separator" in params.model_fields_set
        self._split_text = declares_lists and split_text
        self.is_ambiguous = not declares_lists and any(isinstance(v, list) and len(v) > 1 for v in values)
        """A JSON list may hold the parts of one answer, or alternatives, and the spec does not say which."""
        readings = [answer for value in values for answer in self._read(value, alternatives_at)]
        if self.is_ambiguous:
            readings += [Answer(part, (part,)) for answer in readings for part in answer.parts]
        self.answers = list(dict.fromkeys(readings))
        self.options = _options(choices)
        self._labels = [as_text(label) for label in choices] if isinstance(choices, dict) else ascii_uppercase
        self.right_options = {index for answer in self.answers for index in self._options_named(answer.text)}

    @property
    def first(self) -> Answer:
        return self.answers[0]

    @property
    def is_single(self) -> bool:
        """The usual key: one answer, of one part."""
        return not self.options and len(self.answers) == 1 and len(self.first.parts) <= 1

    def join(self, parts: Sequence[str]) -> str:
        return self.params.separator.join(parts)

    def accepts(self, text: str) -> bool:
        """Whether the text is a right answer, by what the grader declares and no more."""
        if any(self._matches(text, answer, self.same, self.params.ordered is not False) for answer in self.answers):
            return True
        if not self.right_options:
            return False
        named = self._options_named(text, by_index=False)
        return len(named) == 1 and named <= self.right_options

    def might_accept(self, text: str) -> bool:
        """Whether any usual reading makes the text a right answer. Probes call only the rest wrong."""
        return not _quick_test(self)(text) and self.has_right_reading(text)

    def has_right_reading(self, text: str) -> bool:
        """`might_accept`, without its short cut."""
        if self.is_single:
            is_in_any_order = self.params.ordered is not True and self._same_words(text, self.first.text)
            return is_in_any_order or self._alike(text, self.first.text)
        if self.accepts(text):
            return True
        if self.right_options and (named := self._options_named(text)):
            return bool(named & self.right_options)
        ordered = self.params.ordered is True
        return any(
            self._matches(text, answer, self._alike, ordered) or (not ordered and self._same_words(text, answer.text))
            for answer in self.answers
        )

    def same(self, given: str, right: str) -> bool:
        params = self.params
        given = normal(given, params.case_sensitive, params.ignores)
        right = normal(right, params.case_sensitive, params.ignores)
        if given == right:
            return True
        ours, theirs = quantity(given), quantity(right)
        if not ours or not theirs or theirs.is_code or ours.is_code:
            return False
        if params.case_sensitive and ours.unit.strip() != theirs.unit.strip() and "units" not in params.ignores:
            return False
        tolerance = self.tolerance(theirs.value)
        is_near = abs(ours.value - theirs.value) <= tolerance if tolerance else ours.value == theirs.value
        return is_near and (ours.units == theirs.units or "units" in params.ignores)

    def tolerance(self, value: Fraction) -> Fraction | None:
        """How far from this value the grader says that a number may be, if it says."""
        absolute, relative = self.params.tolerance, self.params.relative_tolerance
        if absolute is None and relative is None:
            return None
        return max(exact(absolute or 0), exact(relative or 0) * abs(value))

    def names_an_option(self, text: str) -> bool:
        # An index one past the end may be counted from 1.
        return bool(self._options_named(text)) or text.strip() == str(len(self.options))

    def spell_option(self, index: int) -> str:
        """An option, written the way the key writes the right one: in full, by letter, or by index."""
        written = self.first.text.strip()
        if any(self.same(written, option) for option in self.options) or index >= len(self._labels):
            return self.options[index]
        if written.isdecimal() and written not in self._labels:
            return str(index)
        label = self._labels[index]
        return re.sub(r"\w+", lambda match: label.lower() if match[0].islower() else label, written, count=1)

    def _read(self, value: Any, alternatives_at: str | None) -> Iterator[Answer]:
        def alternatives(text: str) -> list[str]:
            if alternatives_at and alternatives_at in text:
                return [piece.strip() for piece in text.split(alternatives_at)]
            return [text]

        if not isinstance(value, list):
            for text in alternatives(as_text(value)):
                yield Answer(text, self._parts(text) if self._split_text else (text,))
            return
        spellings = [alternatives(as_text(part)) for part in value]
        # Every alternative appears at least once, without the full product.
        for turn in range(max(map(len, spellings), default=1)):
            parts = tuple(options[min(turn, len(options) - 1)] for options in spellings)
            yield Answer(self.join(parts), parts)

    def _parts(self, text: str) -> tuple[str, ...]:
        separator = self.params.separator.strip(" ") or None
        return tuple(part.strip() for part in text.split(separator))

    def _matches(self, text: str, answer: Answer, same: Callable[[str, str], bool], ordered: bool) -> bool:
        if len(answer.parts) <= 1:
            return same(text, answer.text)
        # Split afresh, since a part may itself hold the separator.
        given, right = list(self._parts(text)), self._parts(answer.text)
        if len(given) != len(right):
            return False
        return all(map(same, given, right)) if ordered else _pair_off(given, right, same)

    def _alike(self, given: str, right: str) -> bool:
        case_sensitive = self.params.case_sensitive
        if self.same(given, right):
            return True
        ours = normal(unicodedata.normalize("NFKC", given), case_sensitive, _LOOSEST)
        theirs = normal(unicodedata.normalize("NFKC", right), case_sensitive, _LOOSEST)
        truth = _TRUTH.get(theirs.casefold())
        if truth is not None and _TRUTH.get(ours.casefold()) is truth and ours.casefold() != theirs.casefold():
            return True
        first, second = quantity(ours), quantity(theirs)
        if not first or not second:
            return ours.replace(" ", "") == theirs.replace(" ", "")
        if first.units and second.units and first.units != second.units and "units" not in self.params.ignores:
            return False
        if case_sensitive and first.units == second.units and first.unit.strip() != second.unit.strip():
            return False
        # In whole numbers over one denominator, since a large benchmark asks this millions of times.
        unit = first.value.denominator * second.value.denominator
        one, other = first.value.numerator * second.value.denominator, second.value.numerator * first.value.denominator
        if one * 100 == other or one == other * 100:  # As a percentage.
            return True
        gap, largest, params = abs(one - other), max(abs(one), abs(other)), self.params
        if params.tolerance is None and params.relative_tolerance is None:
            return gap * 100 <= largest * _UNDECLARED_PERCENT
        # Some libraries add the two tolerances.
        return gap <= exact(params.tolerance or 0) * unit + exact(params.relative_tolerance or 0) * largest

    def _same_words(self, given: str, right: str) -> bool:
        theirs = _BETWEEN_WORDS.split(normal(right, self.params.case_sensitive, _LOOSEST))
        if len(theirs) <= 1:
            return False
        return sorted(theirs) == sorted(_BETWEEN_WORDS.split(normal(given, self.params.case_sensitive, _LOOSEST)))

    def _options_named(self, text: str, by_index: bool = True) -> set[int]:
        """The options that a text may mean: by their own words first, then by letter, then by index."""
        if not self.options:
            return set()
        if in_full := {index for index, option in enumerate(self.options) if self.same(text, option)}:
            return in_full
        mark = normal(text, self.params.case_sensitive).strip("()")
        labels = [normal(label, self.params.case_sensitive) for label in self._labels[: len(self.options)]]
        if mark in labels:
            return {labels.index(mark)}
        if by_index and mark.isascii() and mark.isdecimal() and len(mark) < 4 and int(mark) < len(self.options):
            return {int(mark)}
        return set()


@lru_cache(maxsize=64)
def _quick_test(key: Key) -> Callable[[str], bool]:
    params, right = key.params, key.first.text
    loose = normal(right, False, _LOOSEST)
    number = quantity(right)
    is_words = any(map(str.isalpha, loose)) and not any(map(quantity, (loose, normal(right, False, params.ignores))))
    is_plain = loose == right.lower() if number else is_words
    if not (key.is_single and right.isascii() and is_plain) or loose in _TRUTH:
        return lambda text: False
    is_declared = params.tolerance is not None or params.relative_tolerance is not None
    relative = (params.relative_tolerance or 0) if is_declared else _UNDECLARED_PERCENT / 100
    return far_off_test(right, number, params.tolerance or 0, relative)


def _options(choices: Any) -> list[str]:
    if isinstance(choices, dict):
        return [as_text(option) for option in choices.values()]
    return [as_text(option) for option in choices if option is not None] if isinstance(choices, list) else []


def _pair_off(given: list[str], right: Sequence[str], same: Callable[[str, str], bool]) -> bool:
    """Whether each part has a partner of its own. Numbers are sorted, so that a tolerance pairs neighbours."""

    def order(part: str) -> Fraction:
        return number.value if (number := quantity(part)) else Fraction(0)

    unpaired = sorted(given, key=order)
    for part in sorted(right, key=order):
        partner = next((candidate for candidate in unpaired if same(candidate, part)), None)
        if partner is None:
            return False
        unpaired.remove(partner)
    return True
