"""Where an agent works: what a folder on this machine and a container have in common."""

from collections.abc import Iterator, Mapping
from typing import Protocol

OUTPUT, REQUESTS = 1, 2


class TurnChannel(Protocol):
    """The standard streams of `turn.sh`."""

    frames: Iterator[tuple[int, bytes]]
    """Pieces of output, each with its descriptor."""

    def send(self, data: bytes) -> None: ...

    def close(self) -> None:
        """Ends the agent, and so the frames. From any thread, and more than once."""


class AgentPlace(Protocol):
    """For one run. Entering it fills the working folder, and leaving it keeps that."""

    keeps_home: bool
    """Whether what the agent stored outside its working folder outlasts abcspec."""

    def __enter__(self) -> "AgentPlace": ...

    def __exit__(self, *exception: object) -> None: ...

    def start(self, files: Mapping[str, str], mark: str) -> TurnChannel:
        """Runs `turn.sh` in a new folder with these files, all executable."""
