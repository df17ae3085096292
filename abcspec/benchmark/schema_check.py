"""Checks records against a JSON Schema in a process of its own, which ends when it has used its time.

A pattern that backtracks cannot be stopped from another thread, and `$ref`s can multiply the work without one.
Run as a module, this is that process: a request on its standard input, a reply on its standard output.
"""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from types import FrameType
from typing import Any, NoReturn

from abcspec._util.phrases import quote, shorten

SECONDS_TO_SPARE = 2
_SECONDS_PER_VALUE = 0.0005
_WITHOUT_A_TIMER = 60


class BadSchema(Exception):
    def __init__(self, cause: str, record: int | None = None) -> None:
        super().__init__(cause)
        self.record = record
        """The index of the one that was being checked."""


def schema_faults(schema: Any, records: Sequence[Any]) -> list[str | None]:
    """For each record, the rule that it breaks."""
    try:
        done = subprocess.run(
            # The folder that lint runs in is a stranger's, so `-P` keeps it off the import path.
            [sys.executable, "-P", "-m", __name__],
            input=json.dumps([schema, records]).encode(),
            capture_output=True,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(path for path in sys.path if _is_library(path))},
            timeout=None if hasattr(signal, "setitimer") else _WITHOUT_A_TIMER,
        )
        reply = json.loads(done.stdout)
    except subprocess.TimeoutExpired:
        raise BadSchema(f"takes longer to check than the limit of {_WITHOUT_A_TIMER} seconds") from None
    except (OSError, RecursionError) as error:
        raise BadSchema(f"cannot be checked: {error}") from None
    except ValueError:
        raise BadSchema(f"cannot be checked: the process for that ended with status {done.returncode}") from None
    if isinstance(reply, dict):
        raise BadSchema(**reply)
    return list(reply)


def _is_library(path: str) -> bool:
    return os.path.isabs(path) and (path != os.getcwd() or __file__.startswith(os.path.join(path, "abcspec", "")))


class _Checker:
    def __init__(self) -> None:
        self._record: int | None = None

    def run(self, schema: Any, records: list[Any]) -> NoReturn:
        import jsonschema
        from referencing import Registry
        from referencing.exceptions import Unresolvable

        faults: list[str | None] = []
        try:
            self._allow_time_for(schema)
            kind = jsonschema.validators.validator_for(schema if isinstance(schema, dict) else {})
            kind.check_schema(schema)
            validator = kind(schema, registry=Registry())  # An empty registry fetches nothing.
            for self._record, record in enumerate(records):
                self._allow_time_for(record)
                error = jsonschema.exceptions.best_match(validator.iter_errors(record))
                # Built from the schema alone: the library's message quotes the record.
                rule = error and shorten(json.dumps(error.validator_value, default=str), 60)
                faults.append(f"{error.json_path} fails `{error.validator}: {rule}`" if error else None)
        except jsonschema.SchemaError as error:
            _reply({"cause": f"is not a JSON Schema: {shorten(error.message, 300)}"})
        except (Unresolvable, RecursionError) as error:
            _reply({"cause": f"has a `$ref` that cannot be followed: {shorten(str(error), 300)}"})
        except Exception as error:
            _reply({"cause": f"cannot be applied ({type(error).__name__})", "record": self._record})
        _reply(faults)

    def _allow_time_for(self, value: Any) -> None:
        """Processor time, so that a busy machine changes nothing. Quick records do not save up for a slow one."""
        if hasattr(signal, "setitimer"):
            signal.signal(signal.SIGPROF, self._give_up)
            left = signal.setitimer(signal.ITIMER_PROF, 0)[0] if self._record else SECONDS_TO_SPARE
            signal.setitimer(signal.ITIMER_PROF, min(left, SECONDS_TO_SPARE) + _SECONDS_PER_VALUE * (10 + _size(value)))

    def _give_up(self, _: int, frame: FrameType | None) -> None:
        pattern = frame.f_locals.get("pattern") if frame and frame.f_globals["__name__"] == "re" else None
        if isinstance(pattern, str):
            cause = f"its pattern {quote(pattern)} backtracks; write it with no repeat inside a repeat"
        else:
            cause = "simplify it: look for `$ref`s that multiply under `anyOf`, `oneOf` or `allOf`, and `uniqueItems`"
        _reply({"cause": f"takes longer than the limit of {SECONDS_TO_SPARE} seconds: {cause}", "record": self._record})


def _size(value: Any) -> int:
    entries = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + sum(map(_size, entries))


def _reply(reply: object) -> NoReturn:
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, 0)
    print(json.dumps(reply), flush=True)
    os._exit(0)


if __name__ == "__main__":
    _Checker().run(*json.load(sys.stdin))
