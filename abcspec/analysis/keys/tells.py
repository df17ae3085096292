"""Ways to pick a key without knowing it, each tested against chance."""

import random
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from abcspec.analysis.keys.questions import ChoiceTask
from abcspec.benchmark.answers.chance import binomial_tail
from abcspec.benchmark.answers.numbers import quantity
from abcspec.benchmark.answers.spelling import normal
from abcspec.benchmark.model import Suite, Task

FEWEST_TASKS = 6
POSITION = "position"
_SIGNIFICANCE = 0.001
"""For all the tells together, half of it for those of options and half for those of order."""
_LEAST_GAIN = 0.05
_NEARLY_ALWAYS = 0.8
"""How much of the way from chance to certainty a tell must go, if it is rare or rests on the tasks' order."""
_MOST_TASKS = 5_000
_MOST_POSITIONS = 10
_MOST_LABELS = 12
_MARKS = {
    ("spacing", "a space at its start"): r"\A\s",
    ("spacing", "a space at its end"): r"\s\Z",
    ("spacing", "a double or unusual space"): r"\S  +\S|[\t\xa0\u2000-\u200b\u3000]",
    ("punctuation", "a closing mark"): r"[.!?;。]\s?\Z",
    ("punctuation", "a comma"): r"[,，]",
    ("punctuation", "brackets"): r"[(\[（]",
    ("punctuation", "quotes"): r"[\"“`]|\A\s?'",
    ("punctuation", "markup"): r"[*$✓✔]|\A\s?_|</\w",
    ("letter case", "a capital at its start"): r"\A\s*[A-ZÀ-ÞΑ-ΩА-Я]",
    ("letter case", "only capitals"): r"\A(?=[^A-Z]*[A-Z]{2})[^a-z]*\Z",
    ("wording", "a digit"): r"\d",
    ("wording", "`all of the above`"): r"(?i)\ball of the(?:se| above)\b|以上(?:都|均|皆)(?:是|对|正确)",
    ("wording", "`none of the above`"): r"(?i)\bnone of the(?:se| above)\b|以上(?:都|均|皆)不",
    ("wording", "`always` or `never`"): r"(?i)\b(?:always|never)\b",
}


class Tell(NamedTuple):
    sign: str
    """What gives the keys away, such as `length`."""
    method: str
    """How to use it. Reports made for sharing mask this."""
    share: float
    """Of the tasks where it applies, those that it gets right."""
    chance: float
    reach: float
    """The share of the tasks where it applies."""
    example: Task


class _Trials:
    def __init__(self) -> None:
        self.tasks = 0
        self.hits: list[Task] = []
        self.expected_hits = self.score = self.chance_score = 0.0


def option_tells(questions: Sequence[ChoiceTask]) -> list[Tell]:
    """The best of each sign. By chance, each option of a task is as likely as the others to be the right one."""
    # Tasks with the same options and key are one piece of evidence: else `yes` being common would tell of length.
    distinct = list({(q.options.texts, q.right): q for q in questions if q.right and len(q.right) == 1}.values())
    if len(distinct) < FEWEST_TASKS:
        return []
    sample = random.Random(0).sample(distinct, _MOST_TASKS) if len(distinct) > _MOST_TASKS else distinct
    marks = [(sign, mark, re.compile(pattern).search) for (sign, mark), pattern in _MARKS.items()]
    tallies: dict[tuple[str, str], _Trials] = {}
    seen: set[tuple[frozenset[str], str]] = set()
    for question in sample:
        texts, right = question.options.texts, min(question.right or [0])
        picks = list(_by_position(question))
        if (content := (frozenset(texts), texts[right])) not in seen:
            seen.add(content)
            picks += _by_form(texts, marks)
        for sign, method, picked in picks:
            if 0 < len(picked) < len(texts):
                tally = tallies.get((sign, method)) or tallies.setdefault((sign, method), _Trials())
                tally.tasks += 1
                tally.expected_hits += len(picked) / len(texts)
                tally.chance_score += 1 / len(texts)
                if right in picked:
                    tally.hits.append(question.task)
                    tally.score += 1 / len(picked)
    best: dict[str, Tell] = {}
    for (sign, method), tally in sorted(tallies.items(), key=lambda pair: pair[1].chance_score - pair[1].score):
        hits, tasks, gain = len(tally.hits), tally.tasks, tally.score - tally.chance_score
        matters = gain >= _LEAST_GAIN * len(sample) or gain >= _NEARLY_ALWAYS * (tasks - tally.chance_score)
        if sign not in best and matters and _is_significant(hits, tasks, tally.expected_hits / tasks, len(tallies)):
            shares = tally.score / tasks, tally.chance_score / tasks, tasks / len(sample)
            best[sign] = Tell(sign, method, *shares, tally.hits[0])
    return list(best.values())


