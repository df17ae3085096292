"""Runs inside the benchmark's own interpreter: the standard library only, on Python 3.8 or later.

It loads one function and calls it as asked. Messages are JSON lines on descriptors of their own, which
nothing that the function prints or reads can disturb.
"""

from __future__ import annotations

import gc
import importlib
import importlib.util
import json
import marshal
import math
import numbers
import os
import sys
import threading
import warnings
from collections.abc import Mapping
from typing import Any, Callable

_LONGEST_DETAIL = 4000
_IDLE_THREAD = "tqdm._monitor.TMonitor"
"""Any progress bar leaves it behind, as those of `datasets` do."""
_PASS, _FAIL = {"value": True}, {"value": False}
_refused: list[str] = []
"""The paths that the call under way was not allowed to change."""


class Channel:
    def __init__(self, descriptors: str) -> None:
        """The third, if there is one, wakes abcspec once all replies to a request are written."""
        incoming, outgoing, *self._bell = own = [int(word) for word in descriptors.split(",")]
        for number in own:
            os.set_inheritable(number, False)
        self._incoming, self._outgoing = os.fdopen(incoming, "rb"), outgoing
        self._owner = os.getpid()
        self._lending = False
        os.register_at_fork(after_in_child=self._after_fork)

    def _after_fork(self) -> None:
        # A child of the grader that held the pipe would hide the worker's death.
        if self._lending:
            self._lending, self._owner = False, os.getpid()
        elif self._outgoing >= 0:
            os.close(self._outgoing)
            self._outgoing = -1

    def fork(self) -> int:
        self._lending = True
        try:
            with warnings.catch_warnings():  # Python warns of threads that libraries keep outside its own.
                warnings.simplefilter("ignore", DeprecationWarning)
                return os.fork()
        finally:
            self._lending = False

    def close(self) -> None:
        self._incoming.close()
        for bell in self._bell:
            os.close(bell)
        if self._outgoing >= 0:
            os.close(self._outgoing)
            self._outgoing = -1

    def receive(self) -> Any:
        return json.loads(self._incoming.readline() or "null")

    def send(self, message: dict[str, Any]) -> None:
        if os.getpid() != self._owner:
            os._exit(0)
        if message is _PASS or message is _FAIL:
            os.write(self._outgoing, b'{"value": true}\n' if message is _PASS else b'{"value": false}\n')
            return
        data = memoryview(json.dumps(message, default=_plain).encode() + b"\n")
        while data:
            data = data[os.write(self._outgoing, data) :]

    def ring(self) -> None:
        for bell in self._bell:
            os.write(bell, b".")


