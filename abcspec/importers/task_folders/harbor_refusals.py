"""What makes Harbor give up on a task whose files can all be read. Such a task is still worth linting."""

import posixpath
from collections.abc import Iterator
from typing import Any

from abcspec.importers.task_folders.compose import COMPOSE_FILE
from abcspec.importers.task_folders.compose_options import PUBLISHING
from abcspec.importers.task_folders.folder import Phase, Service, Step
from abcspec.importers.task_folders.harbor_config import EnvironmentTable, NetworkSettings, Phases, TaskConfig
from abcspec.importers.task_folders.variables import Variables

# Docker refuses these for a container that shares another's network, which is how Harbor restricts one.
_OWN_NETWORK_OPTIONS = ("dns", "extra_hosts", "hostname", *PUBLISHING)


def refusal(data: dict[str, Any], config: TaskConfig, main: Service, step: Step, variables: Variables) -> str | None:
    """`data` is `task.toml` as it was written."""
    reasons = [f"Compose cannot read the variable in `{text}`" for text in variables.malformed]
    reasons += _untyped_variables(data)
    for section in (config, *config.steps):
        reasons += _of_section(section)
    reasons += _of_network(config.environment)
    separate = step.verifier_service
    reasons += _of_service(main, [step.agent] if separate else [step.agent, step.verifier])
    reasons += _of_service(separate, [step.verifier]) if separate else []
    if main.image and not config.environment.docker_image:
        reasons.append(f"it builds the main service, whatever its `image` in {COMPOSE_FILE}; use `docker_image`")
    return next(iter(reasons), None)


def _untyped_variables(data: dict[str, Any]) -> Iterator[str]:
    verifiers = [section.get("verifier", {}) for section in (data, *data.get("steps", ()))]
    environments = [data.get("environment", {}), *(verifier.get("environment", {}) for verifier in verifiers)]
    for table in (*verifiers, *environments, data.get("solution", {})):
        yield from (f"the value of {k} needs quotes" for k, v in table.get("env", {}).items() if not isinstance(v, str))


def _of_section(section: Phases) -> Iterator[str]:
    verifier = section.verifier
    for settings in filter(None, [section.agent, verifier, verifier.environment]):
        yield from _of_network(settings)
    if verifier.environment_mode == "shared" and verifier.environment:
        yield 'a verifier with an `environment` of its own cannot be "shared"'
    for artifact in section.artifacts:
        destination = artifact.destination or ""
        if ".." in f"{artifact.source}/{destination}".split("/") or destination.startswith("/"):
            yield f"the artifact {artifact.source} has `..` in a path, or an absolute `destination`"


def _of_network(settings: NetworkSettings) -> Iterator[str]:
    is_unset = settings.network_mode is None and not isinstance(settings, EnvironmentTable)
    if settings.network_mode != "allowlist" and (settings.allowed_hosts or (is_unset and settings.allowed_hosts == ())):
        yield '`allowed_hosts` needs `network_mode = "allowlist"`'


def _of_service(service: Service, phases: list[Phase]) -> Iterator[str]:
    yield from service.mount_faults
    if service.workdir and not posixpath.isabs(service.workdir):
        yield f"the working directory {service.workdir} is not an absolute path"
    if not service.sets_own_network and {service.network, *(phase.network for phase in phases)} != {"public"}:
        yield from (
            f"`{k}` cannot be set where the network is restricted" for k in _OWN_NETWORK_OPTIONS if k in service.options
        )
