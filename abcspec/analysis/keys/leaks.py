"""Keys that stand in the files which the agent is given, where they are no part of what it is to read."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from itertools import chain, compress, islice
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from abcspec._util.patterns import lazy_pattern
from abcspec.analysis.keys.file_fields import FieldRow, is_measurements, rows_in
from abcspec.analysis.keys.input_files import InputFile, InputFiles, searched_tasks
from abcspec.analysis.keys.questions import ChoiceTask
from abcspec.benchmark.answers.chance import binomial_tail
from abcspec.benchmark.answers.numbers import quantity
from abcspec.benchmark.answers.spelling import normal
from abcspec.benchmark.model import Suite, Task

Kind = Literal["field", "name", "coded field", "beside data", "name in the record", "unasked field"]
_KINDS = get_args(Kind)
"""The surest first."""

_KEY_NAME = lazy_pattern(
    r"(?:(?:the|final|correct|right|true|expected|reference|gold|golden|gt|ground truth) )?(?:answer|solution)s?"
    r"(?: (?:key|text|value|label|letter))?"
    r"|(?:ground ?truth|gold|golden|gt|true|correct)(?: (?:label|class|value|output|option|choice|target|result)s?)?"
    r"|truth|y true|expected (?:output|result|label)"
)
_LABEL_NAME = lazy_pattern(
    r"(?:(?:class|target|test) )?(?:labels?|annotations?|ann)(?: (?:name|text|id))?|expected|target"
)
_ASKS_TO_INFER = lazy_pattern(
    r"\b(?:classify|predict|infer|recogni[sz]e|diagnose|guess|categori[sz]e|transcribe)\b"
    r"|(?:^|[.:] )(?:estimate|forecast|label) |\blabel (?:fits|applies|best|should|would)\b",
    re.IGNORECASE | re.MULTILINE,
)
_ASKS_TO_READ = lazy_pattern(
    r"\b(?:field|key|column|attribute|property|entry|value of|extract|look up|stored|recorded|listed|says?|written"
    r"|printed|according to)\b",
    re.IGNORECASE,
)
_ID_NAME = lazy_pattern(r"(?:.* )?(?:id|uid|uuid|idx|index|key|file|filename|name|path|image|row|sample)")
_WORD = lazy_pattern(r"[^\W\d_]+|\d+")
_TOKEN = lazy_pattern(r"\w(?:[\w./-]*\w)?")
_PATH = lazy_pattern(r"(?<!\S)(?=\S{0,500}?[./]\w)\S+")
_QUOTE = lazy_pattern(r'(?:: |["“])([^"”\n]{20,})')
_CAMEL = lazy_pattern(r"(?<=[a-z])(?=[A-Z])")
_AGREEMENT = 0.8
_SIGNIFICANCE = 0.001
_FEWEST_TASKS = 3
_SHORTEST_WORD = 3
_MOST_TASKS_FOR_A_HANDLE = 5
_SHORTEST_QUOTE = 20
_ENOUGH_TO_DISMISS = 50
_MOST_BESIDE = 20
_MOST_FIELDS = 200


class Leak(NamedTuple):
    kind: Kind
    task: Task
    file: InputFile
    line: int | None
    """None where the file's name holds the key."""
    shown: str


class _Sighting(NamedTuple):
    """A field that has one value for a task."""

    task: Task
    file: InputFile
    line: int
    value: str
    is_beside_data: bool


def leaks(
    suite: Suite, questions: Sequence[ChoiceTask], inputs: InputFiles, named: dict[str, list[InputFile]]
) -> list[Leak]:
    """`named` has the files that each task names."""
    tasks, for_all = searched_tasks(suite), inputs.for_all(suite)
    instructions = suite.task_set.settings.instructions or ""
    spellings = {task.id: [answer.text for answer in suite.keys[task.id].answers] for task in tasks}
    for question in questions:
        if question.task.id in spellings:
            spellings[question.task.id] += [question.options.texts[index] for index in question.right or ()]
    own = _own_files(tasks, named, for_all)
    found = {leak.task.id: leak for leak in _in_names(tasks, named, own, spellings)}
    shared = {file.path: file for files in (for_all, *named.values()) for file in files}
    for (name, link), sightings in _sightings(tasks, own, shared, inputs).items():
        for leak in _in_field(name, link, sightings, spellings, instructions):
            earlier = found.get(leak.task.id)
            if not earlier or (_KINDS.index(leak.kind) < _KINDS.index(earlier.kind)):
                found[leak.task.id] = leak
    return [_placed(found[task.id], spellings[task.id]) for task in tasks if task.id in found]


