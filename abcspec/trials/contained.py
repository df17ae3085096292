"""An agent in a container, which gets nothing of this machine but copies."""

import contextlib
import itertools
import posixpath
import shutil
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Self

from docker.errors import DockerException, NotFound
from docker.types import Mount
from docker.utils.socket import SocketError

from abcspec._util.errors import InputError
from abcspec.benchmark.model import Task
from abcspec.importers.task_folders.folder import TaskFolder
from abcspec.runners.containers.archive import Archive
from abcspec.runners.containers.container import Client, Container, ContainerSettings
from abcspec.runners.containers.engine import ContainerError, explained, labels
from abcspec.runners.containers.fitness import as_run
from abcspec.runners.containers.images import Images, Recipe
from abcspec.runners.containers.sources import source_of_environment, source_of_service
from abcspec.runners.containers.stream import Stream
from abcspec.runners.containers.watch import Watch
from abcspec.trials.place import TurnChannel
from abcspec.trials.plan import TrialPlan

_WORK = "/work"
_SAVED = "work.tar"
_STARTING_TIMEOUT = 300
_WRITABLE = 0o666


class Engine:
    """What the runs of a trial share."""

    def __init__(self, plan: TrialPlan) -> None:
        self._plan, self._images, self.watch = plan, Images(), Watch()

    def settings(self, task: Task) -> ContainerSettings:
        plan, allowed = self._plan, self._plan.target.request.allow
        folder = as_run(task.folder, allowed) if task.folder and not plan.environment else None
        with _refusing():
            image = self._images.get(self._source(folder), self.watch)
        workdir = (folder and folder.main.workdir) or image.workdir
        settings = ContainerSettings(
            image,
            entrypoint=(),
            workdir=_WORK if workdir == "/" else posixpath.normpath(workdir),
            env=plan.agent.variables,
            network="network" in allowed or bool(plan.environment and plan.environment.internet),
        )
        if not folder:
            return settings
        env = {**folder.main.env, **plan.agent.variables}
        user = folder.steps[0].agent.user or folder.main.user
        return replace(settings, user=user, env=env, memory_mb=folder.memory_mb, cpus=folder.cpus)

    def _source(self, folder: TaskFolder | None) -> Recipe | str:
        environment, beside = self._plan.environment, self._plan.target.host.folder
        if self._plan.agent.image:
            return self._plan.agent.image
        if environment:
            return source_of_environment(environment, beside)
        assert folder
        return source_of_service(folder.main, folder)


class ContainedPlace:
    """The working folder is a volume, which outlasts a `kill -9`. Otherwise it is saved, and the volume removed."""

    keeps_home = False

    def __init__(self, settings: ContainerSettings, folder: Path, copies: Mapping[str, Path], is_new: bool) -> None:
        self._client, self._saved, self._copies, self._is_new = Client(), folder / _SAVED, copies, is_new
        self._volume, self._work = f"abcspec-trial-{folder.name.rpartition('-')[2]}", settings.workdir or _WORK
        self._settings = replace(settings, mounts=[Mount(self._work, self._volume, labels=labels())])
        self._turns = itertools.count(1)

    def __enter__(self) -> Self:
        with _refusing():
            was_kept = self._has_volume()
            files = Archive()
            if not was_kept and self._saved.is_file():
                files.add_packed(self._saved.open("rb"), posixpath.dirname(self._work))
            elif self._is_new or not was_kept:
                self._pack_copies(files)
            self._container = Container(self._client, self._settings)
            try:
                self._container.start(files)
            except BaseException:
                self._remove(with_volume=not was_kept)
                raise
        return self

    def __exit__(self, *exception: object) -> None:
        is_saved = False
        try:
            with contextlib.suppress(ContainerError):  # The container is gone, and the volume is the only copy.
                if packed := self._container.packed(self._work):
                    with packed, (partial := self._saved.with_suffix(".partial")).open("wb") as stream:
                        shutil.copyfileobj(packed, stream)
                    partial.replace(self._saved)
                    is_saved = True
        finally:
            self._remove(with_volume=is_saved)

    def start(self, files: Mapping[str, str], mark: str) -> TurnChannel:
        desk, archive = f"/.abcspec-turn-{next(self._turns)}", Archive()
        archive.add_open_folder(desk)
        for name, text in files.items():
            archive.add_text(f"{desk}/{name}", text, 0o755)
        with _refusing():
            self._container.put(archive)
            with self._container.within(_STARTING_TIMEOUT, "starting the agent"):
                return _Exec(self._container.open(["sh", f"{desk}/turn.sh", desk, mark]))

    def _has_volume(self) -> bool:
        with explained("looking for the run's volume"):
            try:
                self._client.api.inspect_volume(self._volume)
            except NotFound:
                return False
        return True

    def _pack_copies(self, files: Archive) -> None:
        for parent in sorted(_parents(self._copies)):
            files.add_open_folder(posixpath.normpath(posixpath.join(self._work, parent)))
        for name, source in self._copies.items():
            files.add_path(source, posixpath.join(self._work, name), _WRITABLE)

    def _remove(self, with_volume: bool) -> None:
        self._container.remove()
        if with_volume:
            with contextlib.suppress(DockerException, OSError):
                self._client.api.remove_volume(self._volume, force=True)


class _Exec:
    def __init__(self, stream: Stream) -> None:
        self._stream, self.frames = stream, self._frames(stream)

    def send(self, data: bytes) -> None:
        with contextlib.suppress(OSError):
            self._stream.send(data)

    def close(self) -> None:
        self.send(b"\n")
        self._stream.close()

    @staticmethod
    def _frames(stream: Stream) -> Iterator[tuple[int, bytes]]:
        with contextlib.suppress(SocketError, OSError, ValueError):  # It was closed meanwhile.
            yield from stream.frames


def _parents(names: Collection[str]) -> set[str]:
    return {".", *(parent.as_posix() for name in names for parent in Path(name).parents)}


@contextlib.contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except ContainerError as error:
        advice = "; --local runs the agent without one" if error.reply.failure == "start" else ""
        raise InputError(f"the agent's container: {error}{advice}") from None
