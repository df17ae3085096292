"""Tasks that a library makes, named as `library:what`."""

import re
from typing import Literal

Library = Literal["reasoning-gym", "verifiers"]
_NAMED = re.compile(r"(?i)(reasoning[-_]gym|verifiers):([\w\s,./-]*)")


def library_of(name: str) -> tuple[Library, str] | None:
    if not (match := _NAMED.fullmatch(name)):
        return None
    return "verifiers" if match[1].lower() == "verifiers" else "reasoning-gym", match[2]
