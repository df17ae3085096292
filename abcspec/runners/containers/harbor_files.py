"""Which files of a task's tests and solution Harbor takes: what `.harborignore` leaves, and no link to the outside."""

import os
import re
from pathlib import Path, PurePosixPath

from pathspec import GitIgnoreSpec

from abcspec.importers.task_folders.confined import Confined
from abcspec.importers.task_folders.folder import Step
from abcspec.runners.containers.engine import ContainerError

_IGNORE_FILE = ".harborignore"
_FILTERED = re.compile(r"(steps/[^/]+/)?(tests|solution)(/.*)?", re.DOTALL)


class HarborFiles:
    def __init__(self, folder: Path) -> None:
        self._folder, self._files = Path(os.path.realpath(folder)), Confined(folder)
        self._rules: dict[PurePosixPath, GitIgnoreSpec | None] = {}

    def is_ignored(self, top: str, name: str) -> bool:
        """For a name in the folder `top` of the task. A link counts as what it leads to as well."""
        path = PurePosixPath(top, name)
        real = Path(os.path.realpath(self._folder / path))
        others = [PurePosixPath(real.relative_to(self._folder))] if real.is_relative_to(self._folder) else []
        return any(map(self._matches, {path, *others}))

    def check(self, step: Step) -> None:
        """Raises where Harbor would refuse the task."""
        for top in ("tests", "solution", *([f"steps/{step.name}"] if step.name else [])):
            self._check_links(top)
        for script in (step.tests, step.solution):
            if script and script.uploads and self.is_ignored(".", script.file):
                raise ContainerError(f"Harbor refuses the task: {_IGNORE_FILE} leaves out {script.file}")

    def _check_links(self, name: str) -> None:
        path = self._folder / name
        if path.is_symlink() and not self.is_ignored(".", name) and self._files.leaves(name):
            raise ContainerError(f"Harbor refuses the task: {name} leads out of the task's folder")
        if path.is_dir() and not path.is_symlink() and not self.is_ignored(".", name):
            for child in sorted(os.listdir(path)):
                self._check_links(f"{name}/{child}")

    def _matches(self, path: PurePosixPath) -> bool:
        return path.name == _IGNORE_FILE or any(map(self._is_named, [path, *path.parents]))

    def _is_named(self, path: PurePosixPath) -> bool:
        """As in git, the nearest file with a rule for the path decides."""
        for parent in path.parents:
            if rules := self._rules_of(parent):
                slash = "/" if (self._folder / path).is_dir() else ""
                if (verdict := rules.check_file(f"{path.relative_to(parent)}{slash}").include) is not None:
                    return verdict
        return False

    def _rules_of(self, folder: PurePosixPath) -> GitIgnoreSpec | None:
        if folder not in self._rules:
            name = f"{folder}/{_IGNORE_FILE}"
            has_rules = _FILTERED.fullmatch(str(folder)) and self._files.is_file(name)
            try:
                self._rules[folder] = (
                    GitIgnoreSpec.from_lines(self._files.read(name).splitlines()) if has_rules else None
                )
            except ValueError as error:
                raise ContainerError(f"Harbor refuses the task: {name}: {error}") from None
        return self._rules[folder]
