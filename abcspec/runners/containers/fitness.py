"""Which task folders can be run, given what the user allows. It needs no engine, so a plan can say so."""

import os
import re
from collections.abc import Collection, Mapping

from abcspec.importers.folder import TaskFolder
from abcspec.phrases import series

ALLOWANCES = ("env", "mounts", "network", "privileges")
# A privileged container has all that these ask for.
_GRANTABLE = {"privileged", "cap_add", "devices", "security_opt"}
_HOST_VARIABLE = re.compile(r"\$\{(\w+)(?::?-([^{}]*))?\}")


def obstacle(folder: TaskFolder | None, allowed: Collection[str]) -> str | None:
    if folder is None:
        return "the task is not a folder"
    step = folder.steps[0]
    services = list(filter(None, [folder.main, step.verifier_service]))
    unsupported = {
        "has several steps": len(folder.steps) > 1,
        "has several services": bool(folder.sidecars),
        "needs a GPU or a TPU": folder.gpus > 0,
        f"is for {folder.os}": folder.os != "linux",
        f"has the parser `{folder.parser}`": folder.parser not in (None, "pytest"),
    }
    asked = {key for service in services for key in service.privileges}
    unsupported |= {f"sets `{key}` in its Compose file": True for key in sorted(asked - _GRANTABLE)}
    if found := next((what for what, is_so in unsupported.items() if is_so), None):
        return f"the task {found}, which abcspec cannot run"
    if asked and "privileges" not in allowed:
        return f"the task asks for {series([f'`{key}`' for key in sorted(asked)])}; `--allow privileges` grants that"
    if "mounts" not in allowed and any(folder.is_on_host(m) for service in services for m in service.mounts):
        return "the task mounts a path from outside its folder; `--allow mounts` grants that"
    needed = sorted({match[1] for match in _host_variables(folder) if match[2] is None})
    if needed and "env" not in allowed:
        return f"the task takes {series(needed)} from your environment; `--allow env` grants that"
    if missing := [name for name in needed if name not in os.environ]:
        return f"{series(missing)} {'is' if len(missing) == 1 else 'are'} not set in the environment"
    return None


def is_sealed(folder: TaskFolder, allowed: Collection[str]) -> bool:
    """Whether its containers get no network, host mount or privilege, so that nothing they use can change unseen.

    A task whose harness gives it a network is not sealed: only running it shows whether it will get one here.
    """
    if obstacle(folder, allowed):
        return False
    step = folder.steps[0]
    services = list(filter(None, [folder.main, step.verifier_service]))
    has_host_mount = any(folder.is_on_host(mount) for service in services for mount in service.mounts)
    has_privileges = any(service.privileges for service in services)
    return not (step.agent.internet or step.verifier.internet or has_host_mount or has_privileges)


def resolved(env: Mapping[str, str], allowed: Collection[str]) -> dict[str, str]:
    """Unless the user's environment is allowed, a variable has its default."""
    host = os.environ if "env" in allowed else {}
    return {name: _HOST_VARIABLE.sub(lambda m: host.get(m[1], m[2] or ""), value) for name, value in env.items()}


def host_values(folder: TaskFolder) -> list[str]:
    """What the task would take from the user's environment, which is never shown."""
    return [os.environ.get(match[1], "") for match in _host_variables(folder)]


def _host_variables(folder: TaskFolder) -> list[re.Match[str]]:
    step = folder.steps[0]
    settings = [owner.env for owner in (folder.main, step.verifier_service, step.agent, step.verifier) if owner]
    settings.append(dict(step.solution.env if step.solution else ()))
    return [match for env in settings for value in env.values() for match in _HOST_VARIABLE.finditer(value)]
