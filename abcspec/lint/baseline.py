"""The findings that a project already has, so that only new ones fail."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field, ValidationError

from abcspec._util.saving import save
from abcspec.benchmark.strict_json import read_json
from abcspec.lint.findings import Finding
from abcspec.lint.identity import fingerprint, for_tasks
from abcspec.spec.files import MIB, read_text, refusal

VERSION = 1
_LIMIT = 64 * MIB


class _Known(BaseModel):
    """Paths are relative to the baseline's folder."""

    benchmark: str = Field(pattern=r"^[^\x00]+$")
    rule: str
    grader: str | None = None
    file: str | None = None
    """Only without tasks: a finding over many tasks may be shown at any one's file."""
    fingerprint: str
    tasks: list[str] = []

    @property
    def key(self) -> tuple[str, ...]:
        return self.rule, self.grader or "", self.file or "", self.fingerprint


class _Stored(BaseModel):
    version: int = Field(ge=1, le=VERSION)
    known: list[_Known]


class Sifted(NamedTuple):
    findings: list[Finding]
    known: int
    """How many findings were left out, whole or for some of their tasks."""


class Baseline:
    def __init__(self, path: Path, may_be_missing: bool = False) -> None:
        self._path = path
        if os.path.exists(path):
            self._known = _read(path)
        elif may_be_missing:
            self._known = []
        else:
            raise refusal("there is no such baseline; `--update-baseline` writes it", path)

    def sift(self, benchmark: Path, findings: Iterable[Finding]) -> Sifted:
        """Each stored finding excuses one, for each of its tasks once."""
        name = self._relative(benchmark)
        scope = {name, *self._folders_around(benchmark), *self._folders_in(benchmark)}
        left = Counter((k.key, task) for k in self._known if k.benchmark in scope for task in k.tasks or [""])
        kept, known = [], 0
        for finding in findings:
            key, tasks = self._entry(name, finding).key, finding.tasks or ("",)
            new = [task for task in tasks if not finding.fails or left[key, task] <= 0]
            if len(new) == len(tasks):
                kept.append(finding)
                continue
            known += 1
            left.subtract((key, task) for task in tasks)
            kept += [for_tasks(finding, new)] if new else []
        return Sifted(kept, known)

    def update(self, linted: Mapping[Path, list[Finding]]) -> None:
        """Replaces what is stored for these benchmarks, and forgets those that are gone."""
        names = {self._relative(path): findings for path, findings in linted.items()}
        replaced = {*names, *(name for path in linted for name in self._folders_in(path))}
        known = [k for k in self._known if k.benchmark not in replaced and os.path.exists(self._place(k.benchmark))]
        known += [self._entry(name, f) for name, findings in names.items() for f in findings if f.fails]
        self._known = sorted(known, key=lambda k: (k.benchmark, k.key, k.tasks))
        stored = _Stored(version=VERSION, known=self._known).model_dump(exclude_defaults=True)
        save(self._path, json.dumps(stored, indent=2) + "\n")

    # The same task folders may be linted from above, as `.`, or one at a time.
    def _folders_around(self, benchmark: Path) -> list[str]:
        return [self._relative(parent) for parent in benchmark.resolve().parents] if benchmark.is_dir() else []

    def _folders_in(self, benchmark: Path) -> list[str]:
        places = {name: self._place(name) for name in {known.benchmark for known in self._known}}
        top = benchmark.resolve()
        return [name for name, place in places.items() if os.path.isdir(place) and place.is_relative_to(top)]

    def _place(self, name: str) -> Path:
        return (self._path.parent / name).resolve()

    def _entry(self, benchmark: str, finding: Finding) -> _Known:
        return _Known(
            benchmark=benchmark,
            rule=finding.rule,
            grader=finding.grader,
            file=None if finding.tasks else self._relative(Path(finding.path)),
            fingerprint=finding.known_as or fingerprint(finding),
            tasks=sorted(finding.tasks),
        )

    def _relative(self, path: Path) -> str:
        return Path(os.path.relpath(path.resolve(), self._path.parent.resolve())).as_posix()


def _read(path: Path) -> list[_Known]:
    data = read_json(path, read_text(path, _LIMIT))
    version = data.get("version") if isinstance(data, dict) and "known" in data else None
    if isinstance(version, int) and version > VERSION:
        message = f"this baseline has version {version}, newer than the {VERSION} that this abcspec reads"
        raise refusal(f"{message}; upgrade abcspec", path)
    try:
        return _Stored.model_validate(data).known
    except ValidationError:
        message = "is not a baseline; `--update-baseline` writes one, under a name that is not taken"
        raise refusal(message, path) from None
