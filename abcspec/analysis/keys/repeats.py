"""Options that one task lists twice, and questions that two tasks key differently."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from abcspec._util.patterns import lazy_pattern
from abcspec.analysis.keys.questions import ChoiceTask
from abcspec.analysis.twins import context
from abcspec.benchmark.answers.numbers import quantity
from abcspec.benchmark.model import Task

Kind = Literal["right", "right by text", "right but for spelling", "wrong"]

# What fills an unused column, or stands for a picture.
_FILLER = lazy_pattern(r"|-+|n/?a|nan|null|[<\[]\W?(?:image|img|figure|audio|video)\W?[>\]]", re.IGNORECASE)
_ABOUT_FORM = lazy_pattern(
    r"punctuat|capitali[sz]|(?:upper|lower).?case|spell|spac(?:e|ing)|indent|print|output|string|written|grammar"
    r"|format|sentence|abbreviat|significant|simplest|lowest terms|notation|syntax|python|regex|regular expr|```",
    re.IGNORECASE,
)
_REFERS_TO_OTHERS = lazy_pattern(r"\b(?:above|below|both|neither|[A-E] (?:and|or) [A-E])\b|以上|上述", re.IGNORECASE)


class Repeat(NamedTuple):
    kind: Kind
    indexes: list[int]


def repeat_in(question: ChoiceTask) -> Repeat | None:
    """The worst one. Letter case and symbols tell options apart: `Co` and `CO`, `C` and `C#`, `5` and `-5`."""
    texts, right = question.options.texts, question.right or frozenset()
    if len(set(map(_loose, texts))) == len(texts):
        return None
    is_about_form = bool(_ABOUT_FORM.search(question.task.prompt or ""))
    groups = _groups(texts, _tidy if not is_about_form else str if any(map(_is_spaced, texts[1:])) else str.strip)
    for group in groups:
        if right & set(group) and question.is_keyed_by_text:
            return Repeat("right by text", group)
        if right & set(group) and not right >= set(group):
            return Repeat("right", group)
    if groups:
        return Repeat("wrong", groups[0])
    alike = [] if is_about_form else _groups(texts, _loose)
    # Where several options differ only so, or only short symbols do, that difference is what is asked.
    if len(alike) == 1 and len(group := alike[0]) == 2 < len(texts) and len(right & set(group)) == 1:
        first, second = (_tidy(texts[index]) for index in group)
        if quantity(first) or (len(first) > 3 and first[1:] == second[1:]):
            return Repeat("right but for spelling", group)
    return None


def keyed_differently(questions: Sequence[ChoiceTask]) -> Iterator[tuple[Task, str]]:
    """Tasks with one question and the same options in another order, whose keys name different options."""
    by_options: dict[frozenset[str], list[ChoiceTask]] = {}
    for question in questions:
        if question.right and question.task.prompt:
            by_options.setdefault(frozenset(map(str.strip, question.options.texts)), []).append(question)
    for texts, sharing in by_options.items():
        if len(sharing) < 2 or any(map(_REFERS_TO_OTHERS.search, texts)):
            continue
        by_stem: dict[str, list[ChoiceTask]] = {}
        for question in sharing:
            by_stem.setdefault(_stem(question), []).append(question)
        for stem, group in by_stem.items():
            keyed = [", ".join(sorted(q.options.texts[index].strip() for index in q.right or ())) for q in group]
            if stem and len(set(keyed)) > 1 and len({question.options.texts for question in group}) > 1:
                yield from zip((question.task for question in group), keyed, strict=True)


def _stem(question: ChoiceTask) -> str:
    """The prompt without the options, and the record's other texts, such as a passage or a picture's name."""
    task, texts = question.task, question.options.texts
    prompt = task.prompt or ""
    for text in sorted(texts, key=len, reverse=True):
        before, _, after = prompt.rpartition(text.strip() or "\0")
        prompt = before + after
    rest = [value for value in context(task).values() if isinstance(value, str | int) and value not in texts]
    return f"{' '.join(prompt.split())} {rest}" if prompt.strip() else ""


def _groups(texts: Sequence[str], form: Callable[[str], object]) -> list[list[int]]:
    groups: dict[object, list[int]] = {}
    for index, text in enumerate(texts):
        if not _FILLER.fullmatch(text.strip()):
            groups.setdefault(form(text), []).append(index)
    return [group for group in groups.values() if len(group) > 1]


def _is_spaced(text: str) -> bool:
    return text != text.strip()


def _tidy(text: str) -> str:
    """Without what a reader overlooks: spacing within a line, and a full stop after a word."""
    text = unicodedata.normalize("NFC", text).strip()
    return text if "\n" in text else re.sub(r"(?<=[^\W\d]{2})[.。]$", "", " ".join(text.split()))


def _loose(text: str) -> object:
    text = " ".join(text.split()).rstrip(".。")
    if text[-1:].isdigit() and not text.isdigit() and (number := quantity(text)) and not number.units:
        return str(number.value)
    return (text if text.isascii() else unicodedata.normalize("NFC", text)).casefold()
