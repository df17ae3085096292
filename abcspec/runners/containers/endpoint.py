"""Where the `docker` command would find its engine.

The SDK's own search takes the local engine for a context that does not exist, misses contexts without a config.json
beside them, and has other rules for TLS.
"""

import hashlib
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

_LOCAL = "unix:///var/run/docker.sock"


class EngineAddress(NamedTuple):
    address: str
    context: str | None = None
    certificates: Path | None = None
    """For TLS, the folder with ca.pem, cert.pem and key.pem. Each may be missing."""
    verifies: bool = True

    def __str__(self) -> str:
        return self.address + (f", the Docker context `{self.context}`" if self.context else "")


def find_endpoint() -> EngineAddress:
    """Raises ValueError with a message for the user."""
    home, host = Path(os.environ.get("DOCKER_CONFIG") or Path.home() / ".docker"), os.environ.get("DOCKER_HOST")
    name = None if host else os.environ.get("DOCKER_CONTEXT") or _settings(home / "config.json").get("currentContext")
    if name and name != "default":
        return _of_context(home, str(name))
    verifies = bool(os.environ.get("DOCKER_TLS_VERIFY"))
    certificates = (
        Path(os.environ.get("DOCKER_CERT_PATH") or home) if verifies or os.environ.get("DOCKER_TLS") else None
    )
    return EngineAddress((host or _LOCAL).strip(), None, certificates, verifies)


def _of_context(home: Path, name: str) -> EngineAddress:
    folder = hashlib.sha256(os.fsencode(name)).hexdigest()
    try:
        settings = _settings(home / "contexts" / "meta" / folder / "meta.json")["Endpoints"]["docker"]
        address, verifies = str(settings["Host"]), not settings.get("SkipTLSVerify")
    except (KeyError, TypeError):
        raise ValueError(f"there is no Docker context `{name}`; see `docker context ls`") from None
    certificates = home / "contexts" / "tls" / folder / "docker"
    return EngineAddress(address, name, certificates if os.path.isdir(certificates) or not verifies else None, verifies)


def _settings(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes().strip() or "{}"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, TypeError) as error:
        raise ValueError(f"Docker's settings in {path} cannot be read: {error}") from None
