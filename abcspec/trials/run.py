"""One run: turns of the agent, until its budget is spent."""

import contextlib
import math
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, Literal

from abcspec._util.errors import InputError
from abcspec._util.phrases import one_line, shorten
from abcspec.runners.job import Aborted
from abcspec.runners.processes import describe_exit
from abcspec.trials.budget import SECONDS_IN
from abcspec.trials.grading import TrialGrading, Unreadable, submission_of
from abcspec.trials.log import History, RunKey, TrialLog
from abcspec.trials.place import AgentPlace
from abcspec.trials.plan import TrialPlan, TrialTask
from abcspec.trials.prompt import prompt
from abcspec.trials.turn import AgentRequest, Exit, Turn, UsageReport

Reason = Literal["budget", "idle", "failed", "unreported", "time cap", "interrupted"]
# An agent that gives up has had its chance, so its best score stands to the end of the budget.
_COMPLETE = ("budget", "idle")
IDLE_RESUMES = 3
_NOT_STARTED = (126, 127)
_GRACE_SECONDS = 2
_REFUSED = 1


class AgentRun:
    def __init__(
        self,
        plan: TrialPlan,
        assignment: TrialTask,
        key: RunKey,
        log: TrialLog,
        grading: TrialGrading,
        tell: Callable[[RunKey], None],
    ) -> None:
        self._plan, self._assignment, self._key = plan, assignment, key
        self._log, self._grading, self._tell = log, grading, tell
        self._is_aborted, self._lock = False, threading.Lock()
        self._turn: Turn | None = None
        self._deadline = min(plan.budget.seconds or math.inf, plan.time_cap or math.inf)
        self._epoch = 0.0
        """The moment at which the run's clock would have started, had it never stood still."""
        self._has_fresh_report, self._reports = False, 0
        self._timers: list[threading.Timer] = []

    @property
    def _history(self) -> History:
        return self._log.runs[self._key]

    def abort(self) -> None:
        with self._lock:
            self._is_aborted = True
            if self._turn:
                self._turn.stop()

    def play(self, place: AgentPlace, folder: Path) -> None:
        """However it ends, the log says so."""
        reason: Reason = "interrupted"
        last = Exit(0, "")
        try:
            (folder / "submissions").mkdir(parents=True, exist_ok=True)
            with place, (folder / "output.txt").open("ab") as output, contextlib.suppress(Aborted):
                reason, last = self._turns(place, folder, output)
        finally:
            detail = self._failure(last) if reason == "failed" else None
            self._record("end", self._history.seconds, cut_short=reason not in _COMPLETE, reason=reason, detail=detail)
        if reason == "failed" and last.status in _NOT_STARTED and not self._history.scores:
            raise InputError(f"the agent cannot be started: {detail}")

    def _turns(self, place: AgentPlace, folder: Path, output: IO[bytes]) -> tuple[Reason, Exit]:
        history, last = self._history, Exit(0, "")
        idle = silent = 0
        has_session = bool(history.turns) and place.keeps_home
        while not (reason := self._reason_to_stop()):
            is_resumed, submissions, reports = bool(history.turns), len(history.scores), self._reports
            last = self._take_turn(place, folder, output, has_session)
            has_session = True
            idle = 0 if len(history.scores) > submissions else idle + is_resumed
            silent = 0 if self._reports > reports or not self._plan.budget.is_reported else silent + 1
            if self._reason_to_stop():
                continue
            if idle == IDLE_RESUMES or (last.status in _NOT_STARTED and not history.scores):
                return "idle" if last.status == 0 else "failed", last
            if silent > IDLE_RESUMES:
                return "unreported", last
        return reason, last

    def _reason_to_stop(self) -> Reason | None:
        if self._history.spent >= self._plan.budget.limit:
            return "budget"
        if self._history.seconds >= self._deadline:
            return "time cap"
        return "interrupted" if self._is_aborted else None

    def _take_turn(self, place: AgentPlace, folder: Path, output: IO[bytes], has_session: bool) -> Exit:
        agent, history, secrets = self._plan.agent, self._history, self._plan.target.benchmark.secrets
        resume = agent.resume if has_session else None
        env = {
            "ABCSPEC_TASK": self._key.task,
            "ABCSPEC_RUN": str(self._key.run),
            "ABCSPEC_SUBMISSIONS": str(len(history.scores)),
        }
        text = prompt(self._plan, self._assignment, history)
        self._record("turn", history.seconds, continues=bool(resume))
        with self._lock:
            if self._is_aborted:
                raise Aborted
            turn = self._turn = Turn(place, resume or agent.command, text, env, agent.usage, output, secrets)
        self._epoch, self._has_fresh_report = time.monotonic() - history.seconds, False
        try:
            self._stop_in(turn, self._deadline - history.seconds)
            return self._serve(turn, folder)
        finally:
            while self._timers:
                self._timers.pop().cancel()
            turn.close()

    def _serve(self, turn: Turn, folder: Path) -> Exit:
        # The time that a `kill -9` can hide from the log.
        tick = min(max(self._deadline / 100, 1), 60)
        while not isinstance(event := turn.next(tick), Exit):
            if self._is_aborted:
                continue
            was_spent = self._history.spent >= self._plan.budget.limit
            if isinstance(event, AgentRequest):
                turn.answer(event, *self._answer(event, folder))
            elif isinstance(event, UsageReport):
                self._count(event.amount)
            if not event or (self._clock() - self._history.seconds > tick and isinstance(event, AgentRequest)):
                self._record("clock", self._clock())
            if self._history.spent >= self._plan.budget.limit and not was_spent:
                self._stop_in(turn, _GRACE_SECONDS)  # Long enough to read the last answer.
        self._record("exit", self._clock(), status=event.status)
        return event

    def _answer(self, request: AgentRequest, folder: Path) -> tuple[int, dict[str, Any]]:
        history, seconds = self._history, request.arrival - self._epoch
        if request.kind == "status":
            return 0, self._standing(self._spent(seconds))
        if self._is_too_late(seconds):
            return _REFUSED, {"error": "the budget is spent", **self._standing(history.spent)}
        try:
            submission = submission_of(self._assignment.suite, request.content)
        except Unreadable as error:
            return _REFUSED, {"error": f"{error}; it was not counted", **self._standing(self._spent(seconds))}
        number = len(history.scores) + 1
        (folder / "submissions" / str(number)).write_bytes(request.content or b"")
        grade = self._grading.grade(self._assignment, submission)
        fields = {"number": number, **grade._asdict()}
        if self._plan.budget.is_reported:
            fields["awaits_report"], self._has_fresh_report = not self._has_fresh_report, False
        spent = number if self._plan.budget.unit == "submissions" else None
        self._record("submission", seconds, spent, **fields)
        feedback = grade.feedback if self._plan.gives_feedback else ""
        return 0, {"score": grade.score, "feedback": feedback, **self._standing(history.spent)}

    def _is_too_late(self, seconds: float) -> bool:
        budget, spent = self._plan.budget, self._history.spent
        if seconds > self._deadline:
            return True
        # A report that uses up the budget exactly has paid for one more submission.
        return not budget.seconds and (spent > budget.limit or (spent == budget.limit and not self._has_fresh_report))

    def _count(self, reported: float) -> None:
        history, usage = self._history, self._plan.agent.usage
        # A total that falls belongs to a new session.
        earlier = history.session_total if usage and usage.is_total and reported >= history.session_total else 0
        self._reports += 1
        self._has_fresh_report = True
        self._record("report", self._clock(), round(history.spent + reported - earlier, 9), reported=reported)

    def _standing(self, spent: float) -> dict[str, Any]:
        budget, history = self._plan.budget, self._history
        standing = {"best": history.best, "submissions": len(history.scores), "spent": _plain(spent)}
        return standing | {"limit": _plain(budget.limit), "unit": budget.unit}

    def _clock(self) -> float:
        return min(time.monotonic() - self._epoch, self._deadline)

    def _spent(self, seconds: float) -> float:
        budget = self._plan.budget
        if not budget.seconds:
            return self._history.spent
        return budget.limit if seconds >= budget.seconds else round(seconds / SECONDS_IN[budget.unit], 9)

    def _record(self, kind: str, seconds: float, spent: float | None = None, **fields: Any) -> None:
        spent = self._spent(seconds) if spent is None else spent
        seconds = seconds if seconds >= self._deadline else round(seconds, 6)
        self._log.append(kind, self._key, budget=_plain(spent), seconds=seconds, **fields)
        if kind in ("submission", "end"):
            self._tell(self._key)

    def _stop_in(self, turn: Turn, seconds: float) -> None:
        timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX / 2), turn.stop)
        timer.daemon = True
        self._timers.append(timer)
        timer.start()

    def _failure(self, last: Exit) -> str:
        said = shorten(one_line(last.last_line), 300)
        return f"it {'was killed' if last.status is None else describe_exit(last.status)}" + f": {said}" * bool(said)


def _plain(amount: float) -> float:
    return int(amount) if amount == int(amount) else amount
