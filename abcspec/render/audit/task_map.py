"""The task-by-probe picture: a row for each probe, and at most a hundred columns however many tasks there are."""

from collections.abc import Sequence
from typing import NamedTuple

from abcspec._util.phrases import count, name_tasks, shorten
from abcspec.engine.results import ProbeResult

_MOST_COLUMNS = 100
_WORST_FIRST = ("broken", "errors", "held", "skipped")
_LEAST_FILL = 40
_ROOM_FOR_IDS = 40


class Cell(NamedTuple):
    state: str
    """The worst among its tasks, so that one broken task in thousands still shows."""
    fill: int
    """The percentage of its height that is drawn in that state."""
    rest: str
    title: str


class TaskMap(NamedTuple):
    rows: list[tuple[ProbeResult, list[Cell]]]
    columns: list[list[str]]

    @property
    def is_grouped(self) -> bool:
        return any(len(column) > 1 for column in self.columns)

    @property
    def is_labelled(self) -> bool:
        """Whether each task's id fits under its column, even on a phone."""
        return len(self.columns) * max(len(column[0]) for column in self.columns) <= _ROOM_FOR_IDS


def task_map(results: Sequence[ProbeResult]) -> TaskMap:
    """Tasks with like results stand side by side, so that a fault's width is its share of the tasks."""
    ran = [result for result in results if not result.not_run]
    states = [{task: n for n, name in enumerate(_WORST_FIRST) for task in getattr(result, name)} for result in ran]
    tasks = sorted({task for own in states for task in own}, key=lambda task: (len(task), task))
    if len(tasks) > _MOST_COLUMNS:
        widest_first = sorted(states, key=lambda own: -list(own.values()).count(0))
        tasks.sort(key=lambda task: [own[task] for own in widest_first])
    number = min(len(tasks), _MOST_COLUMNS)
    columns = [tasks[n * len(tasks) // number : (n + 1) * len(tasks) // number] for n in range(number)]
    return TaskMap([(r, [_cell(c, own) for c in columns]) for r, own in zip(ran, states, strict=True)], columns)


def _cell(tasks: list[str], states: dict[str, int]) -> Cell:
    present = sorted({states[task] for task in tasks})
    worst = [shorten(task, 60) for task in tasks if states[task] == present[0]]
    state, rest = _WORST_FIRST[present[0]], _WORST_FIRST[present[:2][-1]]
    share = f" on {len(worst):,} of {count(len(tasks), 'task')}" if len(tasks) > 1 else ""
    fill = max(round(100 * len(worst) / len(tasks)), _LEAST_FILL if state in ("broken", "errors") else 0)
    return Cell(state, fill, rest, f"{state}{share}: {name_tasks(worst)}")
