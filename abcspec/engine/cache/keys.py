"""The keys of stored results: digests of the grader, the task, its images, and abcspec itself."""

import os
from functools import cache
from pathlib import Path

from abcspec import __version__
from abcspec.benchmark.model import Task
from abcspec.engine.cache.image_ids import ImageIds
from abcspec.engine.fingerprint import (
    build_files,
    digest,
    file_digest,
    grader_files,
    spec_fingerprint,
    task_fingerprint,
)
from abcspec.engine.plan import Plan
from abcspec.runners.containers.fitness import host_values
from abcspec.runners.host import Host

_DECIDING_PACKAGES = ("benchmark/answers", "engine", "importers", "probes", "runners")
_CODE = (".py", ".sh")
# What these keys change is in each task's own key, or in the submissions.
_NOT_OF_THE_GRADER = ("tasks", "cases", "description")


@cache
def own_code() -> str:
    """Installations from different commits may share a version number."""
    top = Path(__file__).parents[2]
    paths = sorted(path for name in _DECIDING_PACKAGES for path in (top / name).rglob("*") if path.suffix in _CODE)
    return digest([__version__, *map(file_digest, paths)])


class Keys:
    def __init__(self, plan: Plan, host: Host) -> None:
        self._suite, self._allowed = plan.suite, plan.request.allow
        self._images = ImageIds(host, plan.suite, self._allowed)
        files = grader_files(host, plan.suite) | build_files(host, plan.suite)
        run, sections = plan.suite.grader.run, spec_fingerprint(host, _NOT_OF_THE_GRADER)
        self._grader = digest(
            [
                own_code(),
                [sections.get(name) for name in (f"graders.{plan.suite.grader.name}", "environments", "oracle")],
                {name: file_digest(path) for name, path in files.items()},
                run and [host.variables(run), [os.environ.get(name) for name in _address_variables(plan, host)]],
                run and not run.container and [host.root, _packages(host.launch(run).interpreter)],
                run and run.scorer and [host.spec.tasks.arguments, host.spec.tasks.seed],
                [sorted(self._allowed), bool(plan.request.scheduler)],
            ]
        )

    def of_task(self, task: Task) -> str:
        taken = host_values(task.folder) if task.folder and "env" in self._allowed else None
        read = [task.prompt, task.answers, task.unanswerable, self._suite.solved.get(task.id)]
        return digest([self._grader, task_fingerprint(self._suite, task), read, taken])

    def with_images(self, key: str, task: Task) -> str:
        return digest([key, ids]) if (ids := self._images.of(task)) else key

    def built_images(self, task: Task) -> list[str | None]:
        return self._images.built(task)


def _address_variables(plan: Plan, host: Host) -> list[str]:
    run = plan.suite.grader.run
    names = [*(api.address_env for api in host.spec.apis or []), run.chat.url_env if run and run.chat else None]
    return list(filter(None, names))


def _packages(interpreter: str) -> list[str]:
    """The interpreter, and the name and version of all that is installed beside it."""
    installed = Path(interpreter).parent.parent.glob("lib/python*/site-packages/*-info")
    return [interpreter, os.path.realpath(interpreter), *sorted(path.name for path in installed)]
