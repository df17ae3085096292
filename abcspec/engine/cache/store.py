"""One benchmark's stored results: a SQLite file in the user's cache folder. If it fails, the run goes on without it.

It lies outside the benchmark because it holds answers, which a `COPY . /` would put into an image, and because a
repository must not be able to bring results of its own.
"""

import contextlib
import json
import os
import sqlite3
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import platformdirs

from abcspec.engine.fingerprint import digest

_VERSION = 3
_WAIT_SECONDS = 20
_UNUSED_SECONDS = 30 * 24 * 3600
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_TABLE = "CREATE TABLE IF NOT EXISTS entries (grader TEXT, name TEXT, data TEXT, PRIMARY KEY (grader, name))"


class Store:
    def __init__(self, source: Path) -> None:
        top = os.environ.get("ABCSPEC_CACHE_DIR") or platformdirs.user_cache_dir("abcspec")
        self._path = Path(top, f"results-{_VERSION}", f"{digest(os.path.abspath(source))}.sqlite")
        self._database: sqlite3.Connection | None = None
        self.trouble: str | None = None

    def get(self, grader: str, name: str) -> Any:
        rows = self._run("SELECT data FROM entries WHERE grader = ? AND name = ?", [ascii(grader), ascii(name)])
        try:
            return json.loads(rows[0][0]) if rows else None
        except (ValueError, TypeError):
            return None

    def put(self, grader: str, name: str, data: Any) -> None:
        self._run("REPLACE INTO entries VALUES (?, ?, ?)", [ascii(grader), ascii(name), json.dumps(data)])

    def remove(self, grader: str, names: Sequence[str]) -> None:
        listed = json.dumps([ascii(name) for name in names])
        self._run(
            "DELETE FROM entries WHERE grader = ? AND name IN (SELECT value FROM json_each(?))", [ascii(grader), listed]
        )

    def forget(self, grader: str) -> None:
        self._run("DELETE FROM entries WHERE grader = ?", [ascii(grader)])

    def close(self) -> None:
        if self._database:
            with contextlib.suppress(sqlite3.Error):
                self._database.close()
        self._database = None

    def _run(self, statement: str, values: Sequence[str]) -> list[Any]:
        if self.trouble:
            return []
        try:
            self._database = self._database or self._open()
            return self._database.execute(statement, values).fetchall()
        except (sqlite3.Error, OSError) as error:
            self.close()
            cause = getattr(error, "strerror", None) or error
            self.trouble = f"results were not stored in {self._path.parent}: {cause}. Those shown are complete"
            if getattr(error, "sqlite_errorcode", None) in _DAMAGE:
                self.trouble = "the store of results was damaged, and has been emptied. Those shown are complete"
                _delete(self._path)
            return []

    def _open(self) -> sqlite3.Connection:
        import fcntl

        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # SQLite does not wait for another process while it turns a new file into a WAL database.
        with open(self._path.with_name("lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self._path.touch()
            for other in self._path.parent.glob("*.sqlite"):
                with contextlib.suppress(OSError):
                    if other.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                        _delete(other)
            self._database = sqlite3.connect(self._path, timeout=_WAIT_SECONDS, isolation_level=None)
            for statement in ("PRAGMA journal_mode = WAL", "PRAGMA synchronous = NORMAL", _TABLE):
                self._database.execute(statement)
        return self._database


def _delete(path: Path) -> None:
    for ending in ("", "-wal", "-shm"):
        with contextlib.suppress(OSError):
            os.unlink(f"{path}{ending}")
