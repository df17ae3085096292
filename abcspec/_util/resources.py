"""Folders that ship with abcspec: inside the package once installed, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
SPEC_FILE = "benchmark.abc.yaml"
SPEC_ENDINGS = (".abc.yaml", ".abc.yml")


def shipped_folder(name: str) -> Path:
    installed = _PACKAGE / name
    return installed if installed.is_dir() else _PACKAGE.parent / name


def shipped_specs() -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(shipped_folder("specs").rglob(SPEC_FILE))}
