"""Gets each image once, by a build or a pull."""

import contextlib
import hashlib
import os
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import docker
from docker.errors import NotFound
from docker.types.daemon import CancellableStream

from abcspec.importers.task_folders.folder import Health, docker_health
from abcspec.runners.containers import buildkit
from abcspec.runners.containers.buildkit import BUILDING
from abcspec.runners.containers.context import packed_context
from abcspec.runners.containers.engine import ContainerError, check_disk, connect, explained
from abcspec.runners.containers.watch import Watch

_DEFAULT_TIMEOUT = 1800
_LONGEST_TAIL = 8192
_BUILDERS_OWN = re.compile(r"\x1b\[[\d;]*m|( ---> Removed|Removing) intermediate container.*")
_WITHOUT_BUILDKIT = "built without BuildKit, for which the `docker` command needs buildx"


class Recipe(NamedTuple):
    context: Path
    dockerfile: Path
    args: tuple[tuple[str, str], ...] = ()
    target: str | None = None
    timeout: float | None = None
    platform: str | None = None

    @property
    def tag(self) -> str:
        """The image stays, so that the next run builds from the engine's cache, and replaces it."""
        place = (os.path.abspath(self.dockerfile), self.args, self.target)
        return f"abcspec-task:{hashlib.sha256(ascii(place).encode()).hexdigest()[:16]}"


class Image(NamedTuple):
    id: str
    workdir: str
    user: str
    entrypoint: tuple[str, ...]
    health: Health | None


class Images:
    """Shared by the runners of one grader. A failure is remembered as an image is."""

    def __init__(self) -> None:
        self._known: dict[Recipe | str, Image | ContainerError] = {}
        self._locks: dict[Recipe | str, threading.Lock] = defaultdict(threading.Lock)
        self._lock = threading.Lock()

    def get(self, source: Recipe | str, watch: Watch) -> Image:
        """`source` is a build, or an image's name."""
        with self._lock:
            lock = self._locks[source]
        with lock:
            if source not in self._known:
                try:
                    self._known[source] = _obtain(source, watch)
                except ContainerError as error:
                    watch.check()
                    self._known[source] = error
        found = self._known[source]
        if isinstance(found, ContainerError):
            raise ContainerError(found.reply.detail, found.reply.failure or "error")
        return found


def _obtain(source: Recipe | str, watch: Watch) -> Image:
    watch.check()
    with connect() as api, explained(BUILDING if isinstance(source, Recipe) else f"pulling {source}"):
        if isinstance(source, Recipe):
            _build(api, source, watch)
        name = source.tag if isinstance(source, Recipe) else source
        inspect: Callable[[str], dict[str, Any]] = api.inspect_image
        try:
            found = inspect(name)
        except NotFound:
            with _cancellable(api, watch, _DEFAULT_TIMEOUT, f"pulling {name}"):
                _follow(api.pull(name, stream=True, decode=True), f"pulling {name}")
            found = inspect(name)
    config = found.get("Config") or {}
    entrypoint = tuple(config.get("Entrypoint") or ())
    check = config.get("Healthcheck") or {}
    interval, start_period = (check.get(key, 0) / 1e9 for key in ("Interval", "StartPeriod"))
    health = docker_health(check.get("Test") or (), interval, check.get("Retries", 0), start_period)
    return Image(found["Id"], config.get("WorkingDir") or "/", config.get("User") or "", entrypoint, health)


def _build(api: docker.APIClient, recipe: Recipe, watch: Watch) -> None:
    if not recipe.context.is_dir() or not recipe.dockerfile.is_file():
        raise ContainerError(f"{BUILDING} failed: there is no {recipe.dockerfile.name}, or no folder to build from")
    timeout = recipe.timeout or _DEFAULT_TIMEOUT
    if buildkit.has_buildkit():
        named = {
            "tag": recipe.tag,
            "file": recipe.dockerfile.absolute(),
            "target": recipe.target,
            "platform": recipe.platform,
        }
        options = [f"--{name}={value}" for name, value in named.items() if value]
        buildkit.build([*options, *(f"--build-arg={k}={v}" for k, v in recipe.args)], recipe.context, watch, timeout)
        return
    try:
        with explained(BUILDING):
            _build_without_buildkit(api, recipe, watch, timeout)
    except ContainerError as error:
        if not str(error).startswith(f"{BUILDING} failed"):
            raise
        raise ContainerError(f"{error} ({_WITHOUT_BUILDKIT})") from None


def _build_without_buildkit(api: docker.APIClient, recipe: Recipe, watch: Watch, timeout: float) -> None:
    context, dockerfile = packed_context(recipe.context, recipe.dockerfile)
    with context, _cancellable(api, watch, timeout, BUILDING):
        events = api.build(
            fileobj=context,
            custom_context=True,
            dockerfile=dockerfile,
            tag=recipe.tag,
            buildargs=_platform_arguments(api, recipe.platform) | dict(recipe.args),
            target=recipe.target,
            platform=recipe.platform,
            rm=True,
            forcerm=True,
            decode=True,
        )
        _follow(events, BUILDING)


def _platform_arguments(api: docker.APIClient, wanted: str | None) -> dict[str, str]:
    """BuildKit sets these by itself. The old builder would leave them empty, and build another image in silence."""
    own, arguments = "{Os}/{Arch}".format_map(api.version()), dict[str, str]()
    for prefix, platform in (("BUILD", own), ("TARGET", wanted or own)):
        values = [platform, *platform.split("/"), ""]
        arguments |= {
            prefix + part: value for part, value in zip(("PLATFORM", "OS", "ARCH", "VARIANT"), values, strict=False)
        }
    return arguments


@contextlib.contextmanager
def _cancellable(api: docker.APIClient, watch: Watch, timeout: float, doing: str) -> Iterator[None]:
    """The engine gives up a build or a pull, and removes its containers, when the connection is closed."""
    responses: list[Any] = []
    is_cancelled = False

    def cancel() -> None:
        nonlocal is_cancelled
        is_cancelled = True
        for response in responses:
            with contextlib.suppress(Exception):  # It may have ended meanwhile.
                CancellableStream(iter(()), response).close()

    def note(response: Any, **options: Any) -> None:
        responses.append(response)
        if is_cancelled:
            cancel()

    api.hooks["response"].append(note)
    try:
        with watch.stoppable(cancel, timeout, doing):
            yield
    finally:
        api.hooks["response"].remove(note)


def _follow(events: Iterator[dict[str, Any]], doing: str) -> None:
    """A failure comes as an event, after a reply that reported success."""
    recent = ""
    for event in events:
        recent = (recent + event.get("stream", ""))[-_LONGEST_TAIL:]
        if error := event.get("error") or (event.get("errorDetail") or {}).get("message"):
            check_disk(error + recent, doing)
            said = _BUILDERS_OWN.sub("", recent.rpartition("---> Running in ")[2].partition("\n")[2]).strip()
            is_command = "returned a non-zero code" in error
            cause = f"{said.splitlines()[-1]}; {error}" if is_command and said else error
            raise ContainerError(f"{doing} failed: {cause}")
