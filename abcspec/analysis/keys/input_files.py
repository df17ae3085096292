"""The files that the agent is given. None outside the benchmark's folder is opened or listed."""

import os
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from abcspec._util.errors import InputError
from abcspec._util.patterns import lazy_pattern
from abcspec.benchmark.model import Benchmark, Suite, Task
from abcspec.spec.document import Pointer
from abcspec.spec.files import MIB, files_under, format_suffix, read_unpacked, size_text
from abcspec.spec.world import Copy, Mount

LARGEST_FILE = 8 * MIB
MOST_BYTES = 32 * MIB
MOST_FILES = 10_000
TEXT_SUFFIXES = (
    ".json",
    ".jsonl",
    ".ndjson",
    ".csv",
    ".tsv",
    ".txt",
    ".md",
    ".yaml",
    ".yml",
    ".log",
    ".label",
    ".ann",
    "",
)
_CODE_SUFFIXES = (".py", ".sh", ".js", ".toml")
_MOST_FOR_A_TASK = 50
_MOST_LOOK_UPS = 20 * MOST_FILES
_BETWEEN_NAMES = lazy_pattern(r"[\s\"'`()\[\]{}<>,;=|*“”‘’]+")
_QUOTED = lazy_pattern(r"[\"'`“]([^\"'`”\n]{1,200} [^\"'`”\n]{1,200}\.\w{1,8})[\"'`”]")
_ENDING = lazy_pattern(r"\.[A-Za-z]\w{0,7}\b")
_FOR_THE_GRADER = lazy_pattern(
    r"answer|solution|expected|gold|truth|label|target|reference|output|oracle|grad(?:er|ing)|rubric|check|verif|annot"
    r"|mask|tests\b|test_?(?:file|script)|source|origin|provenance|^gt|^key|meta",
    re.IGNORECASE,
)


class InputFile(NamedTuple):
    path: Path
    name: str
    """As the agent or the record knows it, with its folders."""
    is_name_shown: bool


