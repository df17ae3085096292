"""The file that holds the tasks, and which field is what."""

import glob
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from abcspec._util.errors import InputError
from abcspec._util.phrases import count, series
from abcspec.benchmark.records import TASK_FILE_LIMIT, read_entries
from abcspec.benchmark.select import Record, as_text, select
from abcspec.benchmark.strict_json import read_json
from abcspec.init.draft import FirstSpec, Section
from abcspec.spec.document import Document
from abcspec.spec.files import MIB, format_suffix, read_text

# The usual names of each part, the likeliest first.
_NAMES = {
    "id": "id task_id instance_id question_id problem_id unique_id example_id sample_id qid uid uuid name",
    "prompt": "prompt question problem problem_statement instruction input query intent task goal text",
    "answer": "answer final_answer correct_answer gold_answer expected_answer reference_answer ground_truth "
    "target expected expected_output gold ideal answer_key label reference output",
    "answers": "answers accepted_answers gold_answers targets",
    "choices": "choices options",
    "solution": "canonical_solution reference_solution solution code patch",
    "tests": "test tests test_list test_code test_cases",
}
_COLUMNS = [name for names in _NAMES.values() for name in names.split()]
_SUFFIX = re.compile(r"\.(jsonl?|ndjson|csv|tsv|ya?ml)(\.gz)?$", re.IGNORECASE)
_LIKELY = re.compile(r"task|question|problem|bench|test|eval", re.IGNORECASE)
_UNLIKELY = re.compile(
    r"(?<![a-z])(train|results?|outputs?|predictions?|preds|logs?|runs?|submissions?|fixtures?|few.?shot)(?![a-z])",
    re.IGNORECASE,
)
_FILES_TO_TRY = 40
_BYTES_TO_TRY = 64 * MIB
_SAMPLE = 200


class _TaskSource(NamedTuple):
    source: str
    inside: str | None
    records: list[Record]
    fields: dict[str, str]


def task_files(draft: FirstSpec) -> Iterator[Section]:
    if "tasks" in draft.sections:
        return
    readings, refusals = list[_TaskSource](), list[str]()
    for name in _candidates(draft):
        try:
            readings += _readings(draft, name)
        except InputError as error:
            refusals += [str(error.complaints[0])] if _LIKELY.search(name.name) else []
    readings = list({reading.source: reading for reading in readings}.values())
    readings.sort(key=lambda r: (bool(_UNLIKELY.search(r.source)), not r.fields.keys() - {"id", "prompt"}))
    if not readings:
        if refusals:
            yield Section("tasks", {"from": "tasks.jsonl"}, f"A likely task file does not load: {refusals[0]}", False)
        return
    best, others = readings[0], [reading.source for reading in readings[1:]]
    draft.fields |= best.fields
    settings = {"from": best.source, "records": best.inside} | {
        part: best.fields.get(part) for part in ("id", "prompt", "answer", "answers")
    }
    note = f"Found {count(len(best.records), 'task')}." + (f" Not used: {series(others)}." if others else "")
    yield Section("tasks", {key: value for key, value in settings.items() if value}, note)


def _candidates(draft: FirstSpec) -> Iterator[PurePosixPath]:
    """The likeliest first, and only as many as can be read at once."""
    names = [name for name in draft.files if _SUFFIX.search(name.name) and not name.name.startswith(".")]
    names.sort(key=lambda n: (bool(_UNLIKELY.search(str(n))), not _LIKELY.search(n.name), not _LIKELY.search(str(n))))
    spent = 0
    for name in names[:_FILES_TO_TRY]:
        if spent < _BYTES_TO_TRY:
            spent += os.path.getsize(draft.folder / name)
            yield name


def _readings(draft: FirstSpec, name: PurePosixPath) -> Iterator[_TaskSource]:
    path, source = draft.folder / name, str(name)
    inside = _wrapper(path)
    records = [entry.record for entry in read_entries(path, inside, _COLUMNS)]
    fields = _fields(records)
    if "prompt" not in fields:
        return
    if len(records) == 1 and not inside:
        # A file for each task; alone, one mapping with a `prompt` is more likely a setting.
        siblings = [other for other in draft.files if other.parent == name.parent and other.suffix == name.suffix]
        if len(siblings) > 1 and name.parent.name:
            source = f"{glob.escape(str(name.parent))}/*{name.suffix}"
            records *= len(siblings)
        elif not fields.keys() - {"id", "prompt"}:
            return
    elif "id" in fields and len({as_text(select(fields["id"], record)) for record in records}) < len(records):
        del fields["id"]
    yield _TaskSource(source, inside, records, fields)


def _wrapper(path: Path) -> str | None:
    """Where the longest list of tasks is, in a file that holds more than the list."""
    suffix = format_suffix(path)
    try:
        if suffix == ".json":
            value = read_json(path, read_text(path, TASK_FILE_LIMIT))
        else:
            value = Document(path).value if suffix in (".yaml", ".yml") else None
    except InputError:
        return None  # Several values, or a fault that reading the records will name.
    lists = {
        selector: entry
        for selector, _, entry in (_parts(value) if isinstance(value, dict) else ())
        if isinstance(entry, list) and entry and isinstance(entry[0], dict) and "prompt" in _fields(entry[:1])
    }
    return max(lists, key=lambda selector: (not _UNLIKELY.search(selector), len(lists[selector])), default=None)


def _fields(records: list[Record]) -> dict[str, str]:
    """A selector for each part that most records have."""
    sample, selectors = records[:_SAMPLE], dict[str, str]()
    for record in sample:
        for selector, key, _ in _parts(record):
            selectors.setdefault(re.sub(r"(?<=[a-z])(?=[A-Z])|\W+", "_", key.strip()).lower(), selector)
    found = {}
    for part, names in _NAMES.items():
        for selector in filter(None, map(selectors.get, names.split())):
            if 2 * sum(_fits(part, select(selector, record)) for record in sample) >= len(sample):
                found[part] = selector
                break
    if "solution" in found and not found.keys() & {"tests", "answer", "answers"} and "solution" in selectors:
        found["answer"] = found.pop("solution")
    return found


def _fits(part: str, value: Any) -> bool:
    if part in ("answers", "choices"):
        return isinstance(value, list) and not any(isinstance(entry, dict | list) for entry in value)
    return value is not None and not isinstance(value, dict)


def _parts(record: Record) -> Iterator[tuple[str, str, Any]]:
    """The selector, name and value of each field, and then of each field one level down."""
    yield from ((_selector(key), key, value) for key, value in record.items())
    for key, value in record.items():
        if isinstance(value, dict):
            yield from ((f"{_selector(key)}.{_selector(name)}", name, entry) for name, entry in value.items())


def _selector(key: str) -> str:
    return key if key.isascii() and key.isidentifier() else json.dumps(key, ensure_ascii=False)
