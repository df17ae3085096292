"""Notes the writes that are about to be refused, since a grader may swallow the error. For Python 3.8 or later."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
from typing import Any

_EVENTS = frozenset(("open", "os.mkdir", "os.remove", "os.rmdir"))
# SQLite's numbers for the actions that only read: pragma, read, select, transaction, attach, function and the like.
_SQLITE_READS = frozenset((19, 20, 21, 22, 24, 25, 31, 32, 33))


def watch(allowed: list[str], refused: list[str]) -> None:
    """Appends each path outside `allowed` that the grader tries to change."""
    inside = tuple(f"{folder}/" for folder in ("/dev", "/proc", *allowed))

    def note(path: str) -> None:
        if not f"{os.path.realpath(path)}/".startswith(inside):
            refused.append(os.path.abspath(path))

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS and not isinstance(arguments[0], int):
            with contextlib.suppress(Exception):  # It would stop the grader's own call. Some disable parts of `os`.
                path = os.fsdecode(arguments[0])
                is_write = arguments[2] & (os.O_WRONLY | os.O_RDWR) if event == "open" else True
                if is_write and not (event == "os.mkdir" and os.path.exists(path)):
                    note(path)

    sys.addaudithook(hook)
    with contextlib.suppress(ImportError):
        _watch_sqlite(note)


def _watch_sqlite(note: Any) -> None:
    """SQLite opens its files by itself, and its errors do not name them."""
    import sqlite3

    connect = sqlite3.connect

    @functools.wraps(connect)
    def watched(database: Any, *arguments: Any, **options: Any) -> Any:
        connection = connect(database, *arguments, **options)
        name = os.fsdecode(database)
        path = name[len("file:") :].partition("?")[0] if name.startswith("file:") else name

        def authorize(action: int, first: Any, second: Any, schema: Any, trigger: Any) -> int:
            if action not in _SQLITE_READS and schema == "main":
                note(path)
            return sqlite3.SQLITE_OK

        if os.path.isfile(path) and "mode=ro" not in name:
            connection.set_authorizer(authorize)
        return connection

    sqlite3.connect = sqlite3.dbapi2.connect = watched
