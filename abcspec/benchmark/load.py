"""From a spec's path to a `Benchmark`. Code runs only through the `CodeRunner` that a caller passes in."""

import math
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from abcspec._util.errors import Complaint, InputError
from abcspec._util.phrases import count
from abcspec.benchmark.arrow_files import is_saved_dataset
from abcspec.benchmark.find import undescribed
from abcspec.benchmark.folders import folder_entries, own_tests
from abcspec.benchmark.model import Benchmark, Suite, Task, TaskSet
from abcspec.benchmark.records import Entry, as_records, read_entries
from abcspec.benchmark.select import Record, as_text, field_name, is_true, select
from abcspec.benchmark.selectors import idle_selectors, selectors_in
from abcspec.benchmark.task_texts import final_answer, prompt_text
from abcspec.importers.task_folders.search import Found, Unread, search
from abcspec.spec.document import Document, Pointer
from abcspec.spec.fields import as_written
from abcspec.spec.files import matching_files, matching_folders, shown
from abcspec.spec.model import Spec
from abcspec.spec.tasks import Tasks

if TYPE_CHECKING:
    from abcspec.benchmark.harness import Adopted
    from abcspec.importers.harness_files.model import Imported

_SOURCE_FIELDS = ("package", "files", "python", "inline", "harness", "records", "where", "seed", "size", "arguments")
_NEEDS_CODE = "loading them runs the benchmark's code"


class CodeRunner(Protocol):
    """Raises `InputError` where the code fails."""

    @property
    def unavailable(self) -> str | None: ...
    def records(self, settings: Tasks) -> Any: ...
    def package_folder(self, settings: Tasks) -> Path: ...
    def description(self, settings: Tasks, imported: "Imported") -> dict[str, Any]: ...


def load_benchmark(spec: Spec, document: Document, code: CodeRunner | None = None) -> Benchmark:
    harness = _harness(spec, document, spec.tasks.harness, code) if spec.tasks.harness else None
    reader = _TaskReader(spec, document, code, harness)
    shared = reader.read(spec.tasks)
    if not spec.graders and any(task.folder for task in shared.tasks):
        spec.graders = [own_tests()]
    suites = [
        Suite(
            grader,
            reader.read(grader.tasks, grader.name) if grader.tasks else shared,
            grader.oracle or spec.oracle,
            document.path.parent,
        )
        for grader in spec.graders
    ]
    complaints = [*reader.complaints, *idle_selectors(document, shared, suites)]
    if complaints:
        raise InputError(*complaints)
    return Benchmark(spec, document, shared, suites, harness)


def _harness(spec: Spec, document: Document, name: str, code: CodeRunner | None) -> "Adopted":
    from abcspec.benchmark.harness import adopt, read_harness

    imported = read_harness(document.path.parent, name)
    if not imported.is_generated and (
        key := min(spec.tasks.model_fields_set & {"seed", "size", "arguments"}, default="")
    ):
        raise InputError(document.complaint(f"`{key}` is for generated tasks, and these are not", spec.tasks.at(key)))
    if imported.rows is None and code and not code.unavailable:
        try:
            imported.complete(code.description(spec.tasks, imported))
        except InputError as error:
            place = (shown(imported.origin.file), None if imported.is_generated else imported.origin.line)
            raise InputError(*(c if c.path else Complaint(c.message, *place) for c in error.complaints)) from None
    return adopt(spec, document, imported)


