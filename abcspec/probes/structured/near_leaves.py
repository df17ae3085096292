"""Another value for one number, word or flag inside a structure."""

import math
import re
from collections.abc import Iterator
from typing import Any

from abcspec._util.patterns import lazy_pattern
from abcspec.benchmark.answers.spelling import normal
from abcspec.probes.structured.changes import DETAIL, FOREIGN, Change
from abcspec.probes.structured.demands import Demands
from abcspec.probes.structured.near_formulas import is_formula, near_formulas
from abcspec.probes.structured.trees import Path, leaves, put, with_leaves
from abcspec.probes.text.near_words import shifted
from abcspec.probes.text.wrong_answers import OPPOSITES, like

NUMBER = lazy_pattern(r"[-+]?[0-9]{1,30}(?:\.[0-9]{1,30})?")
_DIGITS = lazy_pattern(r"(?<![0-9])[0-9]{1,30}(?:\.[0-9]{1,30})?")
_BULLET = lazy_pattern(r"\s*(?:(?:step )?\d+[.):] +)?", re.IGNORECASE)
_WORD = lazy_pattern(r"[^\W\d_]+")
_FEWEST_WORDS_OF_PROSE = 5
_MOST_LEAVES = 12


def is_prose(leaf: Any) -> bool:
    """Other words may say the same."""
    return isinstance(leaf, str) and len(_WORD.findall(leaf)) >= _FEWEST_WORDS_OF_PROSE and " " in leaf


def as_number(leaf: Any) -> float | None:
    if isinstance(leaf, str):
        return float(leaf) if NUMBER.fullmatch(leaf) else None
    is_number = isinstance(leaf, int | float) and not isinstance(leaf, bool) and abs(leaf) < 1e300
    return float(leaf) if is_number else None


def are_far_apart(one: float, other: float, demands: Demands) -> bool:
    return abs(one - other) > 2 * demands.absolute + max(2 * demands.relative, 0.02) * max(abs(one), abs(other))


def other_leaves(leaf: Any, demands: Demands) -> Iterator[Change]:
    """The plainest change comes first."""
    if isinstance(leaf, bool):
        yield Change("another value", not leaf)
    elif (number := as_number(leaf)) is not None:
        yield Change("another number", _moved(leaf, demands))
        if are_far_apart(number, -number, demands) and abs(number) >= 0.01:
            text = str(leaf).removeprefix("+")
            opposite = (text[1:] if number < 0 else f"-{text}") if isinstance(leaf, str) else -leaf
            yield Change("the opposite sign", opposite)
        if isinstance(leaf, str) and leaf.isdecimal() and are_far_apart(number, float("1" + leaf), demands):
            yield Change("a digit in front", "1" + leaf)
    elif isinstance(leaf, str) and is_formula(leaf.strip(), demands):
        yield from near_formulas(leaf.strip(), demands)
    elif isinstance(leaf, str):
        yield from _other_texts(leaf, demands)


def other_leaf(leaf: Any, demands: Demands) -> Any:
    """The leaf itself, where nothing is surely another value."""
    return next((change.value for change in other_leaves(leaf, demands) if not change.doubt), leaf)


def all_wrong(value: Any, demands: Demands) -> Any:
    return with_leaves(value, {path: other_leaf(leaf, demands) for path, leaf in leaves(value)})


def with_every_leaf_changed(value: Any, demands: Demands, doubt: str | None) -> Iterator[Change]:
    if len(found := leaves(value)) > 1 and not all(is_prose(leaf) for _, leaf in found):
        changed = all_wrong(value, demands)
        # 0, 1 and 1, 0 may be one set.
        if {str(leaf) for _, leaf in leaves(changed)} != {str(leaf) for _, leaf in found}:
            yield Change(FOREIGN, changed, doubt)


def with_one_leaf_changed(value: Any, demands: Demands, what: str, doubt: str | None) -> Iterator[Change]:
    """Every chosen leaf gets its plainest change before any gets a second."""
    options = [(path, leaf, other_leaves(leaf, demands)) for path, leaf in chosen(leaves(value), demands)]
    for _ in range(3):
        for path, leaf, others in options:
            if change := next(others, None):
                is_free = is_prose(leaf) and not demands.gives(leaf) and any(isinstance(step, str) for step in path)
                asked = doubt or change.doubt or (DETAIL if is_free else None)
                yield Change(f"{what} changed: {change.kind}", put(value, path, change.value), asked)


def chosen(found: list[tuple[Path, Any]], demands: Demands) -> list[tuple[Path, Any]]:
    """The last and the first, which loops most often miss; then one of each field, and a few more by chance."""
    middle = found[1:-1]
    middle = demands.dice("leaves").sample(middle, min(len(middle), 20 * _MOST_LEAVES))
    fields = {tuple(step for step in path if isinstance(step, str)): (path, leaf) for path, leaf in middle}
    picked = dict([*found[-1:], *found[:1], *fields.values(), *middle[:2]])
    return list(picked.items())[:_MOST_LEAVES]


def _moved(leaf: Any, demands: Demands) -> Any:
    """By more than any usual tolerance, and written in the same way."""
    number, text = float(leaf), str(leaf)
    step = max(abs(number) / 20, 3 * demands.absolute, 3 * demands.relative * abs(number))
    if isinstance(leaf, float):
        return round(number + math.copysign(max(step, 0.6), number), 6)
    if "." in text:
        return f"{number + math.copysign(max(step, 0.6), number):.{len(text.partition('.')[2])}f}"
    moved = int(leaf) + int(math.copysign(int(step) + 1, number))
    return str(moved).zfill(len(text)) if isinstance(leaf, str) else moved


def _other_texts(text: str, demands: Demands) -> Iterator[Change]:
    if opposite := OPPOSITES.get(normal(text)):
        yield Change("another value", like(text, opposite))
        return
    start = bullet.end() if (bullet := _BULLET.match(text)) else 0
    if number := _DIGITS.search(text, start):
        is_of_a_date = text[number.end() :][:1] in ("-", "/", ":") and number[0].isdecimal()
        moved = str(int(number[0]) + 1).zfill(len(number[0])) if is_of_a_date else _moved(number[0], demands)
        yield Change("another number in it", text[: number.start()] + moved + text[number.end() :])
    if word := max(_WORD.finditer(text, start), key=lambda match: len(match[0]), default=None):
        if (other := shifted(word[0])) != word[0]:
            yield Change("another word", text[: word.start()] + other + text[word.end() :])
        if text[-1].isascii() and text[-1].isalpha() and not is_prose(text):
            yield Change("the start of a longer word", text + "wick")
