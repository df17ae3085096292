"""Data sets of reasoning-gym and environments of verifiers. Only running them tells their tasks."""

from pathlib import Path

from abcspec.importers.harness_files.model import ADAPTERS, Imported, Origin

_USUAL_SIZE = 25


def read_library(name: str) -> Imported:
    return Imported(
        name, Origin(Path(name)), ADAPTERS / "for_reasoning_gym.py", is_generated=True, usual_size=_USUAL_SIZE
    )
