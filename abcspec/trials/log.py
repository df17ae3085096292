"""The append-only log, which is also all that a trial knows of its past."""

import fcntl
import json
import os
import threading
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, Self

from abcspec._util.errors import Complaint, InputError
from abcspec._util.phrases import quote
from abcspec.spec.files import LONGEST_LINE, size_text
from abcspec.spec.formats import TRIAL_LOG_VERSION

_OPENING = b'{"version": %d, "event": "' % TRIAL_LOG_VERSION
_NOT_OURS = "is not a line that `abcspec trial` wrote; name another file with --log"


class RunKey(NamedTuple):
    system: str
    task: str
    run: int


@dataclass
class History:
    """One run, as the log has it."""

    start: dict[str, Any]
    spent: float = 0
    seconds: float = 0
    turns: int = 0
    scores: list[float | None] = field(default_factory=list)
    best: float | None = None
    failures: list[str] = field(default_factory=list)
    """What the grader said each time that it failed to grade."""
    session_total: float = 0
    """What the agent last gave as the running total of its session."""
    end: dict[str, Any] | None = None

    @property
    def is_finished(self) -> bool:
        return bool(self.end and not self.end["cut_short"])

    def add(self, event: dict[str, Any]) -> None:
        kind = event["event"]
        self.spent, self.seconds = float(event["budget"]), float(event["seconds"])
        self.end = event | {"cut_short": bool(event["cut_short"]), "reason": event["reason"]} if kind == "end" else None
        if kind == "turn":
            self.turns += 1
            self.session_total = self.session_total if event["continues"] else 0
        elif kind == "report":
            self.session_total = float(event["reported"])
        elif kind == "submission":
            self.scores.append(score := None if event["score"] is None else float(event["score"]))
            self.failures += [str(event.get("feedback", ""))] if event.get("failure") else []
            known = [value for value in (self.best, score) if value is not None]
            self.best = (min if self.start["lower_is_better"] else max)(known, default=None)


class TrialLog:
    def __init__(self, path: Path) -> None:
        self.path, self.runs, self._lock = path, dict[RunKey, History](), threading.Lock()
        self._is_broken = False
        if os.path.exists(path) and not os.path.isfile(path):
            raise InputError(Complaint("is not a regular file, so it cannot be a log", str(path)))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("a+b", buffering=0)
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self._replay()
        except BlockingIOError:
            message = "another trial is writing to it; give this one its own --log, since `scaling` reads several"
            raise InputError(Complaint(message, str(path))) from None
        except OSError as error:
            raise self._unwritable(error) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def append(self, kind: str, key: RunKey, **fields: Any) -> History:
        """The event is on the disk when this returns."""
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        event = {"version": TRIAL_LOG_VERSION, "event": kind, **key._asdict(), **fields, "time": now}
        data = memoryview(json.dumps(event, allow_nan=False).encode() + b"\n")
        with self._lock:
            # Part of a line may have been written, and only at the end of the file is that harmless.
            if self._is_broken:
                raise InputError(Complaint("cannot be written", str(self.path)))
            try:
                while data:
                    data = data[self._file.write(data) :]
                os.fsync(self._file.fileno())
            except OSError as error:
                self._is_broken = True
                raise self._unwritable(error) from None
            return self._apply(event)

    def _apply(self, event: dict[str, Any]) -> History:
        key = RunKey(event["system"], event["task"], event["run"])
        if event["event"] != "start":
            self.runs[key].add(event)
        elif key in self.runs and self.runs[key].start["id"] == event["id"]:
            self.runs[key].start, self.runs[key].end = event, None
        elif event["id"].isalnum():  # It becomes part of a path.
            self.runs[key] = History(event)
        else:
            raise ValueError
        return self.runs[key]

    def _replay(self) -> None:
        whole = 0
        with self.path.open("rb") as stream:
            for number, line in enumerate(iter(lambda: stream.readline(LONGEST_LINE + 1), b""), 1):
                if len(line) > LONGEST_LINE:
                    message = f"has a line longer than the limit of {size_text(LONGEST_LINE)}"
                    raise InputError(Complaint(message, str(self.path), number))
                if line.strip() and not self._replayed(number, line):
                    # Its writer was killed, and so never acknowledged it.
                    self._file.truncate(whole)
                    return
                whole += len(line)
                if not line.endswith(b"\n"):
                    self._file.write(b"\n")
                    return

    def _replayed(self, number: int, line: bytes) -> bool:
        """False for a torn last line."""
        try:
            event = json.loads(line)
        except (ValueError, RecursionError):
            if not line.endswith(b"\n") and _OPENING.startswith(line.rstrip(b"\0")[: len(_OPENING)]):
                return False
            raise InputError(Complaint(_NOT_OURS, str(self.path), number)) from None
        try:
            if "event" in event and event["version"] != TRIAL_LOG_VERSION:
                found = quote(event["version"])
                message = f"is a log of version {found}, but only version {TRIAL_LOG_VERSION} can be continued"
                raise InputError(Complaint(message, str(self.path), number))
            self._apply(event)
        except (LookupError, TypeError, ValueError, AttributeError):
            raise InputError(Complaint(_NOT_OURS, str(self.path), number)) from None
        return True

    def _unwritable(self, error: OSError) -> InputError:
        return InputError(Complaint(f"cannot be written: {error.strerror}", str(self.path)))
