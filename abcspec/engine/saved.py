"""Probe results that outlive their run: stamped with what they depend on, and refused once that has changed."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from packaging.version import InvalidVersion, Version

from abcspec import __version__
from abcspec._util.errors import Complaint, InputError
from abcspec._util.phrases import name_tasks, series
from abcspec.benchmark.model import Suite
from abcspec.benchmark.strict_json import read_json
from abcspec.engine.fingerprint import digest, grader_files, grader_fingerprint, spec_fingerprint, task_fingerprint
from abcspec.engine.results import GraderRun, ProbeReport, ProbeResult, Question, Witness
from abcspec.engine.run import Target
from abcspec.engine.summaries import groups_of
from abcspec.probes.registry import PROBES
from abcspec.spec.files import MIB, read_text, shown
from abcspec.spec.formats import JSON_VERSION

_SIZE_LIMIT = 1024 * MIB
_WRITTEN_BY_GRADER = "output"
_MOST_CHANGES = 6
T = TypeVar("T", GraderRun, ProbeResult, Witness, Question)


class Saved(NamedTuple):
    path: Path
    report: ProbeReport

    def refusal(self, message: str) -> InputError:
        return InputError(Complaint(message, shown(self.path)))


def stamped(target: Target, run: Callable[[Target], ProbeReport]) -> ProbeReport:
    """The fingerprint is taken first, so that code edited during the run makes the results stale."""
    fingerprint = _fingerprint(target)
    times = [_write_times(target, suite) for suite in target.benchmark.suites]
    report = run(target)
    for suite, before in zip(target.benchmark.suites, times, strict=True):
        # A log that the grader keeps is no part of it, even if this run wrote just what the last one did.
        written = {name for name, _ in before ^ _write_times(target, suite) if not name.endswith((".py", ".sh"))}
        fingerprint["graders"][suite.grader.name]["files"] |= dict.fromkeys(sorted(written), _WRITTEN_BY_GRADER)
    request = target.request
    asked = {"probe": request.probes, "grader": request.graders, "task": request.tasks, "case": request.case}
    report.fingerprint = fingerprint | {"only": {name: chosen for name, chosen in asked.items() if chosen}}
    report.fingerprint["checksum"] = _checksum(report)
    return report


def _write_times(target: Target, suite: Suite) -> set[tuple[str, float]]:
    files = grader_files(target.host, suite)
    return {(name, os.path.getmtime(path)) for name, path in files.items() if os.path.isfile(path)}


def read_saved(path: Path) -> list[Saved]:
    """The JSON of `probe` or of `audit`. The latter may hold several benchmarks."""

    def refuse(message: str) -> InputError:
        return InputError(Complaint(message, shown(path)))

    data = read_json(path, read_text(path, _SIZE_LIMIT))
    version = data.get("version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > JSON_VERSION:
        raise refuse(f"has format version {version}, newer than the version {JSON_VERSION} that this abcspec reads")
    try:
        entries = data.get("benchmarks", [data]) if version == JSON_VERSION else []
        entries = [entry for entry in entries if entry.get("fingerprint")]
        # Before the checksum, which a later release may work out over more fields.
        makers = {entry["fingerprint"]["abcspec"] for entry in entries}
        if later := [maker for maker in makers if Version(maker) > Version(__version__)]:
            raise refuse(f"abcspec {later[0]} made it, and this is {__version__}; upgrade abcspec, or probe again")
        reports = list(map(_report, entries))
        is_whole = all(report.fingerprint["checksum"] == _checksum(report) for report in reports)
    except (AttributeError, KeyError, TypeError, InvalidVersion):
        is_whole = False
    if not is_whole:
        raise refuse("was edited or damaged after it was saved; probe again")
    if not reports:
        raise refuse("holds no probe results; save them with `abcspec probe --output FILE`")
    for report in reports:
        if (maker := report.fingerprint["abcspec"]) != __version__:
            report.warnings.append(f"abcspec {maker} made the saved results; probing again may find more")
    return [Saved(path, report) for report in reports]


def reused(saved: Sequence[Saved], targets: Sequence[Target]) -> list[ProbeReport | None]:
    """For each target, the next results saved under its name, if there are any. None may be left over."""
    if len(saved) == len(targets) == 1:
        return [_still_true(saved[0], targets[0])]
    left, reports = list(saved), list[ProbeReport | None]()
    for target in targets:
        found = next((one for one in left if one.report.benchmark == target.benchmark.spec.name), None)
        reports.append(found and _still_true(found, target))
        left = [one for one in left if one is not found]
    # An audit of many benchmarks also serves an audit of some of them.
    used = {one.path for one in saved if not any(one is other for other in left)}
    if idle := next((one for one in left if one.path not in used), None):
        raise idle.refusal(f"holds results for `{idle.report.benchmark}`, and no such benchmark is left to take them")
    return reports


def check_fresh(saved: Sequence[Saved], target: Target) -> None:
    now = _fingerprint(target)
    for one in saved:
        if changes := list(dict.fromkeys(_changes(one.report.fingerprint, now))):
            if target.host.unavailable and any(grader.was_called for grader in one.report.graders):
                raise one.refusal(f"cannot be checked for staleness: {target.host.unavailable}")
            more = ["and more"] if len(changes) > _MOST_CHANGES else []
            raise one.refusal(f"these results are stale: {'; '.join([*changes[:_MOST_CHANGES], *more])}. Probe again")


def _still_true(saved: Saved, target: Target) -> ProbeReport:
    report, then = saved.report, saved.report.fingerprint
    if "case" in then["only"]:
        raise saved.refusal("holds the result of one `--case`, which says too little for an audit")
    if report.shard:
        raise saved.refusal("holds one shard; join them all with `abcspec probe --merge` first")
    check_fresh([saved], target)
    notes = [f"the saved results cover only --{flag} {series(names)}" for flag, names in then["only"].items()]
    report = replace(report, is_saved=True, warnings=list(dict.fromkeys([*report.warnings, *notes])))
    if by := target.request.by:
        suites = {suite.grader.name: suite for suite in target.benchmark.suites}
        report.graders = [
            replace(grader, grouped_by=by, groups=groups_of(suites[grader.name], report.of(grader), by))
            for grader in report.graders
        ]
    report.fingerprint = then | {"checksum": _checksum(report)}
    return report


def _fingerprint(target: Target) -> dict[str, Any]:
    return {
        "abcspec": __version__,
        "plugins": {probe.name: probe.revision for probe in PROBES.values() if probe.revision},
        "spec": spec_fingerprint(target.host),
        "graders": {
            suite.grader.name: {
                "files": grader_fingerprint(target.host, suite),
                "tasks": {task.id: task_fingerprint(suite, task) for task in suite.tasks},
            }
            for suite in target.benchmark.suites
        },
    }


def _changes(then: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    for what, probes in _differences(then.get("plugins", {}), now["plugins"]).items():
        yield f"the plug-ins' {series(probes)} {_happened(what, probes)}"
    if keys := [f"`{key}`" for names in _differences(then["spec"], now["spec"]).values() for key in names]:
        yield f"the spec changed at {series(keys)}"
    for grader, new in now["graders"].items():
        old = then["graders"].get(grader, new)
        for what, tasks in _differences(old["tasks"], new["tasks"]).items():
            yield f"{name_tasks(tasks)} {_happened(what, tasks)}"
        for what, files in _differences(old["files"], new["files"]).items():
            yield f"{series(files)} of the grader {grader} {_happened(what, files)}"


def _differences(old: Mapping[str, str], new: Mapping[str, str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name in {**old, **new}:
        if old.get(name) not in (new.get(name), _WRITTEN_BY_GRADER):
            found.setdefault("added" if name not in old else "changed" if name in new else "removed", []).append(name)
    return found


def _happened(what: str, names: list[str]) -> str:
    return what if what == "changed" else f"{'was' if len(names) == 1 else 'were'} {what}"


def _report(data: Mapping[str, Any]) -> ProbeReport:
    results = [_built(ProbeResult, entry) for entry in data["probes"]]
    for result, entry in zip(results, data["probes"], strict=True):
        result.witnesses = [_built(Witness, witness) for witness in entry["witnesses"]]
        result.survivors = [_built(Witness, witness) for witness in entry["survivors"]]
        result.questions = [_built(Question, question) for question in entry.get("questions", [])]
    graders = [_built(GraderRun, entry) for entry in data["graders"]]
    return ProbeReport(data["name"], graders, results, data["warnings"], data["fingerprint"], data.get("shard"))


def _built(kind: type[T], data: Mapping[str, Any]) -> T:
    return kind(**{field.name: data[field.name] for field in fields(kind) if field.name in data})


def _checksum(report: ProbeReport) -> str:
    """Shows damage, so that nothing later has to doubt the shape. It is no signature."""
    content = replace(report, is_saved=False, fingerprint=report.fingerprint | {"checksum": None})
    # Tools that reformat JSON write 1.0 as 1.
    return digest(json.loads(json.dumps(content, default=_filled_fields), parse_int=float))


def _filled_fields(value: object) -> dict[str, Any]:
    """A field that a later release adds is empty in an earlier file, whose checksum therefore still holds."""
    return {name: content for name, content in vars(value).items() if content}
