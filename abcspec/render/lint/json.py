"""Findings as JSON."""

from typing import Any

from abcspec.lint.findings import Finding


def finding_json(finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "items": list(finding.items),
        "severity": finding.severity,
        "message": finding.message,
        "help": finding.help,
        "path": finding.path,
        "line": finding.line,
        "column": finding.column,
        "tasks": list(finding.tasks),
        "grader": finding.grader,
        "chain": list(finding.chain),
        "places": [{"task": site.task, "path": site.file, "line": site.line} for site in finding.sites],
        "waived": finding.waiver is not None,
        "waiver_reason": finding.waiver,
    }
