"""Runs a trial: the runs that its log does not have yet, and those that were cut short."""

import contextlib
import re
import secrets
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any, NamedTuple

from abcspec._util.errors import Complaint, InputError
from abcspec.engine.fingerprint import digest
from abcspec.runners.job import Aborted
from abcspec.trials.grading import TrialGrading
from abcspec.trials.local import LocalPlace
from abcspec.trials.log import History, RunKey, TrialLog
from abcspec.trials.place import AgentPlace
from abcspec.trials.plan import TrialPlan, TrialTask
from abcspec.trials.run import AgentRun

Progress = Callable[[RunKey, History], None]
"""Called after each submission, and at a run's end."""
# What all the runs of a system must share to be comparable, and the option that sets it.
_SETTINGS = {"benchmark": "benchmark", "unit": "--budget", "limit": "--budget", "agent": "--agent"}


class RunOutcome(NamedTuple):
    key: RunKey
    history: History
    folder: Path


def run_trial(plan: TrialPlan, progress: Progress) -> list[RunOutcome]:
    with TrialLog(plan.log) as log:
        try:
            return _RunningTrial(plan, log, progress).run()
        except OSError as error:
            raise InputError(f"{error.filename or plan.folder}: {error.strerror or error}") from None


class _RunningTrial:
    def __init__(self, plan: TrialPlan, log: TrialLog, progress: Progress) -> None:
        self._plan, self._log, self._progress = plan, log, progress
        self._gradings: dict[str, TrialGrading] = {}
        self._playing: set[AgentRun] = set()
        self._is_aborted, self._lock = False, threading.Lock()
        self._engine = None
        if not plan.agent.is_local:
            from abcspec.trials.contained import Engine  # The Docker SDK is slow to import.

            self._engine = Engine(plan)

    def run(self) -> list[RunOutcome]:
        plan, known = self._plan, self._log.runs
        # Run by run, so that a trial which is stopped has covered the tasks evenly.
        wanted = {
            RunKey(plan.agent.system, assignment.task.id, run): assignment
            for run in range(1, plan.runs + 1)
            for assignment in plan.assignments
        }
        if conflict := next(self._conflicts(wanted), None):
            raise InputError(Complaint(conflict, str(plan.log)))
        waiting = {key: assignment for key, assignment in wanted.items() if self._has_more(known.get(key))}
        with contextlib.ExitStack() as stack:
            pool = ThreadPoolExecutor(plan.target.request.jobs or 1)
            stack.callback(self._close, pool)
            for assignment in waiting.values():
                if (name := assignment.suite.grader.name) not in self._gradings:
                    self._gradings[name] = TrialGrading(plan, assignment.suite)
                    self._gradings[name].check(assignment)
            for done in as_completed([pool.submit(self._play, *entry) for entry in waiting.items()]):
                done.result()
        return [RunOutcome(key, known[key], self._folder(key)) for key in wanted]

    def _settings(self, assignment: TrialTask) -> dict[str, Any]:
        plan = self._plan
        return {
            "benchmark": plan.target.benchmark.spec.name,
            "grader": assignment.suite.grader.name,
            "unit": plan.budget.unit,
            "limit": plan.budget.limit,
            "lower_is_better": assignment.lower_is_better,
            "isolated": not plan.exposure(assignment.suite),
            "agent": digest(plan.agent.command),  # The command may hold a key.
        }

    def _conflicts(self, wanted: dict[RunKey, TrialTask]) -> Iterator[str]:
        ours = self._settings(self._plan.assignments[0])
        for key, history in self._log.runs.items():
            theirs = history.start
            if theirs.get("unit") != ours["unit"]:
                yield f"its budgets are in {theirs.get('unit')}, not {ours['unit']}; name another --log"
            if key.system != self._plan.agent.system or _came_to_nothing(history):
                continue
            changed = [option for name, option in _SETTINGS.items() if theirs.get(name) != ours[name]]
            changed += ["--grader"] * (key in wanted and theirs.get("grader") != wanted[key].suite.grader.name)
            if changed:
                yield f"`{key.system}` ran here with another {changed[0]}; name another --system, or another --log"

    def _has_more(self, history: History | None) -> bool:
        if not history or _came_to_nothing(history):
            return True
        is_capped = self._plan.time_cap is not None and history.seconds >= self._plan.time_cap
        return not history.is_finished and not (history.end and is_capped)

    def _play(self, key: RunKey, assignment: TrialTask) -> None:
        plan, log = self._plan, self._log
        run = AgentRun(plan, assignment, key, log, self._gradings[assignment.suite.grader.name], self._tell)
        with self._lock:
            if self._is_aborted:
                return
            self._playing.add(run)
        try:
            place = self._place_maker(assignment)
            earlier = log.runs.get(key)
            id_ = earlier.start["id"] if earlier and not _came_to_nothing(earlier) else secrets.token_hex(4)
            history = log.append("start", key, id=id_, **self._settings(assignment))
            folder = self._folder(key)
            run.play(place(folder, not history.turns), folder)
        except Aborted:
            pass
        except BaseException:
            self._is_aborted = True  # Before this thread takes the next run.
            raise
        finally:
            with self._lock:
                self._playing.remove(run)

    def _place_maker(self, assignment: TrialTask) -> Callable[[Path, bool], AgentPlace]:
        """Gets the image first, so that a run which cannot start leaves nothing in the log."""
        copies = self._plan.copies
        if not self._engine:
            return lambda folder, is_new: LocalPlace(folder, copies, is_new)
        from abcspec.trials.contained import ContainedPlace

        settings = self._engine.settings(assignment.task)
        return lambda folder, is_new: ContainedPlace(settings, folder, copies, is_new)

    def _folder(self, key: RunKey) -> Path:
        names = [re.sub(r"[^\w.]+", "_", name, flags=re.ASCII)[:60] for name in (key.system, key.task)]
        return self._plan.folder / "-".join([*names, str(key.run), self._log.runs[key].start["id"]])

    def _tell(self, key: RunKey) -> None:
        self._progress(key, self._log.runs[key])

    def _close(self, pool: ThreadPoolExecutor) -> None:
        with self._lock:
            self._is_aborted, playing = True, list(self._playing)
        for run in playing:
            run.abort()
        for grading in self._gradings.values():
            grading.runners.abort()
        if self._engine:
            self._engine.watch.abort()
        pool.shutdown(cancel_futures=True)
        for grading in self._gradings.values():
            grading.runners.close()


def _came_to_nothing(history: History) -> bool:
    """Such a run starts anew, since the command or its files have probably been mended."""
    return bool(history.end and history.end["reason"] == "failed" and not history.scores)
