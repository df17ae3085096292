"""Builds through the `docker` command, since the engine's own interface offers only the old builder."""

import os
import re
import shutil
import subprocess
from collections import deque
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from abcspec.runners.containers.engine import ContainerError, check_disk
from abcspec.runners.containers.watch import Watch
from abcspec.runners.processes import Processes

BUILDING = "building the image"
_KEPT_LINES = 200
_LONGEST_LINE = 2000
_COMMANDS_OUTPUT = re.compile(r"#\d+ \d+\.\d+ (.*\S)")
_FAILURE = re.compile(r"(?:ERROR: |failed to (?:solve|build): )*(.*)")


def has_buildkit() -> bool:
    """As for `docker build`, DOCKER_BUILDKIT=0 asks for the old builder."""
    return os.environ.get("DOCKER_BUILDKIT", "").lower() not in ("0", "f", "false") and bool(_usage())


def build(options: Sequence[str], context: Path, watch: Watch, timeout: float) -> None:
    # A builder in a container of its own keeps the image to itself otherwise.
    words = ["docker", "build", *(["--load"] if "--load" in _usage() else []), "--progress=plain", *options, "."]
    processes, lines = Processes(), deque[str](maxlen=_KEPT_LINES)
    with watch.stoppable(processes.abort, timeout, BUILDING):
        process = processes.start(words, context, _environment())
        assert process.stdout
        with process.stdout as output:
            while line := output.readline(_LONGEST_LINE):
                lines.append(line.decode(errors="replace").strip())
        status = process.wait()
        processes.end(process)
    if status:
        check_disk("\n".join(lines), BUILDING)
        raise ContainerError(f"{BUILDING} failed: {_cause(list(filter(None, lines)))}")


def _cause(lines: list[str]) -> str:
    """What the failing command said last, and then the builder."""
    verdict = next((line for line in reversed(lines) if line.startswith("ERROR: ")), "".join(lines[-1:]))
    failed = tuple(line.split()[0] + " " for line in lines if re.match(r"#\d+ ERROR", line))
    said = [found[1] for line in lines if line.startswith(failed) and (found := _COMMANDS_OUTPUT.match(line))]
    return "; ".join([*said[-1:], _FAILURE.sub(r"\1", verdict, count=1)])


def _usage() -> str:
    """Empty unless `docker build` can use BuildKit: through buildx, or by itself before version 23."""
    return _usage_under(frozenset(_environment().items())) if shutil.which("docker") else ""


@cache
def _usage_under(env: frozenset[tuple[str, str]]) -> str:
    asked = subprocess.run(["docker", "build", "--help"], env=dict(env), capture_output=True, text=True)
    return "" if asked.returncode else asked.stdout


def _environment() -> dict[str, str]:
    return os.environ | {"DOCKER_BUILDKIT": "1"}
