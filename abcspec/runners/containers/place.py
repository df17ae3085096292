"""The container of a grader that has `run.container`, with copies of its files."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from abcspec.runners.containers.archive import Archive
from abcspec.runners.containers.container import Client, Container, ContainerSettings
from abcspec.runners.containers.engine import ContainerError, explained
from abcspec.runners.containers.images import Images
from abcspec.runners.containers.sources import source_of_environment
from abcspec.runners.scratch import Scratch
from abcspec.spec.run import Run
from abcspec.spec.world import Environment

HOME = "/abcspec"
_WRITABLE = 0o666


@dataclass(frozen=True)
class GraderContainer:
    images: Images
    environment: Environment
    run: Run
    folder: Path
    """The spec's."""
    env: Mapping[str, str]

    @property
    def python(self) -> str:
        return self.run.interpreter or "python3"

    def start(
        self, client: Client, names: Sequence[str], env: Mapping[str, str], files: Archive | None = None
    ) -> tuple[Container, str]:
        """Gives the scratch folder too. Without the image or the files, no call can work."""
        files = Archive() if files is None else files
        try:
            image = self.images.get(source_of_environment(self.environment, self.folder), client.watch)
            workdir = self._pack(names, files)
        except ContainerError as error:
            raise ContainerError(error.reply.detail, "start") from None
        settings = ContainerSettings(
            image,
            entrypoint=(),
            workdir=workdir,
            env={"PYTHONDONTWRITEBYTECODE": "1", **self.env, **env},
            memory_mb=self.run.memory_mb,
            network=bool(self.environment.internet),
        )
        container = Container(client, settings)
        try:
            container.start(files)
        except BaseException:
            container.remove()
            raise
        return container, workdir

    def _pack(self, names: Sequence[str], files: Archive) -> str:
        with explained("copying `run.files`"):
            scratch = Scratch(self.folder, names)
        try:
            files.add_path(scratch.top, HOME, _WRITABLE)
        finally:
            scratch.remove()
        return f"{HOME}/{Path(os.path.relpath(scratch.folder, scratch.top)).as_posix()}"
