"""Fixes for findings. None invents a fact: it takes one from the benchmark's files, or leaves a blank."""

import re
from collections.abc import Callable, Iterator, Sequence

from abcspec._util.phrases import count, name_tasks
from abcspec.analysis.versions import is_exact
from abcspec.benchmark.model import Benchmark
from abcspec.lint.engine import UNUSED_WAIVER, lint
from abcspec.lint.findings import Finding
from abcspec.lint.fixes.outline import Outline
from abcspec.lint.fixes.splices import Fix, Splice, put, remove, replace, scalar
from abcspec.spec.load import dotted

_MOST_TASKS_TO_LIST = 100


def fixes_for_findings(outline: Outline, benchmark: Benchmark, findings: Sequence[Finding]) -> Iterator[Fix]:
    open_findings = [finding for finding in findings if finding.waiver is None]
    if unused := [finding for finding in open_findings if finding.rule == UNUSED_WAIVER]:
        yield from _remove_waivers(outline, benchmark, unused)
    for finding in open_findings:
        if finding.is_omission:
            yield Fix(f"Add a blank `{dotted(finding.at)}`", put(outline, finding.at, ""))
        elif finding.rule in _BY_RULE:
            yield from _BY_RULE[finding.rule](outline, benchmark, finding)


def waiver_for(outline: Outline, finding: Finding) -> Fix:
    """The reason is left blank, and the spec is invalid until the author gives one."""
    waiver, title = {"rule": finding.rule}, f"Waive `{finding.rule}`"
    if finding.grader:
        waiver["grader"] = scalar(finding.grader)
    if len(finding.tasks) > _MOST_TASKS_TO_LIST:
        title += " for all tasks"
    elif finding.tasks:
        waiver["tasks"] = f"[{', '.join(map(scalar, finding.tasks))}]"
        title += f" for {name_tasks(finding.tasks)}"
    return Fix(f"{title} with a reason", put(outline, ("waivers",), [waiver | {"reason": '""'}]))


def _is_cited(benchmark: Benchmark, path: str) -> bool:
    return any(f"{cited}.".startswith(f"{path}.") for cited in benchmark.spec.sources)


def _remove_waivers(outline: Outline, benchmark: Benchmark, findings: Sequence[Finding]) -> Iterator[Fix]:
    waivers = [entry for finding in findings if (entry := outline.root.get(*finding.at[:2]))]
    # `sources` cites waivers by number, and the numbers would shift.
    if not waivers or not waivers[0].parent or _is_cited(benchmark, "waivers"):
        return
    # While its rule still fails, a waiver may only name the wrong task or grader.
    failing = {finding.rule for finding in lint(benchmark).findings if finding.fails}
    for is_certain in (True, False):
        if chosen := [waiver for waiver in waivers if (waiver.text_at("rule") not in failing) == is_certain]:
            splices = remove(outline, waivers[0].parent, chosen)
            yield Fix(f"Remove {count(len(chosen), 'unused waiver')}", splices, is_certain)


def _split_requirement(outline: Outline, benchmark: Benchmark, finding: Finding) -> Iterator[Fix]:
    """`name: numpy==1.26.4` has its version, in the wrong place."""
    entry = outline.root.get(*finding.at[:-1], "name")
    if entry is None or _is_cited(benchmark, f"tools.{entry.value}"):
        return
    match = re.fullmatch(r"([\w./@\[\],-]+?) *(?:==|@) *(\d+\.[\w.+-]+)", entry.value)
    if match and is_exact(match[2]) and (addition := put(outline, finding.at, scalar(match[2]))):
        splices = [*replace(outline, entry, match[1]), *addition]
        yield Fix(f"Move the version of {match[1]} into `version`", splices, is_certain=True)


def _correct_count(outline: Outline, benchmark: Benchmark, finding: Finding) -> Iterator[Fix]:
    """Never certain: the data may be what is wrong."""
    entry = outline.root.get(*finding.at)
    for task_set in benchmark.task_sets:
        if entry and task_set.at("count") == finding.at:
            found = len(task_set.tasks)
            yield Fix(f"Set `count` to {found}, as in the data", [Splice(entry.start, entry.end, str(found))])


_BY_RULE: dict[str, Callable[[Outline, Benchmark, Finding], Iterator[Fix]]] = {
    "unpinned-tool": _split_requirement,
    "task-count": _correct_count,
}
