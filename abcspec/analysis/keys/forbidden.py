"""Keys that an agent cannot give if it does as it is told."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from abcspec._util.patterns import lazy_pattern
from abcspec.analysis.keys.demands import Demand, Kind, demands_in, folded
from abcspec.analysis.keys.questions import ChoiceTask, label_of
from abcspec.benchmark.answers.key import Key
from abcspec.benchmark.answers.numbers import Quantity, quantity
from abcspec.benchmark.answers.spelling import as_date, gives_up, has_phrase
from abcspec.benchmark.model import Suite, Task

_PLAIN_LABELS = {"yes", "no", "maybe", "true", "false", "unknown", "unsure", "uncertain", "neither"}
_SHARE_THAT_FITS = 0.5
_LATEX_FRACTION = lazy_pattern(r"(-?)\\[dt]?frac\{(\d+)\}\{(\d+)\}")
_NUMERIC_DATE = lazy_pattern(r"\d{1,4}([-/.])\d\d?\1\d{1,4}")
_EXCEPTION = lazy_pattern(r"\b(?:if|when|unless|other|otherwise|or|also|use)\b", re.IGNORECASE)
_VERBS = r"\b(?:answer|respond|reply|output|say|write|use|return|choose|select|give|express|round)\b"
_TELLING = lazy_pattern(_VERBS, re.IGNORECASE)
_ANOTHER_FORM = lazy_pattern(
    rf"(?:\b(?:if|other)\b.{{0,200}},|otherwise,?) {_VERBS} (?:\w+ ){{0,3}}(?:an?|the|to) (?!\W|word|best)",
    re.IGNORECASE,
)
_IRRATIONAL = lazy_pattern(r"\\sqrt|\\pi\b|[√π]")
_FLOAT_NOISE = Fraction(1, 10**12)
_WHAT_IS_BROKEN: dict[Kind, str] = {
    "letters": "is not among the letters",
    "range": "is outside the range",
    "labels": "is not among the labels",
    "decimals": "has more decimals than the number",
    "exact decimals": "has not the number of decimals",
    "date": "is not in the form of date",
    "word": "is longer than the one word",
}


class Breach(NamedTuple):
    task: Task
    fault: str
    """It continues "an answer that ..."."""
    sentence: str


def breaches(suite: Suite, questions: Sequence[ChoiceTask]) -> Iterator[Breach]:
    instructions = suite.task_set.settings.instructions or ""
    told = suite.grader.params.format
    shared = [demand for text in (instructions, told) if isinstance(text, str) for demand in demands_in(text)]
    by_task = {question.task.id: question for question in questions}
    found: list[tuple[Task, Demand]] = []
    tried, kept = Counter[tuple[str, ...]](), Counter[tuple[str, ...]]()
    for task in suite.tasks:
        if task.unanswerable or not (key := suite.keys.get(task.id)):
            continue
        by_kind: dict[str, list[Demand]] = {}
        own = demands_in(task.prompt or "")
        # A task's own words come before those for all tasks.
        for demand in own if any(_keeps(key, d, by_task.get(task.id)) for d in own) else [*own, *shared]:
            by_kind.setdefault(demand.kind.removeprefix("exact "), []).append(demand)
        for demands in by_kind.values():
            verdicts = [_keeps(key, demand, by_task.get(task.id)) for demand in demands]
            for demand, verdict in zip(demands, verdicts, strict=True):
                if demand.kind == "labels":
                    tried[demand.values] += 1
                    kept[demand.values] += bool(verdict)
            if all(verdict is False for verdict in verdicts) and not _is_excepted(key, task, demands, instructions):
                found.append((task, demands[-1]))
                break
    # Words between commas are a list of labels only if most keys are among them. Each task may have its own list.
    rare = [labels for labels in tried if tried[labels] < 3]
    rare_fit = sum(kept[labels] for labels in rare) >= max(3, 0.8 * sum(tried[labels] for labels in rare))
    for task, demand in found:
        labels = demand.values
        if demand.kind == "labels" and kept[labels] < _SHARE_THAT_FITS * tried[labels]:
            # Where no key fits, the benchmark's own grader may translate them.
            is_plain = set(labels) <= _PLAIN_LABELS and (kept[labels] or _is_compared_as_written(suite, task))
            if not is_plain and not (tried[labels] < 3 and rare_fit):
                continue
        is_whole = demand.kind == "decimals" and labels == ("0",)
        fault = "is not the whole number" if is_whole else _WHAT_IS_BROKEN[demand.kind]
        yield Breach(task, f"{fault} that the agent is told to use", demand.sentence)


def _is_compared_as_written(suite: Suite, task: Task) -> bool:
    return suite.grader.is_built_in and isinstance(task.answers[0], str)


def _is_excepted(key: Key, task: Task, demands: Sequence[Demand], instructions: str) -> bool:
    """Whether another sentence allows the key: "If none fits, answer E", or "Otherwise give a fraction"."""
    text = label_of(key.first.text) or key.first.text.strip()
    for sentence in re.split(r"[.\n]", f"{instructions}\n{task.prompt or ''}"):
        if not (told := _EXCEPTION.search(sentence) and _TELLING.search(sentence)) or re.match(r"\W*\w\)", sentence):
            continue
        rest = sentence[told.end() :]
        if has_phrase(rest, text) or (len(text) > 1 and has_phrase(rest.lower(), text.lower())):
            return True
        is_another = not any(sentence.strip() in demand.sentence for demand in demands)
        if is_another and demands[0].kind != "letters" and _ANOTHER_FORM.search(sentence):
            return True
    return False


def _keeps(key: Key, demand: Demand, question: ChoiceTask | None) -> bool | None:
    """Whether any of the right answers does as told. None where the demand is not about such a key."""
    verdicts = [_text_keeps(answer.text.strip(), key, demand, question) for answer in key.answers]
    return True if True in verdicts else None if None in verdicts else False


def _text_keeps(text: str, key: Key, demand: Demand, question: ChoiceTask | None) -> bool | None:
    values = demand.values
    if not text:
        return None
    if demand.kind == "letters":
        if question and question.right:  # The key may be the option's text or index.
            is_lettered = question.options.label(0) == "A"
            return all(question.options.label(index) in values for index in question.right) if is_lettered else None
        return label in values if (label := label_of(text)) and label.isalpha() else None
    if demand.kind == "labels":
        spellings = [text, *key.first.parts]
        if question and question.right:
            spellings += [s for i in question.right for s in (question.options.texts[i], question.options.label(i))]
        return any(f"{form} ".startswith(f"{label} ") for form in map(folded, spellings) for label in values)
    if demand.kind == "range" and question and question.is_keyed_by_text:
        return None
    if demand.kind != "range" and (question or key.options):
        return None
    if demand.kind == "word":
        return len(text.split()) == 1 if len(key.first.parts) <= 1 else None
    if demand.kind == "date":
        is_date = _NUMERIC_DATE.fullmatch(text) or as_date(text)
        return _has_form(text, values[0]) if is_date and "date_format" not in key.params.ignores else None
    number = quantity(_LATEX_FRACTION.sub(r"\1\2/\3", text.strip("$") if text.endswith("$") else text))
    if not number:
        is_no_number = _IRRATIONAL.search(text) or not (re.search(r"\d", text) or gives_up(text))
        return False if is_no_number and demand.kind == "decimals" and values == ("0",) else None
    if demand.kind == "range":
        return int(values[0]) <= number.value <= int(values[1])
    return _has_decimals(number, key, demand)


def _has_form(text: str, form: str) -> bool:
    shape = re.escape(form).replace("YYYY", r"\d{4}").replace("MM", "(?:0[1-9]|1[0-2])")
    return bool(re.fullmatch(shape.replace("DD", r"[0-3]\d"), text))


def _has_decimals(number: Quantity, key: Key, demand: Demand) -> bool | None:
    places, tolerance = int(demand.values[0]), key.tolerance(number.value)
    if re.search(r"(?i)percent|%|scientific|\bor\b", demand.sentence) and number.unit.strip() != "%":
        return None
    if abs(number.value - round(number.value, places)) > max(tolerance or 0, _FLOAT_NOISE * abs(number.value)):
        return False
    is_spelling_fixed = demand.kind == "exact decimals" and tolerance is None and number.plain
    return not is_spelling_fixed or number.decimals == places