def _placed(leak: Leak, spellings: Sequence[str]) -> Leak:
    """A path that holds the key cannot be the finding's place, which is never masked."""
    path = _words(str(leak.file.path))
    is_in_path = any(len(text) >= _SHORTEST_WORD and f" {_words(text)} " in f" {path} " for text in spellings)
    return leak._replace(line=None, shown=f"{leak.file.name}: {leak.shown}") if leak.line and is_in_path else leak


def _own_files(
    tasks: Sequence[Task], named: dict[str, list[InputFile]], for_all: Sequence[InputFile]
) -> dict[str, list[InputFile]]:
    """The files that belong to one task: only it names them, or they share its id, or its files' name or folder."""
    namers = Counter(file.path for files in named.values() for file in files)
    folder_namers = Counter(folder for files in named.values() for folder in {file.path.parent for file in files})
    unnamed: dict[str | Path, list[InputFile]] = {}
    for file in for_all:
        if not namers[file.path]:
            for mark in (_stem(file), f"{file.path.parent.name}/", file.path.parent):
                unnamed.setdefault(mark, []).append(file)
    own = {}
    for task in tasks:
        files = [file for file in named.get(task.id, ()) if namers[file.path] == 1]
        marks: list[str | Path] = [*map(_stem, files)] if files else [task.written_id, f"{task.written_id}/"]
        marks += [file.path.parent for file in files if folder_namers[file.path.parent] == 1 < len(named)]
        beside = [
            file for mark in marks if len(unnamed.get(mark, ())) <= _MOST_BESIDE for file in unnamed.get(mark, ())
        ]
        if files or beside:
            own[task.id] = list(dict.fromkeys([*files, *beside]))
    return own


def _stem(file: InputFile) -> str:
    return file.path.name.partition(".")[0]


def _in_names(
    tasks: Sequence[Task],
    named: dict[str, list[InputFile]],
    own: dict[str, list[InputFile]],
    spellings: dict[str, list[str]],
) -> Iterator[Leak]:
    """A name gives keys away if it has its own task's key far more often than another task's."""
    having = [task for task in tasks if task.id in own]
    times = Counter(form for task in having for form in {_words(text) for text in spellings[task.id]})
    hits, chance = [], 0.0
    for task in having:
        files = own[task.id]
        files = files + [file for file in named.get(task.id, ()) if file.path.suffix == files[0].path.suffix]
        # Of `cat.png` and `dog.png`, the task may ask which is which. A word in all its names is no such choice.
        phrases = set.intersection(*(_phrases(file.name.rpartition(".")[0] or file.name) for file in files))
        chance += min(1.0, sum(times[phrase] for phrase in phrases) / len(having))
        rest = _words(_PATH.sub(" ", task.prompt or ""))
        forms = [form for text in spellings[task.id] if (form := _words(text)) in phrases]
        # "Is it a cat or a dog?" names the key among others. "Who wrote about Oslo in oslo.txt?" names it alone.
        if forms and (f" {forms[0]} " not in f" {rest} " or len(times.keys() & _phrases(rest)) > 1):
            hits.append((task, files[0], forms[0]))
    if len(hits) < _FEWEST_TASKS or len({form for _, _, form in hits}) < 2:
        return
    chance /= len(having)
    are_words = all(len(form) >= _SHORTEST_WORD and not form.isdecimal() for _, _, form in hits)
    is_usual = len(hits) / len(having) >= chance + (1 - chance) / 2 and chance < 1
    if (are_words and is_usual) or (
        (are_words or is_usual) and binomial_tail(len(hits), len(having), chance) < _SIGNIFICANCE
    ):
        for task, file, _ in hits:
            yield Leak("name" if file.is_name_shown else "name in the record", task, file, None, file.name)


