"""Data sets of reasoning-gym and environments of verifiers. Only running them tells their tasks."""

from pathlib import Path

from abcspec.importers.harness_files.model import ADAPTERS, Imported, Origin
from abcspec.spec.libraries import library_of

_USUAL_SIZE = 25


def read_library(name: str) -> Imported:
    if (library := library_of(name)) and library[0] == "verifiers":
        return Imported(library[1], Origin(Path(name)), ADAPTERS / "for_verifiers.py", is_generated=True)
    adapter = ADAPTERS / "for_reasoning_gym.py"
    return Imported(name, Origin(Path(name)), adapter, is_generated=True, usual_size=_USUAL_SIZE)


def read_environment(path: Path) -> Imported:
    name = path.absolute().parent.name if path.stem == "__init__" else path.stem
    return Imported(name, Origin(path), ADAPTERS / "for_verifiers.py", is_generated=True)
