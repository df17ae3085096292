"""What a Dask worker is sent, once for each grader."""

import copy
import os
import sys
from dataclasses import replace
from pathlib import Path

from abcspec.benchmark.model import Benchmark, Suite
from abcspec.engine.executors.cluster.packing import Packed, pack
from abcspec.engine.executors.cluster.worker import Setting
from abcspec.engine.fingerprint import build_files, grader_files
from abcspec.engine.plan import Plan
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
    # Probes draw on the other tasks' answers. A folder comes with its batch, and one tells which runner is needed.
    first = next((task for task in suite.tasks if task.folder), None)
    tasks = [replace(task, folder=None) if task.folder and task is not first else task for task in suite.tasks]
    solved = {task.id: suite.solution(task) for task in plan.own_tasks} if suite.oracle.file else suite.solved
    task_set = replace(suite.task_set, tasks=tasks, files=[], unread=[])
    bare = Suite(grader, task_set, suite.oracle, suite.folder, solved)
    scope = replace(plan.scope, benchmark=Benchmark(spec, document, task_set, [bare]), suite=bare)
    root = os.path.abspath(host.chosen_root) if host.chosen_root else None
    slim = replace(plan, scope=scope, tasks=[], probes=[], watch=None)
    names = [probe.name for probe in plan.running]
    setting = Setting(Host(spec, document, None, interpreter), slim, names, root, tuple(host.supervisor.writable))
    return pack(setting, [host.folder, *_files(host, suite)] if run else grader_files(host, suite).values())


def _files(host: Host, suite: Suite) -> list[Path]:
    """Those that the grader is seen to use. A small folder goes whole, for the ones that it finds at run time."""
    used = [path for name, path in grader_files(host, suite).items() if not name.startswith(("<root>", "<installed>"))]
    used += build_files(host, suite).values()
    found = listing(host.folder, foreign=False)
    if sum(stamp[0] for stamp in found.values() if stamp) > _SMALL_FOLDER:
        return used
    return used + [path for path in map(Path, found) if not path.name.startswith(".") and not path.is_symlink()]
