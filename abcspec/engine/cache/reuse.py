"""Which of a grader's results may be stored, and which stored ones still hold."""

from dataclasses import replace
from typing import Any, NamedTuple

from abcspec.benchmark.model import Task
from abcspec.engine.cache.keys import Keys
from abcspec.engine.cache.store import Store
from abcspec.engine.plan import Plan
from abcspec.engine.record_data import outcome_data, outcome_from
from abcspec.engine.records import Assignment, TaskRecord, is_broken
from abcspec.probes.state import outage, repeat, residue
from abcspec.runners.containers.fitness import is_sealed
from abcspec.runners.host import Host

_ALWAYS_RUN = (repeat.name, outage.name)


class _Waiting(NamedTuple):
    """A task that is being examined."""

    assignment: Assignment
    key: str
    case_keys: dict[str, str]
    """For the probes that run now."""
    stored: dict[str, Any]


def drop_superseded(plan: Plan, host: Host, store: Store) -> None:
    """Drops the results that this run does not trust. If it is interrupted, `--reuse` then finds only its own."""
    if _is_stored(plan) and plan.running:
        store.remove(plan.suite.grader.name, [task.id for task in plan.own_tasks if not _may_reuse(plan, host, task)])


def _is_stored(plan: Plan) -> bool:
    """A witness's own command must always reach the grader, and a built-in grader is as quick as the store."""
    return plan.suite.has_real_grader and not plan.request.case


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
        self._keys = Keys(plan, host) if _is_stored(plan) else None
        self._reads = True
        self._waiting: dict[str, _Waiting] = {}
        self._doubted: set[str] = set()
        self._is_outdated = False
        self.used: set[str] = set()
        """The tasks that have a result from the store."""

    @property
    def is_trusted(self) -> bool:
        """Some results were reused, and no call has contradicted one. Only tasks that failed before may be left."""
        return bool(self.used) and self.used.isdisjoint(self._doubted)

    def without_known(self, assignment: Assignment) -> Assignment:
        """What is left of it once stored results are taken."""
        task = assignment.task.id
        if not self._keys or not assignment.cases:
            return assignment
        key = self._keys.of_task(assignment)
        stored = self._stored(self._keys, key, assignment.task) or {"oracle": "untried", "probes": {}}
        case_keys, known = {}, {}
        for name in assignment.cases.keys() - _ALWAYS_RUN:
            case_key, data = self._keys.of_cases(assignment, name), stored["probes"].get(name)
            if data and data[0] == case_key:
                known[name] = outcome_from(task, data[1])
            else:
                case_keys[name] = case_key
        self._waiting[task] = _Waiting(assignment, key, case_keys, stored)
        if not known:
            return assignment
        self.used.add(task)
        cases = {name: own for name, own in assignment.cases.items() if name not in known}
        return replace(assignment, cases=cases, settled=assignment.settled | known)

    def complete(self, record: TaskRecord) -> None:
        """Checks the stored results against the new ones, and stores the new ones."""
        if not self._keys or not (waiting := self._waiting.pop(record.task, None)):
            return
        stored, task = waiting.stored, waiting.assignment.task
        is_unsteady = is_broken(record, repeat.name)
        if record.oracle == "untried":
            record.oracle = stored["oracle"]
        # A failing oracle may be an outage, and then all else that the grader said on this task is in doubt.
        if record.oracle in ("rejected", "failed") or is_unsteady or is_broken(record, residue.name):
            self._is_outdated |= is_unsteady or (record.oracle, stored["oracle"]) == ("rejected", "accepted")
            self._doubted.add(record.task)
            self._store.remove(self._grader, [task.id])
        elif waiting.case_keys:
            # A paid grader's task is skipped when the cap is reached, which says nothing about the next run.
            final = ("held",) if waiting.assignment.is_paid else ("held", "skipped")
            probes = stored["probes"] | {
                probe: [case_key, outcome_data(found)]
                for probe, case_key in waiting.case_keys.items()
                if (found := record.outcomes[probe]).status in final
            }
            key = self._keys.with_images(waiting.key, task)  # A build may have pulled one.
            had_network = record.had_network or stored.get("had_network", False)
            entry = {"key": key, "built": self._keys.built_images(task), "oracle": record.oracle, "probes": probes}
            self._store.put(self._grader, task.id, entry | {"had_network": had_network})

    def withdraw_doubted(self) -> set[str]:
        """The tasks whose stored results this run has contradicted. From now on, nothing is taken from the store."""
        doubted = set(self.used) if self._is_outdated else self.used & self._doubted
        if self._is_outdated:
            self._store.forget(self._grader)
        self.used -= doubted
        self._reads = False
        return doubted

    def finish(self, is_steady: bool) -> None:
        if self._keys and not is_steady:
            self._store.forget(self._grader)

    def _stored(self, keys: Keys, key: str, task: Task) -> Any:
        if not (self._reads and _may_reuse(self._plan, self._host, task)):
            return None
        stored = self._store.get(self._grader, task.id)
        if not stored or stored["key"] != keys.with_images(key, task):
            return None
        is_sure = self._plan.request.reuse or (not stored["had_network"] and stored["built"] == keys.built_images(task))
        return stored if is_sure else None
