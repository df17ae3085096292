"""What a Dask worker is sent, once for each grader and with each batch."""

import copy
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from abcspec.benchmark.model import Suite
from abcspec.engine.executors.cluster.packing import Packed, pack
from abcspec.engine.executors.cluster.worker import Setting
from abcspec.engine.fingerprint import build_files, grader_files
from abcspec.engine.plan import Plan
from abcspec.engine.records import Assignment
from abcspec.runners.host import Host
from abcspec.runners.scratch import listing
from abcspec.spec.files import MIB

_SMALL_FOLDER = 32 * MIB


def for_grader(host: Host, plan: Plan) -> Packed:
    suite, grader, run = plan.suite, plan.suite.grader, plan.suite.grader.run
    interpreter = None
    if run:
        # The variables get the values that they have here.
        grader = grader.model_copy(update={"run": run.model_copy(update={"env": host.variables(run), "writable": []})})
        chosen = host.launch(run).interpreter
        interpreter = None if chosen == sys.executable or run.container else chosen
    spec = host.spec.model_copy(update={"graders": [grader], "tasks": type(host.spec.tasks).omitted()})
    document = copy.copy(host.document)
    document.text, document.value = "", {}
    # One task is enough to tell which runner the grader needs.
    sample = [task for task in suite.tasks if task.folder][:1]
    bare = Suite(grader, replace(suite.task_set, tasks=sample, files=[], unread=[]), suite.oracle, suite.folder)
    root = os.path.abspath(host.chosen_root) if host.chosen_root else None
    setting = Setting(
        Host(spec, document, None, interpreter), bare, plan.request.allow, root, tuple(host.supervisor.writable)
    )
    return pack(setting, [host.folder, *_files(host, suite)] if run else [])


def for_batch(items: Sequence[Any]) -> Packed:
    """Each item is an assignment, or a tuple that starts with one."""
    tasks = [(item if isinstance(item, Assignment) else item[0]).task for item in items]
    return pack(items, task_folders=[task.folder.path for task in tasks if task.folder])


def _files(host: Host, suite: Suite) -> list[Path]:
    """Those that the grader is seen to use. A small folder goes whole, for the ones that it finds at run time."""
    used = [path for name, path in grader_files(host, suite).items() if not name.startswith(("<root>", "<installed>"))]
    used += build_files(host, suite).values()
    found = listing(host.folder, foreign=False)
    if sum(stamp[0] for stamp in found.values() if stamp) > _SMALL_FOLDER:
        return used
    return used + [path for path in map(Path, found) if not path.name.startswith(".") and not path.is_symlink()]
