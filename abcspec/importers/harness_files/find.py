"""The tasks that a file or a folder holds, and the Python that can run them."""

import glob
import os
from contextlib import suppress
from pathlib import Path

from abcspec._util.errors import InputError
from abcspec.importers.harness_files.recognise import Harness, harness_files, harness_of, split_task

_PACKAGES: dict[Harness, str] = {
    "inspect": "inspect_ai",
    "lm-eval": "lm_eval",
    "swe-bench": "swebench",
    "verifiers": "verifiers",
}


def tasks_under(folder: Path) -> list[Path]:
    return [task for path, _ in harness_files(folder) for task in tasks_in(path)]


def tasks_in(path: Path) -> list[Path]:
    """The file itself, or `file.py@name` for each of its several tasks."""
    if path.suffix.lower() == ".py":
        from abcspec.importers.harness_files.inspect_task import task_names

        with suppress(InputError):  # Reported when the task is read.
            if len(names := task_names(path)) > 1:
                return [path.with_name(f"{path.name}@{name}") for name in names]
    return [path]


def own_interpreter(path: Path) -> Path | None:
    """The first virtual environment that has the harness."""
    harness = harness_of(path)
    return environment_with(_PACKAGES[harness], split_task(path)[0].parent) if harness else None


def environment_with(package: str, folder: Path) -> Path | None:
    """The Python of the first that has the package: in that folder, in the current one, or the active one."""
    places = [parent / name for parent in (folder, Path()) for name in (".venv", "venv")]
    for place in [*places, *map(Path, filter(None, [os.environ.get("VIRTUAL_ENV")]))]:
        has_package = glob.glob(f"lib/python*/site-packages/{package}*", root_dir=place)
        if has_package and os.path.isfile(place / "bin" / "python"):
            return Path(os.path.abspath(place / "bin" / "python"))
    return None