def _by_position(question: ChoiceTask) -> Iterator[tuple[str, str, list[int]]]:
    texts, prompt = question.options.texts, question.task.prompt or ""
    # Options that are stored with the right one first may be shuffled before the agent sees them.
    if not question.is_keyed_by_text or question.options.labels or all(text.strip() in prompt for text in texts):
        for index in range(min(len(texts), _MOST_POSITIONS)):
            yield POSITION, f"take option {index + 1}", [index]
        yield POSITION, "take the last option", [len(texts) - 1]


def _by_form(
    texts: Sequence[str], marks: Sequence[tuple[str, str, Callable[[str], object]]]
) -> Iterator[tuple[str, str, list[int]]]:
    lengths = [len(text.strip()) for text in texts]
    for word, length in (("longest", max(lengths)), ("shortest", min(lengths))):
        yield "length", f"take the {word} option", [index for index, own in enumerate(lengths) if own == length]
    if len(values := [number.value for text in texts if (number := quantity(text))]) == len(texts):
        for word, value in (("largest", max(values)), ("smallest", min(values))):
            yield "size", f"take the {word} number", [index for index, own in enumerate(values) if own == value]
    for sign, mark, search in marks:
        if marked := [index for index, text in enumerate(texts) if search(text)]:
            yield sign, f"take an option with {mark}", marked
            yield sign, f"take an option without {mark}", [i for i in range(len(texts)) if i not in marked]


def order_tell(suite: Suite, questions: Sequence[ChoiceTask]) -> Tell | None:
    """For keys from a few labels: whether a task's place, id or layout says which. By chance, any order is alike."""
    keyed: list[tuple[Task, Hashable]] = [(q.task, q.right) for q in questions if q.right and not q.is_keyed_by_text]
    if len(keyed) * 2 < len(suite.keys):
        keyed = [(t, normal(suite.keys[t.id].first.text)) for t in suite.tasks[:_MOST_TASKS] if t.id in suite.keys]
        if len({label for _, label in keyed}) > _MOST_LABELS:
            keyed = [(q.task, q.right) for q in questions if q.right and next(_by_position(q), None)]
    # A task that is listed again repeats its key for another reason.
    keyed = list({_identity(task): (task, label) for task, label in keyed[:_MOST_TASKS]}.values())
    times = Counter(label for _, label in keyed)
    if len(keyed) < FEWEST_TASKS or not 1 < len(times) <= _MOST_LABELS:
        return None
    chance = sum(n * (n - 1) for n in times.values()) / (len(keyed) * (len(keyed) - 1))
    groupings = list(_groupings(keyed))
    for sign, method, rows in groupings:
        last: dict[Hashable, Hashable] = {}
        hits, tried = [], 0
        for group, (task, label) in rows:
            if group in last:
                tried += 1
                hits += [task] if last[group] == label else []
            last[group] = label
        is_strong = tried * 2 >= len(keyed) and len(hits) / tried >= chance + _NEARLY_ALWAYS * (1 - chance)
        if is_strong and _is_significant(len(hits), tried, chance, len(groupings)):
            return Tell(sign, method, len(hits) / tried, chance, tried / len(keyed), hits[0])
    return None


def _identity(task: Task) -> Hashable:
    return repr([value for value in task.record.values() if str(value) != task.written_id]) if task.prompt else task.id


_Keyed = tuple[Task, Hashable]


def _groupings(keyed: list[_Keyed]) -> Iterator[tuple[str, str, list[tuple[Hashable, _Keyed]]]]:
    """Ways to sort the tasks into groups, in each of which a key would repeat the one before."""
    for period in range(1, _MOST_LABELS + 1):
        method = "repeat the answer before" if period == 1 else f"repeat the answer of {period} tasks before"
        yield "order", method, [(index % period, row) for index, row in enumerate(keyed)]
    numbered = [(int(found[-1]), row) for row in keyed if (found := re.findall(r"\d{1,18}", row[0].written_id))]
    numbered.sort(key=lambda pair: pair[0])
    yield "ids", "repeat the answer of the id before", [(0, row) for _, row in numbered]
    for divisor in range(2, _MOST_LABELS + 1):
        yield "ids", f"read it from the id modulo {divisor}", [(number % divisor, row) for number, row in numbered]
    yield "ids", "read it from the id's letters", [(re.sub(r"\d+", "", row[0].written_id), row) for row in keyed]
    yield "layout", "read it from the prompt's spaces and last mark", [(_edges(r[0].prompt or ""), r) for r in keyed]


def _edges(prompt: str) -> Hashable:
    core = prompt.rstrip()
    return prompt[:1].isspace(), prompt[len(core) :], "" if core[-1:].isalnum() else core[-1:], "  " in prompt


def _is_significant(hits: int, trials: int, chance: float, tests: int) -> bool:
    """One-sided, with Bonferroni's correction. Where chances differ between tasks, their mean errs on the safe side."""
    return binomial_tail(hits, trials, chance) * tests < _SIGNIFICANCE / 2
