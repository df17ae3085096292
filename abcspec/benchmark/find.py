"""From a PATH argument to benchmarks: spec files, and the task folders and task files that no spec describes."""

import json
import os
from pathlib import Path
from typing import Any

from abcspec._util.errors import InputError
from abcspec._util.phrases import series, suggest
from abcspec._util.resources import SPEC_FILE, shipped_specs
from abcspec.importers.harness_files.find import tasks_in, tasks_under
from abcspec.importers.harness_files.recognise import harness_of, split_task
from abcspec.importers.task_folders.search import CONFIG_FILES, Found, search
from abcspec.spec.document import Document
from abcspec.spec.files import matching_folders, shown
from abcspec.spec.libraries import library_of
from abcspec.spec.model import FORMAT_VERSION
from abcspec.spec.named_functions import named_functions


def find_specs(argument: str) -> list[Path]:
    """A spec, the benchmarks in a folder, or a shipped spec. A path that exists wins over a shipped name."""
    path = Path(argument)
    if is_library(argument):
        return [path if library_of(argument) else Path(f"{argument}:all")]
    if functions := named_functions(argument):
        source, _, name = functions[0][0].rpartition(":")
        if name != "load_environment":
            return [path]
        return find_specs(source if source.endswith(".py") else f"verifiers:{source}")
    if os.path.isdir(path):
        found = undescribed(path)
        # Beside a spec, another tool's task.yaml is no benchmark.
        has_tasks = any(map(_has_tests, found.folders)) if found.specs else found.folders or found.templates
        if not found.specs and not any(map(_has_tests, found.folders)) and (tasks := tasks_under(path)):
            return tasks
        if not found.specs and not has_tasks:
            raise InputError(
                f"{argument}: there is no {SPEC_FILE}, nor any other *.abc.yaml, in this folder, "
                "no task folder with a task.toml or a task.yaml, and no task file of Inspect, lm-eval or SWE-bench; "
                "`abcspec init` writes a first spec"
                + (". This folder hides the shipped spec of its name" if argument in shipped_specs() else "")
            )
        return [*found.specs, *([path] if has_tasks else [])]
    if os.path.isfile(split_task(path)[0]) and harness_of(path):
        return tasks_in(path)
    if os.path.exists(path):
        return [path.parent if path.name in CONFIG_FILES else path]
    shipped = shipped_specs()
    if argument in shipped:
        return [shipped[argument]]
    beside = sorted(os.listdir(path.parent)) if os.path.isdir(path.parent) else []
    hint = suggest(path.name, [*shipped, *beside], or_list=False)
    raise InputError(f"{argument}: no such file, folder or shipped spec{hint}")


def is_library(argument: str) -> bool:
    """`reasoning-gym` alone stands for all its data sets."""
    return bool(library_of(argument)) or (
        library_of(f"{argument}:") == ("reasoning-gym", "") and not os.path.exists(argument)
    )


def names_functions(path: Path) -> bool:
    return bool(not library_of(str(path)) and named_functions(str(path)))


def one_spec(argument: str, root: Path | None = None) -> Path:
    found = find_specs(past_checkout(argument, root))
    own = [path for path in found if path.parent == Path(argument)] or found
    if len(own) > 1:
        raise InputError(f"{argument} holds {len(own)} specs; name one: {series([shown(p) for p in own], last='or')}")
    return own[0]


def past_checkout(argument: str, root: Path | None) -> str:
    """A clone is named like its shipped spec. With `--root`, it hides that spec only if it holds a benchmark itself."""
    if root and os.path.isdir(argument) and (shipped := shipped_specs().get(argument)):
        found = search(Path(argument))
        if not found.specs and not any(map(_has_tests, found.folders)):
            return str(shipped)
    return argument


def undescribed(folder: Path) -> Found:
    """What lies under the folder, without the task folders that a spec there points at."""
    found = search(folder)
    if not found.folders or not (claimed := {p.resolve() for spec in found.specs for p in _claimed(spec)}):
        return found
    free = [path for path in found.folders if claimed.isdisjoint([path.resolve(), *path.resolve().parents])]
    return found._replace(folders=free)


def implied_document(folder: Path) -> Document:
    """The spec that task folders have when nobody wrote one."""
    name = json.dumps(os.path.basename(os.path.abspath(folder)).strip() or "tasks")
    text = f"abcspec: {FORMAT_VERSION}\nname: {name}\ntasks:\n  from: .\n"
    return Document(folder / SPEC_FILE, text=text, is_implied=True)


def _has_tests(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in ("instruction.md", "run-tests.sh", "steps"))


def _claimed(spec: Path) -> list[Path]:
    try:
        data = Document(spec).value
    except InputError:
        return []  # Reported when the spec itself is read.
    owners = [data, *_listed(_get(data, "graders"))]
    patterns = [pattern for owner in owners for pattern in _listed(_get(_get(owner, "tasks"), "from"))]
    return [path for pattern in patterns if isinstance(pattern, str) for path in matching_folders(spec.parent, pattern)]


def _get(value: Any, key: str) -> Any:
    return value.get(key) if isinstance(value, dict) else None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