def _sightings(
    tasks: Sequence[Task], own: dict[str, list[InputFile]], shared: dict[Path, InputFile], inputs: InputFiles
) -> dict[tuple[str, str | None], list[_Sighting]]:
    """By the field's name, and for a file of many tasks by that file and how a row is known to be a task's."""
    sightings: dict[tuple[str, str | None], list[_Sighting]] = {}

    def add(task: Task, file: InputFile, rows: Sequence[FieldRow], link: str | None, is_data: bool = False) -> None:
        values: dict[str, dict[str, int]] = {}
        for line, fields in rows:
            for name, value in fields.items():
                if value.strip() and (name in values or len(values) < _MOST_FIELDS):
                    values.setdefault(name, {}).setdefault(value.strip(), line)
        for name, seen in values.items():
            # A field with several values is a column to look things up in, or the labels of examples.
            if len(seen) == 1:
                ((value, line),) = seen.items()
                sightings.setdefault((name, link), []).append(_Sighting(task, file, line, value, is_data))

    owners = {file.path: task for task in tasks for file in own.get(task.id, ())}
    handles: dict[str, list[tuple[str, Task]]] | None = None
    # Files of many tasks come first, so that the limits leave out only some tasks' own.
    for path, file in sorted(shared.items(), key=lambda pair: pair[0] in owners):
        if not (text := inputs.read(path)):
            continue
        rows = list(rows_in(path, text))
        if path in owners:
            add(owners[path], file, rows, None, is_measurements(text))
            if len(rows) < 2:
                continue
        handles = _handles(tasks, own) if handles is None else handles
        linked: dict[tuple[str, str], tuple[Task, list[FieldRow]]] = {}
        for handle, column, row in _by_handle(rows, file, handles):
            for how, task in handles[handle]:
                link = how if path in owners else f"{path} {column} {how}"
                linked.setdefault((link, task.id), (task, []))[1].append(row)
        for (link, _), (task, own_rows) in linked.items():
            if owners.get(path, task) is task:
                add(task, file, own_rows, link)
    return sightings


def _handles(tasks: Sequence[Task], own: dict[str, list[InputFile]]) -> dict[str, list[tuple[str, Task]]]:
    """The texts by which a row may be known as a task's, each with what kind of text it is."""
    handles: dict[str, list[tuple[str, Task]]] = {}
    for task in tasks:
        prompt = (task.prompt or "").strip()
        # Of two kinds for one text, the later counts.
        texts = {word: "word" for word in _TOKEN.findall(prompt[:500]) if not word.isalpha()}
        for name, value in task.record.items():
            if isinstance(value, (str, int)) and value not in task.answers and _may_mark_a_row(str(name), str(value)):
                texts[str(value).strip()] = f"field {name}"
        texts |= dict.fromkeys(_QUOTE.findall(prompt[:2000]), "quote")
        texts |= {task.written_id: "id", prompt: "prompt"}
        texts |= {name: "file" for file in own.get(task.id, ()) for name in (file.path.name, _stem(file))}
        for text, how in texts.items():
            handles.setdefault(text, []).append((how, task))
    return {text: uses for text, uses in handles.items() if text and len(uses) <= _MOST_TASKS_FOR_A_HANDLE}


def _may_mark_a_row(name: str, value: str) -> bool:
    return len(value) >= _SHORTEST_QUOTE or bool(_ID_NAME.fullmatch(_words(name)))


def _by_handle(rows: Sequence[FieldRow], file: InputFile, known: Container[str]) -> Iterator[tuple[str, str, FieldRow]]:
    """Each row that a known text marks, with that text and the column in which it stands."""
    stem = _stem(file)
    for row in rows:
        for name, value in row.fields.items():
            if (handle := value.strip()) in known or (handle := handle.rpartition("/")[2]) in known:
                yield from [(handle, name, row)] if _may_mark_a_row(name, value) else []
            # Mappings from ids: {"7": "cat"}, {"7": {"label": "cat"}} and {"labels": {"7": "cat"}}.
            if name in known:
                yield name, "", FieldRow(row.line, {stem: value})
            elif "." in name:
                for handle, _, field in (name.rpartition("."), name.partition(".")[::-1]):
                    yield from [(handle, "", FieldRow(row.line, {field: value}))] if handle in known else []