class _TaskReader:
    def __init__(self, spec: Spec, document: Document, code: CodeRunner | None, harness: "Adopted | None") -> None:
        self.complaints: list[Complaint] = []
        self._spec, self._document, self._code, self._harness = spec, document, code, harness
        self._entries: dict[Pointer, list[Entry]] = {}
        self._unread: dict[Pointer, list[Unread]] = {}
        self._returned: dict[str, Any] = {}
        named = (field_name(selector) for _, selector in selectors_in(spec))
        self._columns = {"id", "prompt", "answer", *filter(None, named)}

    def read(self, own: Tasks, grader: str = "") -> TaskSet:
        shared = self._spec.tasks
        origin = own if own.has_source else shared
        layers = [(shared, name) for name in sorted(shared.model_fields_set - {"count"})]
        if own is not shared and own.has_source:
            layers = [(node, name) for node, name in layers if name not in _SOURCE_FIELDS]
        layers += [(own, name) for name in sorted(own.model_fields_set)]
        settings = Tasks.model_construct(**{name: getattr(node, name) for node, name in layers})
        keys = {name: Tasks.model_fields[name].alias or name for _, name in layers}
        task_set = TaskSet(settings, {keys[name]: node.at(keys[name]) for node, name in layers}, origin.at())
        if settings.python or settings.package or (settings.harness and self._harness and not self._harness.entries):
            task_set.not_loaded = self._code.unavailable if self._code else _NEEDS_CODE
        elif settings.harness and self._harness:
            task_set.not_loaded = self._harness.imported.not_loaded.get(grader)
        if task_set.not_loaded or not settings.has_source:
            return task_set
        try:
            if origin.at() not in self._entries:
                self._entries[origin.at()] = []  # So that a broken source is reported once.
                self._entries[origin.at()] = self._read_source(task_set)
            entries = self._entries[origin.at()]
            task_set.unread = self._unread.get(origin.at(), [])
            task_set.files = list(dict.fromkeys(entry.path for entry in entries if entry.path))
            task_set.tasks = _tasks(entries, settings, [origin.where, own.where])
            if entries and not task_set.tasks:
                raise InputError(f"`where` keeps none of the {count(len(entries), 'task')}")
        except InputError as error:
            place = task_set.at("python" if settings.python else "where" if self._entries[origin.at()] else "from")
            self.complaints += [c if c.path else self._document.complaint(c.message, place) for c in error.complaints]
        return task_set

    def _read_source(self, task_set: TaskSet) -> list[Entry]:
        settings, spec_path = task_set.settings, self._document.path
        if settings.inline is not None:
            entries = [
                Entry(record, spec_path, self._document.span((*task_set.at("inline"), index)).line)
                for index, record in enumerate(settings.inline)
            ]
        elif settings.harness and self._harness:
            entries = self._harness.entries
        elif settings.python and self._code:
            # Graders that name one function share its records, so that each task counts once.
            if (
                call := repr([settings.python, settings.interpreter, settings.seed, settings.size, settings.arguments])
            ) not in self._returned:
                self._returned[call] = self._code.records(settings)
            entries = [Entry(r) for r in as_records(self._returned[call], settings.records, spec_path)]
        else:
            folder = self._code.package_folder(settings) if settings.package and self._code else spec_path.parent
            roots = {pattern: matching_folders(folder, pattern) for pattern in settings.files or []}
            paths = {pattern: matching_files(folder, pattern) for pattern, found in roots.items() if not found}
            if missing := [pattern for pattern, found in paths.items() if not found]:
                raise InputError(f"the package {settings.package} has no file {missing[0]}")
            files = dict.fromkeys(path for found in paths.values() for path in found)
            entries = [entry for path in files for entry in read_entries(path, settings.records, self._columns)]
            folders = [root for found in roots.values() for root in found]
            entries += [entry for root in filter(is_saved_dataset, folders) for entry in read_entries(root)]
            entries += self._read_folders([root for root in folders if not is_saved_dataset(root)], task_set.place)
        if not entries:
            raise InputError("there is no task here")
        return entries

    def _read_folders(self, roots: list[Path], place: Pointer) -> list[Entry]:
        if not roots:
            return []
        results = list(map(undescribed if self._document.is_implied else search, roots))
        folders = list(dict.fromkeys(path for found in results for path in found.folders))
        templates = [path for found in results for path in found.templates]
        entries, self._unread[place] = folder_entries(Found([], folders, templates))
        if not entries:
            raise InputError("this folder holds no task folder; for task files, give a glob such as `tasks/*.json`")
        return entries


def read_tasks(records: list[Record], settings: Tasks) -> list[Task]:
    return _tasks(list(map(Entry, records)), settings, [settings.where])


def _tasks(entries: list[Entry], settings: Tasks, filters: list[str | None]) -> list[Task]:
    tasks, seen = [], Counter[str]()
    conditions = list(dict.fromkeys(filter(None, filters)))
    for number, (record, path, line, folder) in enumerate(entries, 1):
        if not all(is_true(select(condition, record)) for condition in conditions):
            continue
        given = select(settings.id or "id", record)
        written = str(number) if given == "" or _is_null(given) else as_text(as_written(given)).strip()
        seen[written] += 1
        prompt = select(settings.prompt or "prompt", record)
        several = select(settings.answers, record)
        answers = [
            select(settings.answer or "answer", record),
            *(several if isinstance(several, list) else [several]),
        ]
        answers = list(map(final_answer, answers)) if settings.worked_answer else answers
        tasks.append(
            Task(
                id=written if seen[written] == 1 else f"{written}#{seen[written]}",
                written_id=written,
                record=record,
                prompt=None if _is_null(prompt) else prompt_text(prompt),
                answers=tuple(answer for answer in answers if not _is_null(answer)),
                unanswerable=is_true(select(settings.unanswerable, record)),
                path=path,
                line=line,
                folder=folder,
            )
        )
    return tasks


def _is_null(value: Any) -> bool:
    """A data frame's empty cell comes out of `json.dumps` as NaN."""
    return value is None or (isinstance(value, float) and math.isnan(value))
