"""Runs the rules on a benchmark."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from abcspec._util.phrases import MASK, count, quote, redact
from abcspec.benchmark.model import Benchmark
from abcspec.checklist.items import applies
from abcspec.checklist.observation import Observation
from abcspec.lint.findings import Finding
from abcspec.lint.registry import all_rules
from abcspec.lint.rule import HOW_TO_STATE, NOTE, Omission, Problem, Rule, Site, Support, Unsettled
from abcspec.spec.files import shown
from abcspec.spec.load import dotted
from abcspec.spec.model import Waiver

UNUSED_WAIVER = "unused-waiver"


class LintResult(NamedTuple):
    findings: list[Finding]
    observations: list[Observation]


def lint(benchmark: Benchmark) -> LintResult:
    findings: list[Finding] = []
    observations: list[Observation] = []
    for rule in all_rules().values():
        for outcome in rule.check(benchmark):
            if isinstance(outcome, Support):
                grader = outcome.suite.grader.name if outcome.suite else None
                reason = redact(outcome.reason, benchmark.secrets)
                observations += [
                    Observation(item, True, outcome.evidence, reason, rule.name, grader, outcome.at)
                    for item in rule.items
                ]
            else:
                found = list(_findings(benchmark, rule, outcome))
                findings += found
                if isinstance(outcome, Unsettled):
                    observations += _left_unknown(found[0])
    findings += _unused_waivers(benchmark, findings)
    findings = sorted(dict.fromkeys(findings), key=lambda finding: finding.rank)
    observations = [*(o for finding in findings for o in _observations(finding)), *observations]
    if benchmark.document.is_implied:  # What a spec leaves out is no finding where there is no spec to point at.
        findings = [finding for finding in findings if not finding.is_omission]
    return LintResult(findings, observations)


def _findings(benchmark: Benchmark, rule: Rule, outcome: Problem | Omission) -> Iterator[Finding]:
    problem = outcome
    if isinstance(problem, Unsettled):
        problem = Problem(
            problem.message, problem.at, suite=problem.suite, severity=NOTE, evidence="declared", help=HOW_TO_STATE
        )
    elif isinstance(problem, Omission):
        problem = Problem(problem.message, problem.at, suite=problem.suite, severity=NOTE)
    finding = _placed(benchmark, rule, problem)
    if isinstance(outcome, Omission) and not isinstance(outcome, Unsettled):
        finding = replace(finding, evidence=None)
    waivers = [waiver for waiver in benchmark.spec.waivers if waiver.rule == rule.name]
    # A waiver for some of the tasks splits the finding in two.
    by_reason: dict[str | None, list[str]] = {}
    ids = list(dict.fromkeys([*(task.id for task in problem.tasks), *(site.task for site in problem.sites)]))
    for task in ids or [None]:
        reason = next((waiver.reason for waiver in waivers if waiver.covers(finding.grader, task)), None)
        by_reason.setdefault(reason, []).extend([] if task is None else [task])
    total = problem.of or len(problem.suite.tasks if problem.suite else benchmark.task_set.tasks)
    for reason, tasks in by_reason.items():
        message = f"{len(tasks):,} of {count(total, 'task')} {problem.message}" if problem.tasks else problem.message
        plain = masked = message = redact(message, benchmark.secrets)
        if problem.answer is not None:
            answer = quote(redact(problem.answer, benchmark.secrets))
            plain, masked = (message.replace("{answer}", text) for text in (answer, MASK))
        own = set(tasks)
        sites = tuple(_shown(benchmark, site) for site in problem.sites if site.task is None or site.task in own)
        placed = finding.at_site(sites[0]) if sites else finding
        waiver = reason and redact(reason, benchmark.secrets)
        yield replace(placed, message=plain, masked_message=masked, tasks=tuple(tasks), waiver=waiver, sites=sites)


def _shown(benchmark: Benchmark, site: Site) -> Site:
    secrets = benchmark.secrets
    excerpt = site.excerpt if redact(site.excerpt, secrets) == site.excerpt else ""
    return Site(site.task, shown(site.file), site.line, excerpt, tuple(redact(step, secrets) for step in site.chain))


def _placed(benchmark: Benchmark, rule: Rule, problem: Problem) -> Finding:
    document, grader = benchmark.document, problem.suite.grader if problem.suite else None
    line, column, width = document.span(problem.at)
    path, source_line = document.path, _snippet(benchmark, line)
    if problem.file or problem.sites:
        path, line, column, width, source_line = problem.file or path, problem.line or 1, 1, 0, ""
    elif benchmark.harness and (origin := benchmark.harness.origin(problem.at)):
        first = next((task for task in problem.tasks if task.path == origin.file), None)
        path, line, column, width, source_line = origin.file, (first and first.line) or origin.line, 1, 0, ""
    elif document.is_implied:
        first = next(iter(problem.tasks or benchmark.task_set.tasks), None)
        path, line, column, width, source_line = (first and first.path) or benchmark.folder, 1, 1, 0, ""
    items = rule.items if problem.items is None else problem.items
    return Finding(
        rule=rule.name,
        items=tuple(item for item in items if not grader or applies(item, grader.type)),
        severity=problem.severity or rule.severity,
        message=problem.message,
        masked_message=problem.message,
        help=redact(problem.help, benchmark.secrets) if problem.help else rule.fix,
        path=shown(path),
        line=line,
        column=column,
        width=width,
        source_line=source_line,
        at=problem.at,
        grader=grader.name if grader else None,
        chain=tuple(redact(step, benchmark.secrets) for step in problem.chain),
        evidence=problem.evidence,
    )


def _snippet(benchmark: Benchmark, line: int) -> str:
    """Nothing for a line that holds a value of `run.env`: quotes and escapes would hide it from a search."""
    text = benchmark.document.line(line)
    return "" if line in benchmark.secret_lines or redact(text, benchmark.secrets) != text else text


def _unused_waivers(benchmark: Benchmark, findings: list[Finding]) -> Iterator[Finding]:
    """Needs the other rules' findings, so its file in `lint_rules/` holds only its page."""

    def is_used(waiver: Waiver) -> bool:
        return any(
            finding.rule == waiver.rule and waiver.covers(finding.grader, task)
            for finding in findings
            for task in finding.tasks or [None]
        )

    if any(task_set.not_loaded for task_set in benchmark.task_sets):
        return
    for waiver in benchmark.spec.waivers:
        if waiver.rule not in (None, UNUSED_WAIVER) and not is_used(waiver):
            problem = Problem(f"no `{waiver.rule}` finding is left for this waiver", waiver.at("rule"))
            yield from _findings(benchmark, all_rules()[UNUSED_WAIVER], problem)


def _left_unknown(finding: Finding) -> Iterator[Observation]:
    reason = f"{finding.message}; {finding.help}"
    return (Observation(item, None, None, reason, finding.rule, finding.grader, finding.at) for item in finding.items)


def _observations(finding: Finding) -> Iterator[Observation]:
    if finding.severity == NOTE and not finding.is_omission:
        return
    for item in finding.items:
        yield Observation(
            item,
            None if finding.is_omission else False,
            finding.evidence,
            f"`{dotted(finding.at)}` is not declared" if finding.is_omission else finding.with_tasks(finding.message),
            finding.rule,
            finding.grader,
            finding.at,
            waived=finding.waiver is not None,
            masked_reason=None if finding.is_omission else finding.with_tasks(finding.masked_message),
        )
