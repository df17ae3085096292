"""A task of Inspect or lm-eval, or a file of SWE-bench-style instances, which bring their own scorers."""

import os
from collections.abc import Iterator
from pathlib import Path

from abcspec._util.phrases import count, series
from abcspec.benchmark.harness import harness_tasks, read_harness
from abcspec.importers.harness_files.find import tasks_under
from abcspec.init.draft import FirstSpec, Section


def harness(draft: FirstSpec) -> Iterator[Section]:
    if draft.task_file:
        draft.sections.pop("tasks", None)  # The user's choice, over task folders beside it.
    tasks = [] if "tasks" in draft.sections else [draft.task_file] if draft.task_file else tasks_under(draft.folder)
    if not tasks:
        return
    imported = read_harness(Path(), tasks[0])
    draft.sections["name"].value = imported.name
    found = f"the task {imported.name}" if imported.rows is None else count(len(imported.rows), "instance")
    others = [os.path.relpath(task, draft.folder) for task in tasks[1:]]
    note = f"Found {found}." + (f" Not used, as each needs a spec of its own: {series(others)}." if others else "")
    yield Section("tasks", harness_tasks(tasks[0], draft.folder), note)
    if imported.graders:
        yield Section("graders", imported.graders, "The harness's own grading step.")
    else:
        note = "The task's own scorers are probed, unless graders are listed here. `init --load` lists them."
        yield Section("graders", [], note, False)
    yield Section("environments", [], "The task's own sandboxes are inspected, unless others are listed here.", False)
