"""A spec whose tasks another harness defines. What the spec leaves out is taken from that harness's files."""

import json
import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from abcspec._util.resources import SPEC_FILE
from abcspec.benchmark.records import Entry, read_entries
from abcspec.importers.harness_files.model import Imported, Origin, Row
from abcspec.importers.harness_files.recognise import SUPPORTED, harness_of, split_task
from abcspec.importers.task_folders.folder import Build
from abcspec.spec.document import Document, Pointer
from abcspec.spec.files import refusal
from abcspec.spec.graders import Grader
from abcspec.spec.libraries import library_of
from abcspec.spec.model import FORMAT_VERSION, Spec


@dataclass
class Adopted:
    imported: Imported
    origins: dict[Pointer, Origin] = field(default_factory=dict)
    """Where the parts that the spec does not write are written."""
    builds: dict[str, Build] = field(default_factory=dict)
    """By environment, for the arguments and the target of a Compose file's build."""

    @cached_property
    def entries(self) -> list[Entry]:
        file = self.imported.origin.file
        return [Entry(record, file if line else None, line) for record, line in self.imported.rows or []]

    def origin(self, pointer: Pointer) -> Origin | None:
        starts = (pointer[:length] for length in range(len(pointer), -1, -1))
        return next((self.origins[start] for start in starts if start in self.origins), None)


def read_harness(folder: Path, harness: str | Path) -> Imported:
    """What `tasks.harness` names, for a spec in that folder. Runs no code."""
    if library_of(str(harness)):
        from abcspec.importers.harness_files.libraries import read_library

        return read_library(str(harness))
    return _read_task_file(folder / harness)


def _read_task_file(path: Path) -> Imported:
    harness, (file, name) = harness_of(path), split_task(path)
    if harness == "inspect":
        from abcspec.importers.harness_files.inspect_task import read_inspect_task

        return read_inspect_task(file, name)
    if harness == "lm-eval":
        from abcspec.importers.harness_files.lm_eval_task import read_lm_eval_task

        return read_lm_eval_task(file)
    if harness == "verifiers":
        from abcspec.importers.harness_files.libraries import read_environment

        return read_environment(file)
    if harness == "swe-bench":
        from abcspec.importers.harness_files.swe_bench import COLUMNS, read_instances

        return read_instances(file, [Row(entry.record, entry.line) for entry in read_entries(file, None, COLUMNS)])
    raise refusal(f"is no harness's task file; {SUPPORTED}", file)


def harness_tasks(path: Path, folder: Path) -> dict[str, Any]:
    """The `tasks` of a spec in that folder."""
    from abcspec.importers.harness_files.find import environment_with, own_interpreter

    if library := library_of(str(path)):
        python = environment_with(library[0].replace("-", "_"), folder)
        return {"harness": str(path), **interpreter_entry(python, folder)}
    return {"harness": os.path.relpath(path, folder), **interpreter_entry(own_interpreter(path), folder)}


def interpreter_entry(python: Path | None, folder: Path) -> dict[str, str]:
    """For a spec in that folder."""
    if not python:
        return {}
    return {
        "interpreter": os.path.relpath(python, folder)
        if python.is_relative_to(os.path.abspath(folder))
        else str(python)
    }


def harness_document(path: Path) -> Document:
    """The spec that a harness's task has when nobody wrote one."""
    named = str(path) if library_of(str(path)) else None
    place = Path(SPEC_FILE) if named else path
    spec = {"abcspec": FORMAT_VERSION, "name": path.name, "tasks": harness_tasks(path, place.parent)}
    return Document(place, text=json.dumps(spec), is_implied=True, named=named)


def adopt(spec: Spec, document: Document, imported: Imported) -> Adopted:
    adopted = Adopted(imported, {(): imported.origin} if document.is_implied else {})
    if document.is_implied:
        spec.name = imported.name
    if imported.upstream and not spec.upstream.needs:
        spec.upstream = spec.upstream.model_copy(update=imported.upstream)
    if not spec.graders:
        spec.graders = [Grader.model_validate(entry) for entry in imported.graders]
        for index, grader in enumerate(spec.graders):
            grader.place(("graders", index))
        adopted.origins["graders",] = imported.origin
    for run in (grader.run for grader in spec.graders if grader.run and grader.run.scorer):
        run.python, run.interpreter = f"{imported.adapter}:grade", run.interpreter or spec.tasks.interpreter
    if "environments" not in spec.model_fields_set and (imported.sandboxes or imported.copies):
        from abcspec.importers.harness_files.sandboxes import containers

        for index, (environment, origins, build) in enumerate(containers(imported, document.path.parent)):
            environment.place(("environments", index))
            spec.environments = [*spec.environments, environment]
            adopted.origins |= {environment.at(*keys): origin for keys, origin in origins.items()}
            adopted.builds |= {environment.name: build} if build else {}
    return adopted
