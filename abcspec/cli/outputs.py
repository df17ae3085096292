"""`--output`: which format goes to which file, settled before any grader is called."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from abcspec._util.errors import Complaint, InputError, refusing_os_errors
from abcspec._util.phrases import series
from abcspec._util.resources import SPEC_ENDINGS
from abcspec._util.saving import save
from abcspec.cli.own_files import check_replaceable
from abcspec.engine.fingerprint import grader_files
from abcspec.engine.run import Target
from abcspec.spec.files import matching_files

_SUFFIXES = {
    ".html": "html", ".htm": "html", ".md": "markdown", ".markdown": "markdown", ".tex": "latex", ".svg": "badge",
    ".yaml": "assessment", ".yml": "assessment", ".json": "json", ".txt": "text",
}  # fmt: skip


def formats_of(paths: Sequence[Path], chosen: str | None) -> dict[Path, str]:
    if chosen and len(paths) > 1:
        raise InputError("--format goes with one --output; leave it out, and each file's suffix gives its format")
    for path in paths:
        if not chosen and path.suffix.lower() not in _SUFFIXES:
            known = series(list(_SUFFIXES), len(_SUFFIXES), "or")
            raise InputError(Complaint(f"its name gives no format; end it in {known}, or add --format", str(path)))
    return {path: chosen or _SUFFIXES[path.suffix.lower()] for path in paths}


def check_outputs(
    paths: Sequence[Path], targets: Sequence[Target], force: bool, also_read: Sequence[Path] = ()
) -> None:
    """A run may be long and paid for, so a file that cannot be written should stop it before it starts."""
    existing = [path for path in paths if os.path.exists(path)]
    read = [*also_read, *(path for target in targets for path in _inputs(target))] if existing else []
    inputs = set(map(os.path.realpath, read))
    for path in paths:
        nearest = next(parent for parent in Path(os.path.realpath(path)).parents if os.path.exists(parent))
        if os.path.realpath(path) in inputs or path.name.lower().endswith(SPEC_ENDINGS):
            cause = "is a spec, or a file that this run reads; name another file"
        elif path in existing and not os.path.isfile(path):
            cause = "is not a regular file; leave out --output to write to standard output"
        elif not os.path.isdir(nearest):
            cause = f"cannot be written: {nearest.name} is not a folder"
        elif not all(os.access(place, os.W_OK) for place in (nearest, *([path] if path in existing else []))):
            cause = "cannot be written: it, or its folder, is read-only"
        else:
            continue
        raise InputError(Complaint(cause, str(path)))
    for path in () if force else existing:
        check_replaceable(path)


def write(path: Path, text: str) -> None:
    with refusing_os_errors("written", str(path)):
        path.parent.mkdir(parents=True, exist_ok=True)
    save(path, text)


def _inputs(target: Target) -> Iterator[Path]:
    benchmark = target.benchmark
    yield benchmark.document.path
    yield from (path for task_set in benchmark.task_sets for path in task_set.files)
    for pattern in benchmark.spec.results.files if benchmark.spec.results else ():
        yield from matching_files(benchmark.folder, pattern)
    for suite in benchmark.suites:
        yield from grader_files(target.host, suite).values()
        yield from filter(None, map(suite.solution_path, suite.tasks))