def _in_field(
    name: str, link: str | None, sightings: Sequence[_Sighting], spellings: dict[str, list[str]], instructions: str
) -> Iterator[Leak]:
    word = _words(name.rpartition(".")[2])
    is_key_name, is_label_name = _KEY_NAME.fullmatch(word), _LABEL_NAME.fullmatch(word)
    agrees = (any(_is_same(seen.value, text) for text in spellings[seen.task.id]) for seen in sightings)
    first = list(islice(agrees, _ENOUGH_TO_DISMISS))
    hits = list(compress(sightings, chain(first, agrees))) if any(first) else []
    is_coded = len(hits) < _AGREEMENT * len(sightings)
    if is_coded and not is_key_name and not is_label_name:
        return
    keys = [_value(spellings[seen.task.id][0]) for seen in sightings]
    chance = sum(n * n for n in Counter(keys).values()) / len(keys) ** 2
    is_strong = len(hits) / len(keys) >= chance + _AGREEMENT * (1 - chance)
    is_beyond_chance = is_strong and binomial_tail(len(hits), len(keys), chance) < 0.01
    are_rich = all(len(seen.value) > _SHORTEST_WORD for seen in hits) and len(set(keys)) * 2 > len(keys)
    # An id may be shared with a row of training data, whose label agrees by chance.
    is_surely_own = link is None or link.endswith(("prompt", "file", "quote"))
    is_plain = is_surely_own and (is_key_name or (is_label_name and (chance < 1 or are_rich)))
    if not (_is_code(sightings, keys, chance) if is_coded else is_beyond_chance or are_rich or is_plain):
        return
    mention = re.compile(rf"(?<![a-z])(?:{'|'.join(part.removesuffix('s') for part in word.split())})", re.IGNORECASE)
    is_told_to_infer = _ASKS_TO_INFER.search(instructions)
    for task, file, line, value, is_beside_data in sightings if is_coded else hits:
        question = _PATH.sub(" ", task.prompt or "")
        is_mentioned = mention.search(question)
        is_to_infer = is_told_to_infer or _ASKS_TO_INFER.search(question)
        is_to_read = not is_to_infer and _ASKS_TO_READ.search(question)
        is_quoted = any(f"{mark}{name}{mark}" in question for mark in "`\"'")
        is_cited = file.path.suffix in (".txt", ".md") and "according to" in question.lower()
        if not is_to_infer and (is_quoted or is_cited or (is_mentioned and is_to_read)):
            continue
        if is_key_name or (is_label_name and not is_mentioned) or (is_to_infer and (is_label_name or len(hits) > 2)):
            yield Leak("coded field" if is_coded else "field", task, file, line, f"{name}: {value}")
        elif is_beyond_chance and link is None and not is_to_read and (is_beside_data or not is_mentioned):
            yield Leak("beside data" if is_beside_data else "unasked field", task, file, line, f"{name}: {value}")


def _is_code(sightings: Sequence[_Sighting], keys: Sequence[str], chance: float) -> bool:
    """Whether each value of the field always goes with one key, as class numbers do."""
    last: dict[str, str] = {}
    repeats = []
    for seen, key in zip(sightings, keys, strict=True):
        repeats += [last[seen.value] == key] if seen.value in last else []
        last[seen.value] = key
    return all(repeats) and chance ** len(repeats) < _SIGNIFICANCE


def _is_same(value: str, key: str) -> bool:
    if _value(value) == _value(key):
        return True
    # A list of labels, of which the key is made: `wave, point` for `wave-then-point`.
    parts = [word for word in _words(key).split() if word not in ("and", "then")]
    return ", " in value and _words(value).split() == parts and not quantity(key)


@lru_cache(maxsize=4096)
def _value(text: str) -> str:
    number = quantity(text) if len(text) < 40 else None
    return f"{number.value}{number.units}" if number else " ".join(re.split(r"[\s_-]+", normal(text)))


@lru_cache(maxsize=4096)
def _words(text: str) -> str:
    return " ".join(_WORD.findall(_CAMEL.sub(" ", text).casefold()))


def _phrases(text: str) -> set[str]:
    words = _words(text).split()[:200]
    return {" ".join(words[start : start + size]) for start in range(len(words)) for size in range(1, 7)}
