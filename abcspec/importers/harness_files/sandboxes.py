"""A task's sandbox files, as the environments that a spec would list."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from abcspec.importers.harness_files.model import Imported, Origin, Sandbox
from abcspec.importers.task_folders.compose import read_services
from abcspec.importers.task_folders.config import read_yaml
from abcspec.importers.task_folders.confined import Confined
from abcspec.importers.task_folders.folder import Build, Service
from abcspec.spec.files import refusal, shown
from abcspec.spec.world import Copy, Environment, Mount


class SandboxService(NamedTuple):
    environment: Environment
    origins: dict[tuple[str | int, ...], Origin]
    """By the keys that lead from the environment to each part."""
    build: Build | None = None


def containers(imported: Imported, folder: Path) -> list[SandboxService]:
    """Paths are relative to `folder`."""
    distinct = {os.path.realpath(sandbox.config): sandbox for sandbox in reversed(imported.sandboxes)}
    found = [container for sandbox in reversed(distinct.values()) for container in _containers(sandbox, folder)]
    if imported.copies and not found:
        found = [SandboxService(Environment.model_construct(name="default", agent=True), {(): imported.origin})]
    copies = [(os.path.relpath(source, folder), target) for source, target in imported.copies]
    seen: dict[str, int] = {}
    for environment, origins, _ in found:
        seen[environment.name] = number = seen.get(environment.name, 0) + 1
        environment.name += f"-{number}" if number > 1 else ""
        if environment.agent:
            environment.copies = [Copy.model_construct(source=source, target=target) for source, target in copies]
            origins["copies",] = imported.origin
            copies = []  # One way to the agent is enough.
    return found


def _containers(sandbox: Sandbox, folder: Path) -> Iterator[SandboxService]:
    config, (file, line) = sandbox
    if not os.path.isfile(config):
        raise refusal(f"the sandbox's file {shown(config)} is missing", file, line)
    if config.suffix.lower() not in (".yaml", ".yml"):
        environment = Environment.model_construct(
            name="default", agent=True, dockerfile=os.path.relpath(config, folder)
        )
        yield SandboxService(environment, {(): sandbox.origin})
        return
    files = Confined(config.parent)
    services = [service for service, _ in read_services(files, config.name, {})]
    written = read_yaml(files, config.name).value.get("services") or {}
    # The agent works in the service marked `x-default`, or else named `default`, or else the first.
    marked = [name for name, entry in written.items() if isinstance(entry, dict) and entry.get("x-default")]
    agents = [*marked, *({"default"} & written.keys()), *written][:1]
    for service in services:
        yield _container(service, config, folder, service.name in agents)


def _container(service: Service, config: Path, folder: Path, is_agents: bool) -> SandboxService:
    def relative(name: str) -> str:
        return os.path.relpath(config.parent / name, folder)

    # What holds a variable differs from sample to sample, or from host to host.
    build = service.build if service.build and "$" not in service.build.dockerfile else None
    mounts = [mount for mount in service.mounts if not mount.source.startswith("~") and "$" not in mount.source]
    environment = Environment.model_construct(
        name=service.name,
        agent=is_agents,
        image=service.image if "$" not in (service.image or "") else None,
        dockerfile=relative(build.dockerfile) if build else None,
        context=relative(build.context) if build else None,
        mounts=[
            Mount.model_construct(
                source=relative(mount.source) if mount.kind == "bind" else None,
                volume=f"{mount.source} of {relative(config.name)}" if mount.kind == "volume" else None,
                target=mount.target,
                read_only=mount.read_only,
            )
            for mount in mounts
        ],
    )
    origins: dict[tuple[str | int, ...], Origin] = {(): Origin(config, service.place.line)}
    origins |= {("mounts", index): Origin(config, mount.place.line) for index, mount in enumerate(mounts)}
    return SandboxService(environment, origins, build)
