"""What `init` takes from its options, and what it finds by running code."""

import os
import shutil
from pathlib import Path
from typing import Any

from abcspec._util.errors import InputError
from abcspec._util.phrases import count
from abcspec._util.resources import SPEC_FILE
from abcspec.benchmark.harness import interpreter_entry
from abcspec.benchmark.load import load_benchmark
from abcspec.benchmark.spec_options import SpecOptions
from abcspec.init.draft import FirstSpec, Section
from abcspec.init.named import named_spec
from abcspec.init.text import spec_text
from abcspec.runners.host import Host
from abcspec.runners.loaders import TaskLoader
from abcspec.runners.open_templates import settle_templates
from abcspec.spec.document import Document
from abcspec.spec.load import checked_spec
from abcspec.spec.model import Spec


def function_sections(argument: str, given: SpecOptions, interpreter: str | None) -> list[Section]:
    named = named_spec(argument, given, None, interpreter)
    for entry in named.graders:
        entry["run"] |= _interpreter(interpreter, Path())
    note = ". ".join(named.grader_notes)
    return [Section("tasks", named.tasks, f"Found {named.task_note}."), Section("graders", named.graders, f"{note}.")]


def write_options(draft: FirstSpec, given: SpecOptions, interpreter: str | None) -> None:
    given.check_without_function()
    if not (given.words or interpreter):
        return
    tasks, graders = _active(draft, "tasks") or {}, _active(draft, "graders") or []
    runs = [entry["run"] for entry in graders if "run" in entry]
    if interpreter and not (runs or "harness" in tasks):
        raise InputError("--interpreter: no code was found here for it to run")
    for settings in [tasks] if "harness" in tasks else runs:
        settings |= _interpreter(interpreter, draft.folder)
    if given.answer_template and not graders:
        raise InputError("--template: no grader was found here to take it; write it under the spec's `graders`")
    for entry in graders if given.answer_template else ():
        entry["template"] = given.answer_template
    given.apply(_read(draft)[0])
    tasks |= given.generation
    load_benchmark(*_read(draft))


def load_graders(draft: FirstSpec) -> None:
    tasks, written = draft.sections.get("tasks"), _active(draft, "graders") or []
    if not tasks or not ("harness" in tasks.value or any("convention" in entry.get("run", ()) for entry in written)):
        raise InputError("--load runs a harness's task or a library's reward function, and none is here; leave it out")
    if not tasks.is_active:
        raise InputError(f"--load: the task cannot be read. {tasks.note}")
    host = Host(*_read(draft))
    benchmark = load_benchmark(host.spec, host.document, TaskLoader(host))
    if graders := benchmark.harness.imported.graders if benchmark.harness else written:
        found = dict(settle_templates(host, benchmark))
        for entry, grader in zip(graders, host.spec.graders, strict=True):
            entry |= {"template": grader.template} if grader.name in found else {}
        note = f"Loaded {count(len(benchmark.task_set.tasks), 'task')}. Check each `type` and `template`."
        draft.sections["graders"] = Section("graders", graders, note)


def _read(draft: FirstSpec) -> tuple[Spec, Document]:
    return checked_spec(Document(draft.folder / SPEC_FILE, text=spec_text(draft)), {})


def _active(draft: FirstSpec, key: str) -> Any:
    section = draft.sections.get(key)
    return section.value if section and section.is_active else None


def _interpreter(name: str | None, folder: Path) -> dict[str, str]:
    if not name:
        return {}
    if not (found := shutil.which(os.path.expanduser(name))):
        raise InputError(f"--interpreter: there is no program {name}")
    return interpreter_entry(Path(os.path.abspath(found)), folder)
