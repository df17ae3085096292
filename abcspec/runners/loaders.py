"""Runs the code that gives a benchmark's tasks and solutions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from abcspec._util.errors import InputError
from abcspec._util.phrases import one_line, redact, shorten
from abcspec.benchmark.model import Suite, Task
from abcspec.importers.harness_files.model import Imported
from abcspec.runners.function import Worker
from abcspec.runners.host import Host
from abcspec.runners.link import WORKER_FOLDER, Link, WorkerLost, located
from abcspec.runners.processes import Processes
from abcspec.spec.run import Run
from abcspec.spec.tasks import MOST_TASKS, Tasks

_LOADING_TIMEOUT = 600
_GENERATING_TIMEOUT = 86_400
"""Each data set has a limit of its own."""
_DECORATION = re.compile(r"\x1b\[[0-9;]*m|[*=_-]{8,}")


def tidy(text: str, secrets: Sequence[str]) -> str:
    """What the benchmark's code said, fit to be shown."""
    return shorten(one_line(_DECORATION.sub("", redact(text, secrets))), 300)


def failure_in(interpreter: str, what: str, said: str, secrets: Sequence[str]) -> str:
    advice = "; install it there, or give the Python that has it as --interpreter" * said.startswith(
        "ModuleNotFoundError"
    )
    return f"{what} failed in {interpreter}: {tidy(said, secrets).removeprefix('UnfitHarness: ')}{advice}"


class TaskLoader:
    """The `CodeRunner` of `probe` and `audit`."""

    def __init__(self, host: Host, graders: Sequence[str] = ()) -> None:
        """Where each grader's tasks are generated apart, only those of these `graders` are."""
        self._host, self._graders = host, graders

    @property
    def unavailable(self) -> str | None:
        return self._host.unavailable

    def records(self, settings: Tasks) -> Any:
        assert settings.python
        function = {"function": located(settings.python, self._host.folder), "adapter": "generating"}
        generation = {"seed": settings.seed, "size": settings.size, "arguments": settings.arguments, "most": MOST_TASKS}
        return self._call(settings, function | generation, [], settings.python)

    def package_folder(self, settings: Tasks) -> Path:
        function = {"function": f"{WORKER_FOLDER / 'packages.py'}:package_folder"}
        return Path(self._call(settings, function, [settings.package], f"finding the package {settings.package}"))

    def description(self, settings: Tasks, imported: Imported) -> dict[str, Any]:
        function = {"function": f"{imported.adapter}:describe"}
        if not imported.is_generated:
            return dict(self._call(settings, function, [], "loading the task"))
        only = [] if self._host.spec.graders else list(self._graders)
        arguments = [settings.seed, settings.size or imported.usual_size, settings.arguments, only]
        return dict(self._call(settings, function, arguments, "loading the tasks", _GENERATING_TIMEOUT))

    def _call(
        self,
        settings: Tasks,
        function: Mapping[str, Any],
        arguments: list[Any],
        what: str,
        seconds: float = _LOADING_TIMEOUT,
    ) -> Any:
        launch = self._host.launch(None, settings.interpreter)
        processes = Processes(launch.supervisor)
        try:
            link = Link(processes, launch, launch.folder, function, _LOADING_TIMEOUT)
            message = _ask(link, arguments, seconds)
            link.close()
        except WorkerLost as lost:
            message = {"error": str(lost)}
        finally:
            processes.abort()
        if "error" in message:
            raise InputError(failure_in(launch.interpreter, what, message["error"], self._host.secrets))
        return message["result"]


def solve(host: Host, suite: Suite, tasks: Sequence[Task]) -> Iterator[tuple[str, str]]:
    """Puts what `oracle.python` returns into `suite.solved`, and yields each task that it failed on, with why."""
    assert suite.oracle.python
    run = (suite.grader.run or Run.model_construct()).model_copy(update={"convention": None, "plus": []})
    launch, processes, worker = host.launch(suite.grader.run), Processes(host.supervisor), None
    try:
        for task in tasks:
            try:
                worker = worker or Worker(processes, launch, run, suite.oracle.python)
                message = _ask(worker.link, [task.record], run.timeout)
            except WorkerLost as lost:
                if not worker:
                    cause = f"{suite.oracle.python} cannot be loaded: {tidy(str(lost), host.secrets)}"
                    raise InputError(host.document.complaint(cause, suite.oracle.at("python"))) from None
                worker.close()
                worker, message = None, {"error": str(lost)}
            if "error" in message:
                yield task.id, f"the oracle's solver failed: {tidy(message['error'], host.secrets)}"
            else:
                suite.solved[task.id] = suite.as_submission(message["result"])
    finally:
        processes.abort()
        if worker:
            worker.close()


def _ask(link: Link, arguments: list[Any], timeout: float) -> dict[str, Any]:
    link.send({"arguments": arguments}, timeout)
    return link.receive(timeout)
