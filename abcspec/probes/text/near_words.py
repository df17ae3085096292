"""Texts that a hasty comparison takes for the right one."""

import re
import unicodedata
from collections.abc import Iterator

from abcspec.benchmark.answers.spelling import normal
from abcspec.probes.text.wrong_answers import like

_HIDDEN_IN = {
    "no": "I do not know", "yes": "eyes", "true": "untrue", "false": "falsetto", "correct": "incorrect",
    "valid": "invalid", "possible": "impossible", "male": "female", "safe": "unsafe", "equal": "unequal",
    "one": "none", "ten": "often", "six": "sixty", "seven": "seventy", "eight": "eighty", "nine": "ninety",
    "four": "fourteen", "approve": "disapprove", "approved": "disapproved", "eligible": "ineligible",
}  # fmt: skip
# Symbols that a normaliser strips, each with one that changes the meaning.
_SYMBOLS = [
    (r"(?<=\w)\+\+", "#"), (r"(?<=[A-Za-z])#(?!\w)", "++"), (r"(?<=[A-Za-z])(\+\+|#)(?!\w)", ""),
    (r"<=", ">="), (r">=", "<="), (r"<(?![=/A-Za-z])", ">"), (r"(?<![-=\w])>(?!=)", "<"), (r"!=", "=="), (r"==", "!="),
    (r"(?<=[\w)] )\+(?= [\w(])", "-"), (r"(?<=\w)\+(?=\w)", "-"), (r"(?<=\b\w )-(?= \w\b)", "+"),
    (r"(?<=\w)\*(?=\w)", "/"), (r"(?<=\w)\^(?=\w)", "*"), (r"^([A-Z]{1,2})\+$", r"\1-"), (r"^([A-Z]{1,2})-$", r"\1+"),
    (r"(?i)(?<=[\d ])am\b", "pm"), (r"(?i)(?<=[\d ])pm\b", "am"),
]  # fmt: skip
_INFLECTIONS = ("s", "ed", "er", "est", "ing", "ion", "ian", "ese", "ful", "ity", "ly", "al")
_WORD = re.compile(r"[^\W\d_]+")
_NUMBER = re.compile(r"[0-9]+")


def near_words(right: str, case_sensitive: bool | None) -> Iterator[tuple[str, str]]:
    """(kind, text) pairs. Some may be right after all: the caller asks the key.

    No word is dropped or moved, since `Einstein` may do for `Albert Einstein`.
    """
    words = right.split()
    if hiding := _HIDDEN_IN.get(normal(right)):
        yield "inside another word", like(right, hiding)
    elif len(words) <= 3:
        if _is_latin(right[0]):
            yield "at the end of a longer word", ("Non" if right[0].isupper() else "non") + right
        if _is_latin(right[-1]):
            yield "at the start of a longer word", right + "wick"
    if len(words) == 1 and len(right) > 3:
        # Letters that are the answer's own would be a usual abbreviation: Feb for February.
        yield "a piece of it", right[1 : 1 + len(right) // 2]
        yield "its start, with another ending", right[: len(right) // 2] + shifted(right[len(right) // 2 :])
        yield "its end, with another start", shifted(right[: len(right) // 2]) + right[len(right) // 2 :]
        yield "its letters in reverse", right[::-1]
    yield "other letters, of the same length", shifted(right)
    yield from _one_change(right, words)
    yield from _ends(right, words)
    if case_sensitive:
        yield from (("another letter case", text) for text in (right.lower(), right.upper()))


def _ends(right: str, words: list[str]) -> Iterator[tuple[str, str]]:
    """Cut where no abbreviation or stem is: Ca may do for calcium, Feb for February, and learn for learning."""
    if len(words) > 1 and len(words[0]) > 2 and words[0][:2].isalpha():
        yield "only its start", right[:2]
    elif len(right) > 7 and right.isalpha() and not right.lower().endswith(_INFLECTIONS):
        yield "only its start", right[:-3]
    if len(words[-1]) > 4 and all(map(_is_latin, right[-3:])):
        yield "only its end", right[-2:]


def _one_change(right: str, words: list[str]) -> Iterator[tuple[str, str]]:
    for pattern, replacement in () if "".join(words).isalpha() else _SYMBOLS:
        if (changed := re.sub(pattern, replacement, right, count=1)) != right:
            yield "another symbol", changed
    if 1 < len(words) <= 6:
        longest = max(_WORD.finditer(right), key=lambda match: len(match[0]), default=None)
        if longest and len(longest[0]) > 3:
            yield "one word replaced", _spliced(right, longest, shifted(longest[0]))
    if len(words) <= 8 and (numbers := list(_NUMBER.finditer(right))):
        for number in dict.fromkeys([numbers[0], numbers[-1]]):
            yield "another number in it", _spliced(right, number, number[0][:-1] + str((int(number[0][-1]) + 3) % 10))
        if numbers[-1].end() == len(right) and "." not in right:
            yield "a digit after it", right + "1"
        if numbers[0].start() == 0:
            yield "a digit in front", "1" + right
    if token := re.fullmatch(r"(\w+\{)(.+)\}", right):
        yield "a flag with another last character", f"{token[1]}{token[2][:-1]}{shifted(token[2][-1])}}}"
        yield "an empty flag", token[1] + "}"
    if len(words) == 1 and (dot := re.search(r"(?<=\w)\.(?=\w)", right)):
        yield "a letter for its dot, which a pattern matches", _spliced(right, dot, "x")


def _spliced(text: str, match: re.Match[str], replacement: str) -> str:
    return text[: match.start()] + replacement + text[match.end() :]


def _is_latin(character: str) -> bool:
    return character.isalpha() and unicodedata.name(character, "").startswith("LATIN")


def shifted(text: str) -> str:
    """Other characters of the same script, which a grader that keeps only ASCII cannot tell apart."""

    def other(character: str) -> str:
        for first, size in (("a", 26), ("A", 26), ("0", 10)):
            if 0 <= (offset := ord(character) - ord(first)) < size:
                return chr(ord(first) + (offset + 7) % size)
        if _is_latin(character):
            return "x"
        neighbours = (chr(ord(character) + step) for step in (7, -7, 3, -3) if character.isalpha())
        return next((neighbour for neighbour in neighbours if neighbour.isalpha()), character)

    return "".join(map(other, text))
