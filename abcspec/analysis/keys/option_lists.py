"""The options of a multiple-choice task, wherever they stand: in a field, in columns, or in the prompt's text."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from string import ascii_uppercase
from typing import Any, NamedTuple

from abcspec._util.patterns import lazy_pattern
from abcspec.benchmark.select import Record, as_text
from abcspec.spec.fields import as_written

_LIST_FIELD = lazy_pattern(r"(answer|mc|multiplechoice)?(options|choices|alternatives)(list)?|endings|candidates")
_COLUMN = lazy_pattern(r"(op|opt|option|choice|ans|answer|ending|sol|)([a-z]|\d\d?)")
_AT_LINE_START = lazy_pattern(
    r"^[ \t]*(?:[-*] )?(\**(?:[(\[（]|Option |Choice )?)([A-Za-z]|\d\d?)"
    r"(\.(?![A-Za-z]\.)\**|[)\]）:：．、]\**| [-–] ) ?",
    re.MULTILINE,
)
_IN_A_LINE = lazy_pattern(r"(?<![^\s:：?？。,;，；{$])([(\[（]?)([A-Za-z]|\d)([)\]）．、]|[.:](?= )) ?")
_SECOND_LABEL = lazy_pattern(r"[Bb12](?:[)\]）．、.:：]| [-–] )")
_END_OF_OPTIONS = lazy_pattern(r"\n\s*\n|\n\W*(?:answer|respond|reply|choose|select|答案)", re.IGNORECASE)
_ASKS_FOR_A_CHOICE = lazy_pattern(r"\b(?:options?|choices?|choose|select|pick|which)\b", re.IGNORECASE)
_END_OF_PROMPT = 8_000
_AFTER_OPTIONS = 400
_DEEPEST_FIELD = 2


class OptionList(NamedTuple):
    texts: tuple[str, ...]
    """With their spacing, but without their labels."""
    labels: tuple[str, ...] = ()
    """In capitals. Empty where the options are a bare list."""

    def label(self, index: int) -> str:
        return self.labels[index] if self.labels else ascii_uppercase[index] if index < 26 else str(index + 1)


def in_value(value: Any) -> OptionList | None:
    """A list of texts or of `{label, text}`, a mapping from labels, a pair of such lists, or one text."""
    if isinstance(value, str):
        return in_text(value) or in_value(_listed_in(value))
    if isinstance(value, dict):
        if isinstance(texts := value.get("text"), list):
            labels = value.get("label")
            is_labelled = isinstance(labels, list) and len(labels) == len(texts)
            return _options(texts, value["label"] if is_labelled else ())
        return _options(list(value.values()), list(value)) if all(len(str(label)) <= 2 for label in value) else None
    if not isinstance(value, list) or not value:
        return None
    if not isinstance(value[0], dict):
        return _without_labels(_options(value))
    if not all(isinstance(entry, dict) and "text" in entry for entry in value):
        return None
    labels = [entry.get("label") for entry in value]
    return _options([entry["text"] for entry in value], labels if all(isinstance(x, str) for x in labels) else ())


def in_record(record: Record, depth: int = 1) -> OptionList | None:
    lists, columns, labels = _option_fields(tuple(record))
    for name in lists:
        if found := in_value(record[name]):
            return found
    if columns:
        return _options([record[name] for name in columns], labels)
    if depth < _DEEPEST_FIELD:
        for value in record.values():
            if isinstance(value, dict) and (found := in_record(value, depth + 1)):
                return found
    return None


def in_text(text: str) -> OptionList | None:
    """The last list in the text, since those before it belong to worked examples."""
    text = text[-_END_OF_PROMPT:].replace("\r\n", "\n")
    if not _SECOND_LABEL.search(text):
        return None
    by_line = _last_run(text, _AT_LINE_START)
    is_settled = len(by_line) > 2 and by_line[0][2] == "A"
    by_word = [] if is_settled else _last_run(text, _IN_A_LINE)
    if by_line and by_word:
        # The second may be the same list with two options on a line, or what an option says: "D. (A) and (B)".
        is_fuller = by_word[0].start(2) == by_line[0].start(2) and len(by_word) > len(by_line)
        is_later = "\n" in text[by_line[-1].end() : by_word[0].start()] and by_line[0][2].isdigit()
        by_line = [] if is_fuller or is_later else by_line
    if not (run := by_line or by_word):
        return None
    if run[0][2].isdigit() and not _ASKS_FOR_A_CHOICE.search(text):
        return None
    texts = [text[mark.end() : following.start()] for mark, following in pairwise(run)]
    texts = [option.rstrip("\n") if by_line else option.rstrip().rstrip(",;，；") for option in texts]
    rest = text[run[-1].end() :]
    last = _END_OF_OPTIONS.split(rest, 1)[0] if any("\n" in option for option in texts) else rest.partition("\n")[0]
    # Clauses of a passage are lettered too, and much follows them.
    if not by_line and len(rest) > _AFTER_OPTIONS + 2 * max(map(len, texts)):
        return None
    texts.append(last.rstrip("\n") if by_line else last.rstrip())
    # A sentence that names them, as in "(A), (B) or (C)", lists no options.
    if not by_line and any(option.strip(" ,/-–") in ("", "or", "and", "to", "through") for option in texts[:-1]):
        return None
    return OptionList(tuple(texts), tuple(mark[2].upper() for mark in run))


def _last_run(text: str, pattern: re.Pattern[str]) -> list[re.Match[str]]:
    """Marks of one style that count up from the first label. Letters come before numbers."""
    open_runs: dict[tuple[str, str, int], list[re.Match[str]]] = {}
    runs = []
    for mark in pattern.finditer(text):
        opening, label, closing = mark.groups()
        number = int(label) + 1000 if label.isdigit() else ord(label)
        if (run := open_runs.pop((opening, closing, number), None)) is not None:
            run.append(mark)
        elif label in ("A", "a", "0", "1"):
            runs.append(run := [mark])
        else:
            continue
        open_runs[opening, closing, number + 1] = run
    runs = [run for run in runs if len(run) > 1]
    if sum(len(run) == 2 and run[0][3] in ":：" for run in runs) > 1:  # Two speakers, who take turns.
        runs = [run for run in runs if len(run) > 2 or run[0][3] not in ":："]
    return max(runs, key=lambda run: (run[0][2] == "A", run[0][2] == "a", run[-1].start()), default=[])


@lru_cache(maxsize=256)
def _option_fields(names: tuple[str, ...]) -> tuple[list[str], list[str], Sequence[str]]:
    """The fields that may hold a list of options; the columns that hold one each, and their labels."""
    plain = {name: re.sub(r"[\W_]", "", str(name).lower()) for name in names}
    families: dict[str, dict[str, str]] = {}
    for name, word in plain.items():
        if column := _COLUMN.fullmatch(word):
            families.setdefault(column[1], {})[column[2].upper()] = name
    lists = [name for name, word in plain.items() if _LIST_FIELD.fullmatch(word)]
    for prefix, family in families.items():
        for first in "A01" if prefix else "A":
            labels: list[str] = []
            while (label := chr(65 + len(labels)) if first == "A" else str(int(first) + len(labels))) in family:
                labels.append(label)
            # Fields named `a` and `b` are more often a sum's two numbers.
            if len(labels) >= (2 if prefix or family.get("A") == "A" else 4):
                return lists, [family[label] for label in labels], labels if first == "A" else ()
    return lists, [], ()


def _options(values: Sequence[Any], labels: Sequence[Any] = ()) -> OptionList | None:
    texts = [value if isinstance(value, str) else _cell(value) for value in values]
    while texts and not texts[-1].strip():  # A table has as many columns as its longest list.
        texts.pop()
    marks = tuple(str(label).strip().upper() for label in labels[: len(texts)])
    return OptionList(tuple(texts), marks) if len(texts) > 1 else None


def _cell(value: Any) -> str:
    return "" if value is None or value != value else as_text(as_written(value))


def _without_labels(options: OptionList | None) -> OptionList | None:
    """For a list such as `["(A) oak", "(B) ash"]`."""
    if not options or not (first := _AT_LINE_START.match(options.texts[0])) or first[2] not in "Aa":
        return options
    marks = [mark for text in options.texts if (mark := _AT_LINE_START.match(text))]
    if len(marks) < len(options.texts) or marks[1][2] not in "Bb":
        return options
    return OptionList(tuple(mark.string[mark.end() :] for mark in marks), tuple(mark[2].upper() for mark in marks))


def _listed_in(text: str) -> list[Any] | None:
    """A table's cell holds a list as JSON or Python writes it."""
    if not text.startswith("["):
        return None
    from abcspec.analysis.keys.literals import literal

    value = literal(text)
    return value if isinstance(value, list) else None