class InputFiles:
    def __init__(self, benchmark: Benchmark) -> None:
        self.left_out: str | None = None
        """Which limit was reached."""
        self._root = os.path.realpath(benchmark.folder)
        self._folder = os.path.abspath(benchmark.folder)
        spec = benchmark.spec
        agents = [environment for environment in spec.environments if environment.name in spec.agent_environments]
        links: list[Copy | Mount] = [copy for environment in agents for copy in environment.copies]
        links += [mount for environment in agents for mount in environment.mounts]
        self._links = [(link.source, link.target, link.at()) for link in links if link.source]
        # `reachable-ground-truth` follows these.
        truths = [truth.path for truth in spec.ground_truth or [] if truth.path and not truth.stored_in]
        keys = [*(file for task_set in benchmark.task_sets for file in task_set.files), benchmark.document.path]
        self._truths = {os.path.normpath(os.path.join(self._folder, path)) for path in truths}
        self._keys = set(map(os.path.abspath, keys))
        self._found: dict[tuple[str, Path | None], list[InputFile]] = {}
        self._files = self._bytes = 0

    @cached_property
    def given(self) -> dict[Path, InputFile]:
        """What the spec copies or mounts where the agent works."""
        found = (file for source, target, _ in self._links for file in self._copied(source, target))
        files = list(islice(found, MOST_FILES + 1))
        if len(files) > MOST_FILES:
            self.left_out = f"there are more than the limit of {MOST_FILES:,}"
        return {file.path: file for file in files[:MOST_FILES]}

    @property
    def at(self) -> Pointer | None:
        return self._links[0][2] if self._links else None

    def for_all(self, suite: Suite) -> list[InputFile]:
        instructions = suite.task_set.settings.instructions or ""
        files = [*self.given.values(), *self._named_in(instructions, suite.tasks[0])]
        return [file for file in files if file.path.suffix not in _CODE_SUFFIXES]

    def named_by_each(self, suite: Suite) -> dict[str, list[InputFile]]:
        return {task.id: files for task in searched_tasks(suite) if (files := self._named_by(task))}

    def _named_by(self, task: Task) -> list[InputFile]:
        """The files that its prompt or its record names, and those in a folder that they name."""
        prompt = task.prompt or ""
        files = {file.path: file._replace(is_name_shown=True) for file in self._named_in(prompt, task)}
        for text in _short_texts(task.record, task):
            for file in self._resolve(text, task.path):
                # Where the spec says what the agent gets, another file in the record is the grader's.
                if not self._links or file.path in self.given:
                    files.setdefault(file.path, self.given.get(file.path, file))
        return list(files.values())[:_MOST_FOR_A_TASK]

    def _named_in(self, text: str, task: Task) -> Iterator[InputFile]:
        if _has_a_path(text):
            words = [word.rstrip(".:!?") for word in _BETWEEN_NAMES.split(text) if "." in word or "/" in word]
            names = [word for word in (*words, *_QUOTED.findall(text)) if _has_a_path(word)]
            for name in islice(dict.fromkeys(names), _MOST_FOR_A_TASK):
                yield from self._resolve(name, task.path)

    def read(self, path: Path) -> str | None:
        if format_suffix(path) not in TEXT_SUFFIXES:
            return None
        self._files += 1
        if self._files > MOST_FILES or self._bytes > MOST_BYTES:
            self.left_out = f"they pass the limit of {MOST_FILES:,} files or {size_text(MOST_BYTES)} in all"
            return None
        try:
            data = read_unpacked(path, LARGEST_FILE)
        except InputError as error:
            self.left_out = f"one {error.complaints[0].message}"
            return None
        self._bytes += len(data)
        return None if b"\0" in data[:1024] else data.decode("utf-8-sig", errors="replace")

    def _resolve(self, name: str, task_file: Path | None) -> list[InputFile]:
        if (name, task_file) not in self._found:
            if len(self._found) >= _MOST_LOOK_UPS or len(name) > 500 or "://" in name or not name.isprintable():
                return []
            self._found[name, task_file] = self._look_up(name.replace("\\", "/"), task_file)
        return self._found[name, task_file]

    def _look_up(self, name: str, task_file: Path | None) -> list[InputFile]:
        if not name.strip("./"):
            return []
        if given := self._given_by_ending.get(os.path.normpath(name).lstrip("/")):
            return given if len(given) <= _MOST_FOR_A_TASK else []
        if os.path.isabs(name):
            return []
        for base in dict.fromkeys(
            [self._folder, *([os.path.dirname(os.path.abspath(task_file))] if task_file else [])]
        ):
            path = os.path.normpath(os.path.join(base, name))
            if path.startswith(os.path.join(self._folder, "")) and os.path.exists(path):
                files = list(islice(self._under(path, name, is_name_shown=False), _MOST_FOR_A_TASK + 1))
                return files if len(files) <= _MOST_FOR_A_TASK else []
        return []

    @cached_property
    def _given_by_ending(self) -> dict[str, list[InputFile]]:
        """A task may name a file or a folder by its path in the environment, or by the end of that."""
        by_ending: dict[str, dict[str, list[InputFile]]] = {}
        for file in self.given.values():
            parts = file.name.strip("/").split("/")
            for end in range(1, len(parts) + 1):
                for start in range(end):
                    by_ending.setdefault("/".join(parts[start:end]), {}).setdefault("/".join(parts[:end]), []).append(
                        file
                    )
        return {ending: files for ending, places in by_ending.items() if len(places) == 1 for files in places.values()}

    def _copied(self, source: str, target: str) -> Iterator[InputFile]:
        path = os.path.normpath(os.path.join(self._folder, source))
        if os.path.exists(path):
            is_put_into = os.path.isfile(path) and target.endswith("/")
            yield from self._under(path, target + os.path.basename(path) * is_put_into, is_name_shown=True)
        elif self._is_inside(parent := os.path.dirname(path)) and os.path.isdir(parent):
            for match in sorted(Path(parent).glob(os.path.basename(path).replace("**", "*"))):
                yield from self._under(str(match), f"{target}/{match.name}", is_name_shown=True)

    def _under(self, path: str, name: str, is_name_shown: bool) -> Iterator[InputFile]:
        if not self._is_inside(path):
            return
        for file in map(str, files_under(Path(path))) if os.path.isdir(path) else [path]:
            is_truth = file in self._keys or any(file == t or file.startswith(t + os.sep) for t in self._truths)
            is_inside = not os.path.islink(file) or self._is_inside(file)
            if not is_truth and is_inside and os.path.isfile(file):
                yield InputFile(
                    Path(file), os.path.normpath(name + file[len(path) :]).replace(os.sep, "/"), is_name_shown
                )

    def _is_inside(self, path: str) -> bool:
        return os.path.join(os.path.realpath(path), "").startswith(os.path.join(self._root, ""))


@lru_cache(maxsize=256)
def _is_for_the_grader(field: str) -> bool:
    return bool(_FOR_THE_GRADER.search(str(field)))


def searched_tasks(suite: Suite) -> list[Task]:
    """Task folders are left to `reachable-ground-truth`, which follows their builds."""
    return [task for task in suite.tasks if task.id in suite.keys and not task.folder and not task.unanswerable]


def _has_a_path(text: str) -> bool:
    return "/" in text or bool(_ENDING.search(text))


def _short_texts(value: Any, task: Task, depth: int = 0) -> Iterator[str]:
    """The record's values that look like a path, but for those in fields that are for the grader."""
    if isinstance(value, str):
        is_own = value == task.prompt or value in task.answers
        if not is_own and len(value) < 300 and _has_a_path(value):
            yield value
    elif depth < 3 and isinstance(value, dict):
        for name, entry in value.items():
            if isinstance(entry, (str, list, dict)) and (texts := list(_short_texts(entry, task, depth + 1))):
                yield from [] if _is_for_the_grader(name) else texts
    elif depth < 3 and isinstance(value, list):
        for entry in value[:_MOST_FOR_A_TASK]:
            yield from _short_texts(entry, task, depth + 1)
