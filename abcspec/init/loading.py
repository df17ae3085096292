"""`init --load`: the graders of a harness's task, found by running it."""

import os
import shutil

from abcspec._util.errors import InputError
from abcspec._util.phrases import count
from abcspec._util.resources import SPEC_FILE
from abcspec.benchmark.load import load_benchmark
from abcspec.init.draft import FirstSpec, Section
from abcspec.init.text import spec_text
from abcspec.runners.host import Host
from abcspec.runners.loaders import TaskLoader
from abcspec.spec.document import Document
from abcspec.spec.load import checked_spec


def load_graders(draft: FirstSpec, interpreter: str | None) -> None:
    tasks = draft.sections.get("tasks")
    if not tasks or "harness" not in tasks.value:
        raise InputError("--load runs a task of Inspect or lm-eval, and there is none here; leave it out")
    if not tasks.is_active:
        raise InputError(f"--load: the task cannot be read. {tasks.note}")
    if interpreter:
        if not (found := shutil.which(interpreter)):
            raise InputError(f"--interpreter: there is no program {interpreter}")
        is_inside = os.path.abspath(found).startswith(os.path.join(os.path.abspath(draft.folder), ""))
        tasks.value["interpreter"] = os.path.relpath(found, draft.folder) if is_inside else os.path.abspath(found)
    spec, document = checked_spec(Document(draft.folder / SPEC_FILE, text=spec_text(draft)), {})
    benchmark = load_benchmark(spec, document, TaskLoader(Host(spec, document)))
    if benchmark.harness and (graders := benchmark.harness.imported.graders):
        note = f"Loaded {count(len(benchmark.task_set.tasks), 'task')}. Check each `type` and `template`."
        draft.sections["graders"] = Section("graders", graders, note)
