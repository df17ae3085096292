"""A grader's multiple-choice tasks, each with the options that its key names."""

import re
from collections import Counter
from string import ascii_uppercase
from typing import NamedTuple

from abcspec._util.patterns import lazy_pattern
from abcspec.analysis.keys import option_lists
from abcspec.analysis.keys.option_lists import OptionList
from abcspec.benchmark.answers.key import Key
from abcspec.benchmark.answers.spelling import gives_up, normal
from abcspec.benchmark.model import Benchmark, Suite, Task
from abcspec.benchmark.select import per_task
from abcspec.spec.graders import BUILT_IN_TYPES

_LABEL = lazy_pattern(r"(?i:option |choice )?[(\[（]?([A-Za-z]|\d\d?)[)\]）]?[.:]?")
_LABEL_AND_TEXT = lazy_pattern(r"[(\[]?([A-Za-z])[.:)\]] ?(\S.*)", re.DOTALL)
_LETTERS = lazy_pattern(r"[A-Z](?:[ ,;、]{0,2}[A-Z]){1,9}")
_WORKED_EXAMPLE = lazy_pattern(r"(?i:example)|(?:Answer|A): *\(?[A-Z]\)?\.?$", re.MULTILINE)
_BY_LABEL, _BY_TEXT, _FROM_0, _FROM_1 = _READINGS = ("label", "text", "index from 0", "index from 1")
_MOST_TO_VOTE = 2_000
_SHARE_THAT_FITS = 0.6


class ChoiceTask(NamedTuple):
    task: Task
    options: OptionList
    right: frozenset[int] | None
    """Empty where the key names none of the options, and None where it cannot be told which."""
    is_keyed_by_text: bool
    is_declared: bool


def keyed_suites(benchmark: Benchmark) -> list[Suite]:
    """The graders that compare a reply with a key."""
    return [s for s in benchmark.suites_of(*BUILT_IN_TYPES, "llm_judge") if s.grader.submission == "text" and s.keys]


def questions(benchmark: Benchmark) -> list[tuple[Suite, list[ChoiceTask]]]:
    """For `Benchmark.once`."""
    return [(suite, _questions(suite)) for suite in keyed_suites(benchmark)]


def label_of(text: str) -> str | None:
    """`C` for `c`, `(C)` or `C.`."""
    return found[1].upper() if len(text) < 16 and (found := _LABEL.fullmatch(text.strip())) else None


def _questions(suite: Suite) -> list[ChoiceTask]:
    instructions = suite.task_set.settings.instructions or ""
    for_all = None if _WORKED_EXAMPLE.search(instructions) else option_lists.in_text(instructions)
    for_all = for_all if for_all and for_all.label(0) == "A" else None
    listed = [
        (task, key, *found)
        for task in suite.tasks
        if (key := suite.keys.get(task.id))
        and not task.unanswerable
        and (found := _options_of(suite, task, key, for_all))
    ]
    # Whether `2` is an option's text, its label or its index shows only across the tasks.
    voters = listed[:: len(listed) // _MOST_TO_VOTE + 1]
    named = [[way for way in _READINGS if _named(key, options, way)] for _, key, options, _ in voters]
    votes = Counter(way for ways in named for way in ways)
    ways = sorted(_READINGS, key=lambda way: -votes[way])
    fits = {way for way in _READINGS if votes[way] >= _SHARE_THAT_FITS * len(voters)}
    is_base_unknown = ways[0] == _FROM_0 and votes[_FROM_0] == votes[_FROM_1]
    # An index is a reading only where it is the usual one: any small number would fit it.
    ways = [way for way in ways if way in (_BY_LABEL, _BY_TEXT) or (way == ways[0] and way in fits)]
    found_questions = []
    for task, key, options, is_declared in listed:
        way, right = next(((way, own) for way in ways if (own := _named(key, options, way))), ("", None))
        is_numbered = options.label(0).isdigit()
        if not is_declared and not fits and (is_numbered or way != _BY_LABEL) and not _is_next_letter(key, options):
            continue
        if way == _FROM_0 and is_base_unknown and not is_declared:
            right = None
        elif not right and _is_stray(key, options, ways[0]):
            right = frozenset()
        found_questions.append(ChoiceTask(task, options, right, way == _BY_TEXT, is_declared))
    return found_questions


def _options_of(suite: Suite, task: Task, key: Key, for_all: OptionList | None) -> tuple[OptionList, bool] | None:
    # `choices: [A, B, C, D]` declares only the labels.
    if key.options and any(label_of(text) != chr(65 + index) for index, text in enumerate(key.options)):
        declared = option_lists.in_value(per_task(suite.grader.params.choices, task.record))
        return (declared, True) if declared else None
    stored = option_lists.in_record(task.record)
    if stored and (stored.labels or stored.texts[0].strip() not in (task.prompt or "")):
        return stored, False
    shown = option_lists.in_text(task.prompt) if task.prompt else None
    # The prompt may show the record's options in another order, and a letter then means the prompt's.
    if shown and (not stored or sorted(map(str.strip, shown.texts)) == sorted(map(str.strip, stored.texts))):
        return shown, False
    return (options, False) if (options := stored or for_all) else None


def _named(key: Key, options: OptionList, way: str) -> frozenset[int]:
    """Empty unless each part of some answer names an option."""
    right: set[int] = set()
    for answer in key.answers:
        found = [_named_by(part.strip(), options, way) for part in answer.parts]
        if all(found):
            right.update(*found)
    return frozenset(right)


def _named_by(text: str, options: OptionList, way: str) -> list[int]:
    if way == _BY_TEXT:
        exact = [index for index, option in enumerate(options.texts) if option.strip() == text]
        return exact or [index for index, option in enumerate(options.texts) if normal(option) == normal(text)]
    if way != _BY_LABEL:
        is_index = text.isascii() and text.isdecimal() and len(text) < 4
        return [index] if is_index and 0 <= (index := int(text) - (way == _FROM_1)) < len(options.texts) else []
    labels = options.labels or tuple(ascii_uppercase[: len(options.texts)])
    if label := label_of(text):
        return [labels.index(label)] if label in labels else []
    if _LETTERS.fullmatch(text):
        letters = list(filter(str.isalpha, text))
        is_set = letters == sorted(set(letters)) and set(letters) <= set(labels)  # Not an order, such as BCA.
        return [labels.index(letter) for letter in letters] if is_set else []
    if (both := _LABEL_AND_TEXT.fullmatch(text)) and both[1].upper() in labels:
        index = labels.index(both[1].upper())
        return [index] if normal(options.texts[index]) == normal(both[2]) else []
    return []


def _is_next_letter(key: Key, options: OptionList) -> bool:
    return (
        options.label(0) == "A" and len(options.texts) > 2 and label_of(key.first.text) == chr(65 + len(options.texts))
    )


def _is_stray(key: Key, options: OptionList, usual_way: str) -> bool:
    """Whether a key that names no option was meant to, and is not the answer to a question of another kind."""
    text = key.first.text.strip()
    if len(key.first.parts) > 1 or not text:
        return False
    if usual_way in (_FROM_0, _FROM_1):
        return text.removeprefix("-").isdecimal()
    if usual_way == _BY_TEXT:
        is_spelt_otherwise = any(key.might_accept(option) or normal(text) in normal(option) for option in options.texts)
        return not is_spelt_otherwise and not gives_up(text)
    if label := label_of(text):
        return label.isdigit() == options.label(0).isdigit()
    # An option that was cut into several at its commas.
    return ", " in text and text in ", ".join(map(str.strip, options.texts))
