"""`lint`, `probe` and `audit` as functions. They print nothing, and read no settings."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from abcspec.cli import common
from abcspec.errors import Complaint, InputError
from abcspec.render.lint_json import finding_json

if TYPE_CHECKING:
    from abcspec.probing.engine import Target

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Report:
    failed: bool
    """Whether the command would exit with 1."""
    data: dict[str, Any] = field(repr=False)
    """What the command prints with `--format json`."""


def run_lint(path: PathLike = ".") -> Report:
    """As `abcspec lint PATH`. Runs none of the benchmark's code."""
    from abcspec.cli.lint import lint_spec

    complaints: list[Complaint] = []
    findings = [finding for found in common.each_spec([os.fspath(path)], lint_spec, complaints) for finding in found]
    if complaints:
        raise InputError(*complaints)
    return _report(any(finding.fails for finding in findings), {"findings": list(map(finding_json, findings))})


def run_probe(
    path: PathLike = ".",
    *,
    probes: Iterable[str] = (),
    tasks: Iterable[str | int] = (),
    jobs: int | None = None,
    root: PathLike | None = None,
    reuse: bool = False,
) -> Report:
    """As `abcspec probe PATH`. Runs the benchmark's code."""
    from abcspec.probing.engine import run_probes
    from abcspec.probing.saved import stamped
    from abcspec.render.probe_json import report_json

    target = _target(path, jobs, root, reuse=reuse, probes=_names(probes), tasks=_names(tasks))
    if not target.benchmark.suites:
        raise InputError(Complaint("there is nothing to probe: the spec has no `graders`", os.fspath(path)))
    if target.host.runs and target.host.unavailable:
        raise InputError(target.host.unavailable)
    report = stamped(target, run_probes)
    return _report(report.fails, report_json(report))


def run_audit(
    path: PathLike = ".",
    *,
    probe: bool = True,
    jobs: int | None = None,
    root: PathLike | None = None,
    reuse: bool = False,
) -> Report:
    """As `abcspec audit PATH`, for one benchmark. Runs the benchmark's code."""
    from abcspec.audit.engine import audit
    from abcspec.probing.engine import run_probes
    from abcspec.probing.saved import stamped
    from abcspec.render.audit_json import audit_json

    target = _target(path, jobs, root, reuse=reuse)
    audited = audit(target.benchmark, stamped(target, run_probes) if probe else None)
    return _report(audited.fails(), audit_json(audited))


def _target(path: PathLike, jobs: int | None, root: PathLike | None, **choices: Any) -> "Target":
    from abcspec.benchmark.find import one_spec
    from abcspec.probing.engine import Target
    from abcspec.probing.request import Request

    if jobs is not None and jobs < 1:
        raise InputError("`jobs` must be 1 or more")
    if root is not None and not os.path.isdir(root):
        raise InputError(Complaint("there is no such folder", os.fspath(root)))
    request = Request(jobs=jobs, root=None if root is None else Path(root), **choices)
    return Target.load(*common.read_spec(one_spec(os.fspath(path), request.root)), request)


def _names(given: Iterable[str | int]) -> tuple[str, ...]:
    return (str(given),) if isinstance(given, str | int) else tuple(map(str, given))


def _report(failed: bool, document: dict[str, Any]) -> Report:
    """Through JSON, so that the data holds nothing of abcspec's own types."""
    return Report(failed, json.loads(common.json_text(document)))
