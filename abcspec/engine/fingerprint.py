"""Digests of everything that a probe's verdict depends on. They follow content, never times or absolute paths."""

import hashlib
import json
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from abcspec.benchmark.harness import read_harness
from abcspec.benchmark.model import Suite, Task
from abcspec.engine.code_files import code_files
from abcspec.runners.command_line import mentioned_files
from abcspec.runners.host import Host
from abcspec.runners.scratch import named_files
from abcspec.spec.document import WrittenFloat

_DIGITS = 16
_FILE_NAME = re.compile(r"[^/\s][^\n\0]{0,200}\.[A-Za-z]\w{0,9}")
_BY_PRODUCTS = {"__pycache__", ".git", ".pytest_cache", ".DS_Store"}


def digest(value: Any) -> str:
    """Of JSON data. The order of a mapping's keys does not count."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=repr).encode()).hexdigest()[:_DIGITS]


def spec_fingerprint(host: Host, without: Collection[str] = ()) -> dict[str, str]:
    """A digest for each top-level key, and for each grader's entry `without` some keys. Layout does not count."""
    sections = {key: value for key, value in host.document.value.items() if key != "graders" and value is not None}
    sections.pop("results", None)  # Results come after the probes, and change no verdict.
    entries = zip(host.spec.graders, host.document.value.get("graders") or [], strict=False)
    for grader, entry in entries:
        sections[f"graders.{grader.name}"] = {key: value for key, value in entry.items() if key not in without}
    return {key: digest(_as_spelt(value)) for key, value in sections.items()}


def task_fingerprint(suite: Suite, task: Task) -> str:
    """Of its record, the files that it names, its solution's file and its folder; not what `oracle.python` gives."""
    solution = suite.solution_path(task)
    folder = task.folder.path if task.folder else None
    files = {path.relative_to(folder).as_posix(): file_digest(path) for path in _files(folder)} if folder else {}
    if not folder:
        files = {name: file_digest(suite.folder / name) for name in _file_names(task.record, suite.folder)}
    return digest([task.record, solution and file_digest(solution), files])


def task_files(suite: Suite) -> Iterator[Path]:
    """Those whose content is in the fingerprints of tasks."""
    yield from suite.task_set.files
    for task in suite.tasks:
        yield from filter(None, [suite.solution_path(task)])
        yield from (suite.folder / name for name in _file_names(task.record, suite.folder))


def grader_fingerprint(host: Host, suite: Suite) -> dict[str, str]:
    """A digest for each file of its code and data, by name. Its settings are in `spec_fingerprint`."""
    return {name: file_digest(path) for name, path in grader_files(host, suite).items()}


def grader_files(host: Host, suite: Suite) -> dict[str, Path]:
    grader, run, folder = suite.grader, suite.grader.run, host.folder
    named = [grader.labelled, *(case.submit_file for case in grader.cases)]
    named += [*named_files(folder, run.files), *mentioned_files(run, folder)] if run else []
    declared = [path for name in filter(None, named) for path in _files(folder / name)]
    scripts = [folder / name for name in mentioned_files(run, folder) if name.endswith(".py")] if run else []
    if run and run.scorer and host.spec.tasks.harness:
        imported = read_harness(folder, host.spec.tasks.harness)
        scripts += [imported.origin.file, *imported.files] if imported.rows is None else []
    functions = [reference for reference in (*(run.functions if run else ()), suite.oracle.python) if reference]
    code = code_files(host, functions, scripts) if run or functions else {}
    if folders := [code.pop(name) for name, path in list(code.items()) if os.path.isdir(path)]:
        # The tasks' own files count for each task alone.
        of_tasks = {*suite.task_set.files, *filter(None, map(suite.solution_path, suite.tasks))}
        skipped = set(map(os.path.abspath, of_tasks))
        declared += [
            path for top in folders if top.is_relative_to(folder) for path in _files(top) if str(path) not in skipped
        ]
    if (environment := host.container_of(run)) and environment.dockerfile:
        declared.append(folder / environment.dockerfile)
    return dict(sorted(({os.path.relpath(path, folder): path for path in declared} | code).items()))


def build_files(host: Host, suite: Suite) -> dict[str, Path]:
    """The context from which its container is built. Saved results leave it out, since they may lie in it."""
    environment = host.container_of(suite.grader.run)
    if not environment or not environment.dockerfile:
        return {}
    context = host.folder / (environment.context or os.path.dirname(environment.dockerfile))
    return {os.path.relpath(path, host.folder): path for path in _files(context)}


def _file_names(value: Any, folder: Path) -> Iterator[str]:
    if isinstance(value, dict | list):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from _file_names(entry, folder)
    elif isinstance(value, str) and _FILE_NAME.fullmatch(value) and os.path.isfile(os.path.join(folder, value)):
        yield value


def _files(top: Path) -> Iterator[Path]:
    if not os.path.isdir(top):
        yield top
    seen = set()
    # Links are followed, as they are when a worker gets its copies.
    for parent, folders, names in os.walk(top, followlinks=True):
        if (real := os.path.realpath(parent)) in seen or "pyvenv.cfg" in names:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(set(folders) - _BY_PRODUCTS)
        yield from (Path(parent, name) for name in names if name not in _BY_PRODUCTS)


def file_digest(path: Path) -> str:
    if not os.path.isfile(path):  # Also a pipe or a device, which might never end.
        return "absent"
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:_DIGITS]
    except OSError:
        return "unreadable"


def entry_digest(path: Path) -> str:
    """Of a file's content, or of the names in a folder."""
    try:
        return digest(sorted(set(os.listdir(path)) - _BY_PRODUCTS))
    except (OSError, ValueError):
        return file_digest(path)


def _as_spelt(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_spelt(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [_as_spelt(entry) for entry in value]
    return [value.text] if isinstance(value, WrittenFloat) else value
