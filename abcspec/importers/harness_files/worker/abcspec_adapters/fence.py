"""Keeps a scorer from calling a model, or anything else over the network."""

from __future__ import annotations

import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

MODEL = "it asks a model, and abcspec calls none"
NETWORK = "it opens a network connection, perhaps to a model, and abcspec lets it open none"
_LOOK_UPS = {"socket.getaddrinfo", "socket.gethostbyname"}


class NotProbed(Exception):
    """The scorer needs what it does not get here."""


@contextmanager
def ignoring_errors() -> Iterator[None]:
    """For trying a scorer out. The probes will meet its errors too, and show them."""
    try:
        yield
    except NotProbed:
        raise
    except Exception:
        pass


class _Halt(BaseException):
    """Gets past a client's retries, which catch `Exception`."""


class Fence:
    """A scorer that catches the refusal, and scores 0, is stopped all the same."""

    def __init__(self) -> None:
        self._is_up = False
        self._wanted: str | None = None
        sys.addaudithook(self._watch)

    def __enter__(self) -> None:
        self._is_up, self._wanted = True, None

    def __exit__(self, *_: object) -> None:
        self._is_up = False
        if self._wanted:
            raise NotProbed(self._wanted) from None

    def refuse(self, reason: str) -> NoReturn:
        self._wanted = self._wanted or reason
        raise _Halt(reason) if self._is_up else NotProbed(reason)

    def _watch(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self._is_up and (
            event in _LOOK_UPS or (event == "socket.connect" and arguments[0].family != socket.AF_UNIX)
        ):
            self.refuse(NETWORK)


FENCE = Fence()
