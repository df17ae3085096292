"""Which of a grader's results may be stored, and which stored ones still hold."""

from typing import Any

from abcspec.benchmark.model import Task
from abcspec.engine.cache.keys import Keys
from abcspec.engine.cache.store import Store
from abcspec.engine.plan import Plan
from abcspec.engine.records import Probed
from abcspec.runners.containers.fitness import is_sealed
from abcspec.runners.host import Host


def drop_superseded(plan: Plan, host: Host, store: Store) -> None:
    """Drops the results that this run does not trust. If it is interrupted, `--reuse` then finds only its own."""
    if plan.is_stored and plan.running:
        store.remove(plan.suite.grader.name, [task.id for task in plan.own_tasks if not _may_reuse(plan, host, task)])


def _may_reuse(plan: Plan, host: Host, task: Task) -> bool:
    """Unasked, only where nothing can change unseen: in a container that reaches nothing, on our own engine."""
    request = plan.request
    if request.reuse or request.no_cache or request.scheduler:
        return request.reuse
    if environment := host.container_of(plan.suite.grader.run):
        return not environment.internet
    return bool(plan.suite.runs_folders and task.folder and is_sealed(task.folder, request.allow))


class Reuse:
    def __init__(self, plan: Plan, host: Host, store: Store) -> None:
        self._plan, self._host, self._store, self._grader = plan, host, store, plan.suite.grader.name
        self._keys = Keys(plan, host) if plan.is_stored else None
        self._reads = True
        self._waiting: dict[str, tuple[Task, str, bool]] = {}
        """For each task under way: its key, and whether its stored replies were made with a network."""
        self._doubted: set[str] = set()
        self._is_outdated = False
        self.used: set[str] = set()
        """The tasks that have a reply from the store."""

    def stored(self, task: Task) -> str | None:
        """The task's stored replies, if they still hold."""
        if not (keys := self._keys):
            return None
        key, may_reuse = keys.of_task(task), self._reads and _may_reuse(self._plan, self._host, task)
        entry: Any = self._store.get(self._grader, task.id) if may_reuse else None
        is_good = entry and entry["key"] == keys.with_images(key, task)
        if is_good and not self._plan.request.reuse:
            is_good = not entry["had_network"] and entry["built"] == keys.built_images(task)
        self._waiting[task.id] = task, key, bool(is_good and entry["had_network"])
        return str(entry["replies"]) if is_good else None

    def complete(self, probed: Probed) -> None:
        if not self._keys:
            return
        task, key, had_network = self._waiting.pop(probed.record.task)
        if probed.is_reused:
            self.used.add(task.id)
        # A failing oracle may be an outage, and then all else that the grader said on this task is in doubt.
        if probed.is_contradicted or not probed.record.is_steady:
            self._is_outdated |= probed.is_contradicted
            self._doubted.add(task.id)
            self._store.remove(self._grader, [task.id])
        elif probed.to_store:
            key = self._keys.with_images(key, task)  # A build may have pulled one.
            entry = {"key": key, "built": self._keys.built_images(task), "replies": probed.to_store}
            self._store.put(self._grader, task.id, entry | {"had_network": had_network or probed.had_network})

    def withdraw_doubted(self) -> set[str]:
        """The tasks whose stored replies this run has contradicted. From now on, nothing is taken from the store."""
        doubted = set(self.used) if self._is_outdated else self.used & self._doubted
        if self._is_outdated:
            self._store.forget(self._grader)
        self.used -= doubted
        self._reads = False
        return doubted

    def finish(self, is_steady: bool) -> None:
        if self._keys and not is_steady:
            self._store.forget(self._grader)
