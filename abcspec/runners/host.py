"""Where a benchmark's code runs on this machine: its interpreter, its checkout and its variables."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from abcspec._util.errors import InputError
from abcspec.runners.processes import Output, Processes
from abcspec.runners.supervisor.client import Supervisor
from abcspec.spec.document import Document, Pointer
from abcspec.spec.libraries import library_of
from abcspec.spec.model import Spec
from abcspec.spec.run import Run
from abcspec.spec.secrets import secrets_of
from abcspec.spec.variables import VARIABLE, expanded
from abcspec.spec.world import Environment

_FIND_PATH = "import json, sys; print(json.dumps(sys.path))"
_FIND_PATH_SECONDS = 60


@dataclass(frozen=True)
class Launch:
    """All that it takes to start one grader's code."""

    interpreter: str
    folder: Path
    path: tuple[str, ...]
    env: Mapping[str, str]
    supervisor: Supervisor


@dataclass(frozen=True)
class Host:
    spec: Spec
    document: Document
    chosen_root: Path | None = None
    chosen_interpreter: str | None = None
    chosen_writable: tuple[Path, ...] = ()

    @property
    def folder(self) -> Path:
        return Path(os.path.abspath(self.document.path.parent))

    @property
    def runs(self) -> list[Run]:
        return [grader.run for grader in self.spec.graders if grader.run]

    @cached_property
    def supervisor(self) -> Supervisor:
        """One for all the benchmark's code, so that a grader finds the files that the tasks' loader wrote."""
        listed = [self.folder / os.path.expanduser(path) for run in self.runs for path in run.writable]
        return Supervisor([*listed, *self.chosen_writable], list(filter(None, [self.folder, self.chosen_root])))

    @cached_property
    def root(self) -> Path | None:
        """The folder that holds the benchmark's own code."""
        chosen = Path(os.path.abspath(self.chosen_root)) if self.chosen_root else None
        needs = self.spec.upstream.needs
        if not needs or (chosen and os.path.exists(chosen / needs)):
            return chosen
        if chosen and not self._environment_at_root():
            return None
        return next((entry for entry in self.import_path() if os.path.exists(entry / needs)), None)

    @property
    def unavailable(self) -> str | None:
        """Why none of the benchmark's code can run."""
        upstream = self.spec.upstream
        if os.name != "posix":
            return "running a benchmark's code needs Linux or macOS; on Windows, use WSL"
        if not upstream.needs or self.root:
            return None
        where = f"under {self.chosen_root}" if self.chosen_root else "installed, and no --root was given"
        return f"the benchmark's own code ({upstream.needs}) is not {where}. {upstream.setup or ''}".strip()

    @property
    def secrets(self) -> list[str]:
        """The values that are never written anywhere."""
        return secrets_of(self.spec)

    def missing_variables(self, run: Run) -> list[str]:
        taken = [name for value in run.env.values() for name in VARIABLE.findall(value)]
        own = (
            [name for name in (run.chat.url_env, run.chat.key_env) if name and name not in run.env] if run.chat else []
        )
        return [name for name in dict.fromkeys(taken + own) if not os.environ.get(name)]

    def container_of(self, run: Run | None) -> Environment | None:
        return next((entry for entry in self.spec.environments or [] if run and entry.name == run.container), None)

    def variables(self, run: Run) -> dict[str, str]:
        return {name: expanded(value) for name, value in run.env.items()}

    def launch(self, run: Run | None, interpreter: str | None = None) -> Launch:
        """For a grader; with None, for code that belongs to no one grader."""
        runs = [run] if run else self.runs
        named = [(interpreter, self.spec.tasks.at("interpreter"))] + [
            (r.interpreter, r.at("interpreter")) for r in runs if not r.container
        ]
        python = self._interpreter(*next((pair for pair in named if pair[0]), (None, ())))
        env = dict(os.environ, PYTHONDONTWRITEBYTECODE="1")
        env["PATH"] = os.pathsep.join([os.path.dirname(python), env.get("PATH", os.defpath)])
        if self.root:
            env["ABCSPEC_ROOT"] = str(self.root)
        if harness := self.spec.tasks.harness:
            env["ABCSPEC_HARNESS"] = harness if library_of(harness) else str(self.folder / harness)
            env["ABCSPEC_SCORER"] = (run and run.scorer) or ""
            generation = {name: getattr(self.spec.tasks, name) for name in ("seed", "size", "arguments")}
            env["ABCSPEC_GENERATION"] = json.dumps(generation)
        if not run or run.scorer:
            env["PYTHONHASHSEED"] = "0"  # Tasks that are drawn from a set must be the same in every process.
        for own in reversed(runs):
            env |= self.variables(own)
        path = tuple(str(entry) for entry in (self.folder, self.root) if entry)
        return Launch(python, self.folder, path, env, self.supervisor)

    def _interpreter(self, named: str | None, at: Pointer) -> str:
        if self.chosen_interpreter:
            if found := _program(self.chosen_interpreter, Path.cwd()):
                return found
            raise InputError(f"--interpreter: there is no program {self.chosen_interpreter}")
        if found := self._environment_at_root() or (_program(named, self.folder) if named else sys.executable):
            return found
        message = f"there is no interpreter {named}; create it, or name another with --interpreter"
        raise InputError(self.document.complaint(message, at))

    def _environment_at_root(self) -> str | None:
        folders = [self.chosen_root, self.chosen_root / ".venv"] if self.chosen_root else []
        return next(filter(None, (_program("bin/python", folder) for folder in folders)), None)

    def import_path(self) -> list[Path]:
        own = (run for run in self.runs if run.interpreter and not run.container)
        named = next(((run.interpreter, run.at("interpreter")) for run in own), (None, ()))
        python = self._interpreter(*named)
        if python == sys.executable:
            return [Path(os.path.abspath(entry)) for entry in sys.path]
        processes = Processes()
        try:
            process = processes.start(
                [python, "-B", "-c", _FIND_PATH], Path.cwd(), os.environ, stderr=subprocess.DEVNULL
            )
            output = Output(process)
            try:
                process.wait(_FIND_PATH_SECONDS)
            finally:
                processes.end(process)
            return [Path(entry) for entry in json.loads(output.last_line()) if entry]
        except (OSError, subprocess.SubprocessError, ValueError, TypeError):
            raise InputError(f"{python} does not run as a Python interpreter") from None


def _program(name: str, folder: Path) -> str | None:
    # Links stay unresolved: a virtual environment's python is one.
    found = shutil.which(folder / os.path.expanduser(name) if os.sep in name else name)
    return os.path.abspath(found) if found else None
