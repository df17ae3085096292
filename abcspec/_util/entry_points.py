"""Entry points, without importing `importlib.metadata` where there are none, since that is felt in a lint."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import PathFinder
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


def entry_points(group: str, path: Sequence[str]) -> list["EntryPoint"]:
    has_other_finder = any(hasattr(one, "find_distributions") for one in sys.meta_path if one is not PathFinder)
    if not has_other_finder and not any(_may_offer(group, folder) for folder in path):
        return []
    from importlib.metadata import distributions

    return [entry for found in distributions(path=list(path)) for entry in found.entry_points if entry.group == group]


def _may_offer(group: str, folder: str) -> bool:
    try:
        names = os.listdir(folder)
    except OSError:
        return os.path.exists(folder)  # It may be a zip file.
    for name in names:
        if name.lower().endswith(("dist-info", "egg-info")):
            with suppress(OSError), open(os.path.join(folder, name, "entry_points.txt"), "rb") as stream:
                if group.encode() in stream.read():
                    return True
    return False


def skip_pydantic_plugins() -> None:
    """As `PYDANTIC_DISABLE_PLUGINS`, with which pydantic would still import `importlib.metadata`."""
    loader = ModuleType("pydantic.plugin._loader")
    vars(loader)["get_plugins"] = list
    sys.modules.setdefault(loader.__name__, loader)