def _plain(value: Any) -> Any:
    for method in ("tolist", "model_dump", "isoformat", "__fspath__"):
        if hasattr(value, method):
            return getattr(value, method)()
    if hasattr(value, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    if hasattr(value, "keys"):
        return dict(value)
    if hasattr(value, "__iter__") and not isinstance(value, bytes):
        return list(value)
    raise TypeError(f"a value of type {type(value).__name__} cannot be written as JSON")


def _find(reference: str) -> Any:
    source, _, name = reference.rpartition(":")
    found: Any = _import_file(source) if os.path.isabs(source) else importlib.import_module(source)
    for part in name.split("."):
        found = getattr(found, part)
    return found


def _load(settings: dict[str, Any], adapter: Any) -> Callable[..., Any]:
    found = adapter.adapted(_find, settings) if adapter else _find(settings["function"])
    if not callable(found):
        raise TypeError(f"{settings['function'].rpartition(':')[2]} is not a function")
    function: Callable[..., Any] = found
    return function


def _import_file(path: str) -> Any:
    folder, name = os.path.split(os.path.splitext(path)[0])
    sys.path.insert(0, folder)
    # Inside a package it is imported under its full name, for relative imports to work.
    while os.path.isfile(os.path.join(folder, "__init__.py")) and os.path.basename(folder).isidentifier():
        folder, package = os.path.split(folder)
        name = f"{package}.{name}"
    sys.path.insert(1, folder)
    if name in sys.modules:
        name += "_of_benchmark"
    location = importlib.util.spec_from_file_location(name, path)
    if not location or not location.loader:
        raise ImportError(f"{os.path.basename(path)} is not a Python file")
    module = sys.modules[name] = importlib.util.module_from_spec(location)
    location.loader.exec_module(module)
    return module


def _describe(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"SystemExit: it called exit({error.code!r})"
    return f"{type(error).__name__}: {error}"[:_LONGEST_DETAIL].rstrip(": ")


def _can_fork() -> bool:
    """A copy would lack the threads that the import started, and share the pipes of a pool of processes."""
    threads = [thread for thread in threading.enumerate() if _full_name(type(thread)) != _IDLE_THREAD]
    if len(threads) > 1 or sys.platform == "darwin":  # Its frameworks do not survive a fork.
        return False
    queues = sys.modules.get("multiprocessing.queues")
    return not (queues and any(issubclass(type(held), (queues.Queue, queues.SimpleQueue)) for held in gc.get_objects()))


class Server:
    def __init__(self, channel: Channel, settings: dict[str, Any], function: Callable[..., Any]) -> None:
        self._channel, self._settings, self._function = channel, settings, function
        self._loop: Any = None

    def start(self, twin: Channel | None) -> None:
        """A twin is a copy made before any call, which answers on its own channel. It saves a second import."""
        can_fork = _can_fork()
        gc.freeze()  # Otherwise a collection in a copy touches, and so copies, every page.
        if twin and can_fork and not twin.fork():
            self._channel.close()
            self._channel = twin
            self._serve()
            os._exit(0)
        if twin:
            twin.close()
        self._channel.send({"can_fork": can_fork})
        self._serve()

    def _serve(self) -> None:
        while request := self._channel.receive():
            if "arguments" in request:
                self._send_result(request["arguments"])
            elif not request["fork"]:
                self._grade_all(request)
            elif child := self._channel.fork():
                os.waitpid(child, 0)
                self._channel.send({"done": True})
            else:
                self._grade_all(request)
                os._exit(0)

    def _call(self, *arguments: Any) -> Any:
        result = self._function(*arguments)
        if hasattr(result, "__await__"):
            import asyncio

            self._loop = self._loop or asyncio.new_event_loop()
            result = self._loop.run_until_complete(result)
        return result

    def _send_result(self, arguments: list[Any]) -> None:
        try:
            self._channel.send({"result": self._call(*arguments)})
        except BaseException as error:
            self._channel.send({"error": _describe(error)})

    def _grade_all(self, request: dict[str, Any]) -> None:
        task = marshal.dumps(request["task"])
        for submission in request["submissions"]:
            _refused.clear()
            reply = self._grade(task, submission)
            self._channel.send({**reply, "refused": _refused[-1]} if _refused else reply)
        if len(request["submissions"]) > 1:
            self._channel.ring()

    def _grade(self, task: bytes, submission: Any) -> dict[str, Any]:
        try:
            os.chdir(self._settings["folder"])
            if path := self._settings.get("submission_file"):
                os.makedirs(os.path.dirname(path), exist_ok=True)
                with open(path, "wb") as stream:
                    stream.write(submission.encode(errors="replace"))
                submission = path
            # A copy for each call, since a grader may change the record.
            return _verdict(self._call(marshal.loads(task), submission))
        except BaseException as error:
            names = {name for kind in type(error).__mro__ for name in (kind.__name__, _full_name(kind))}
            if "conventions.DoesNotApply" in names:
                return {"unfit": str(error)}
            if names.intersection(self._settings.get("rejects_with", ())):
                return {"value": False, "detail": _describe(error)}
            return {"error": _describe(error)}


def _full_name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__name__}"


def _verdict(result: Any) -> dict[str, Any]:
    if isinstance(result, bool):
        return _PASS if result else _FAIL
    if isinstance(result, Mapping):
        if "error" in _scalar(result.get("score")):
            cause = f"not a bool or a finite number: the mapping has no `score` that is one: {result!r}"
            return {"error": cause[:_LONGEST_DETAIL]}
        said = {str(key): value for key, value in result.items() if key != "score"}
        return {**({"detail": _as_text(said)[:_LONGEST_DETAIL]} if said else {}), **_scalar(result["score"])}
    return _scalar(result)


def _as_text(said: dict[str, Any]) -> str:
    try:
        return json.dumps(said, ensure_ascii=False, default=str)
    except (TypeError, ValueError):
        return repr(said)


def _scalar(result: Any) -> dict[str, Any]:
    if getattr(result, "shape", None) == () and hasattr(result, "item"):  # A NumPy or PyTorch scalar.
        result = result.item()
    if isinstance(result, bool):
        return {"value": result}
    if (isinstance(result, numbers.Real) or _full_name(type(result)) == "decimal.Decimal") and math.isfinite(result):
        return {"value": float(result)}
    return {"error": f"not a bool or a finite number: the grader returned {result!r}"[:_LONGEST_DETAIL]}


def _own_module(name: str) -> Any:
    importlib.import_module(name)
    return sys.modules.pop(name)  # The benchmark may have a module of that name.


def main() -> None:
    channel, twin = Channel(sys.argv[1]), Channel(sys.argv[2]) if sys.argv[2:] else None
    del sys.argv[1:]
    settings = channel.receive()
    here = os.path.dirname(os.path.realpath(__file__))
    sys.path.insert(0, here)
    if settings["writes"] == "refused":
        _own_module("refused").watch(settings["writable"], _refused)
    elif settings["writes"] == "copied":
        _own_module("moves").allow_across_mounts()
    adapter = settings.get("adapter") and _own_module(settings["adapter"])
    sys.path[:] = settings["path"] + [entry for entry in sys.path if os.path.realpath(entry) != here]
    try:
        server = Server(channel, settings, _load(settings, adapter))
    except BaseException as error:
        channel.send({"error": _describe(error)})
    else:
        server.start(twin)


if __name__ == "__main__":
    main()
