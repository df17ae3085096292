"""One start of the agent's command, as a queue of what it did. The other end is `scripts/turn.sh`."""

import json
import queue
import re
import secrets
import shlex
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

from abcspec._util.phrases import redact
from abcspec.benchmark.model import SUBMISSION_LIMIT
from abcspec.trials.budget import Usage
from abcspec.trials.place import OUTPUT, AgentPlace

_SCRIPTS = Path(__file__).parent / "scripts"
_MOST_WAITING = 32
_LONGEST_MARK = 200


class AgentRequest(NamedTuple):
    kind: str
    box: str
    content: bytes | None
    """None if it was too large."""
    arrival: float


class UsageReport(NamedTuple):
    amount: float


class Exit(NamedTuple):
    status: int | None
    """None if the turn was ended from outside."""
    last_line: str


Event = AgentRequest | UsageReport | Exit


class Turn:
    def __init__(
        self,
        place: AgentPlace,
        command: str,
        prompt: str,
        env: Mapping[str, str],
        usage: Usage | None,
        output: IO[bytes],
        hidden: Sequence[str],
    ) -> None:
        self._mark, self._usage, self._output = secrets.token_hex(16).encode(), usage, output
        self._events: queue.Queue[Event | OSError] = queue.Queue(_MOST_WAITING)
        self._line, self._content, self._is_too_large = bytearray(), bytearray(), False
        self._last_line, self._status = b"", list[int]()
        self._is_over, self._hidden = False, hidden
        files = {
            "turn.sh": (_SCRIPTS / "turn.sh").read_text(),
            "bin/submit": (_SCRIPTS / "submit.sh").read_text(),
            "agent": command + "\n",
            "prompt.md": prompt,
            "variables": "".join(f"export {name}={shlex.quote(value)}\n" for name, value in env.items()),
        }
        self._channel = place.start(files, self._mark.decode())
        threading.Thread(target=self._listen, daemon=True).start()

    def next(self, timeout: float) -> Event | None:
        """The last one is an `Exit`. None if nothing happened in time."""
        try:
            event = self._events.get(timeout=timeout)
        except queue.Empty:
            return None
        if isinstance(event, OSError):
            raise event
        self._is_over = isinstance(event, Exit)
        return event

    def answer(self, request: AgentRequest, status: int, document: Mapping[str, Any]) -> None:
        self._channel.send(f"{request.box} {status} {json.dumps(document)}\n".encode())

    def stop(self) -> None:
        """From any thread. What the agent has done until now is still delivered."""
        self._channel.close()

    def close(self) -> None:
        self.stop()
        while not self._is_over:
            self._is_over = isinstance(self._events.get(), Exit)

    def _listen(self) -> None:
        try:
            for origin, chunk in self._channel.frames:
                for event in self._printed(chunk) if origin == OUTPUT else self._requested(chunk):
                    self._events.put(event)
                if self._status:
                    self.stop()
        except OSError as error:
            self._events.put(error)
        finally:
            self._events.put(Exit(next(iter(self._status), None), self._last_line.decode(errors="replace").strip()))

    def _printed(self, chunk: bytes) -> Iterator[UsageReport]:
        self._line += chunk
        if b"\n" not in chunk and len(self._line) < SUBMISSION_LIMIT:
            return
        *lines, self._line = self._line.split(b"\n") if b"\n" in chunk else (self._line, bytearray())
        for line in map(bytes, lines):
            if ending := re.fullmatch(self._mark + rb" (\d{1,3})", line):
                self._status.append(int(ending[1]))
                continue
            kept = redact(line.decode(errors="surrogateescape"), self._hidden).encode(errors="surrogateescape")
            self._output.write(kept + b"\n")
            self._last_line = kept if kept.strip() else self._last_line
            if self._usage and (amount := self._usage.amount(line)) is not None:
                yield UsageReport(amount)
        self._output.flush()

    def _requested(self, chunk: bytes) -> Iterator[AgentRequest]:
        ending = re.compile(b"\n" + self._mark + rb" (\w{1,20}) ([\w.]{1,40})\n")
        searched = max(0, len(self._content) - _LONGEST_MARK)
        self._content += chunk
        while end := ending.search(self._content, searched):
            fits = not self._is_too_large and end.start() <= SUBMISSION_LIMIT
            content = bytes(self._content[: end.start()]) if fits else None
            yield AgentRequest(end[1].decode(), end[2].decode(), content, time.monotonic())
            self._content, self._is_too_large, searched = self._content[end.end() :], False, 0
        if len(self._content) > SUBMISSION_LIMIT + _LONGEST_MARK:
            self._content, self._is_too_large = self._content[-_LONGEST_MARK:], True
