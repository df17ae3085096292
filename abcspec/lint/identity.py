"""What makes a finding the same one in a later run."""

import hashlib
from dataclasses import replace

from abcspec._util.patterns import lazy_pattern
from abcspec.lint.findings import Finding

_TASK_COUNT = lazy_pattern(r"^[\d,]+(?= of [\d,]+ tasks? )")
# Counts and shares follow the data. A number inside a name, a version or backticks tells findings apart.
_FIGURE = lazy_pattern(r"(`[^`]*`)|(?<![^\s(])\d[\d,]*(?:(?:\.\d+)?%|(?: of [\d,]+)? (?:task|answer|option)s?\b|$)")
_LINE = lazy_pattern(r"(\bline |\S\.\w+:|Dockerfile:)\d+\b(?!\.\d)")


def fingerprint(finding: Finding) -> str:
    """A digest of what is said, without answers, counts or line numbers."""
    wording = _FIGURE.sub(lambda match: match[1] or "N", _LINE.sub(r"\1N", finding.masked_message))
    return hashlib.sha256(wording.encode(errors="backslashreplace")).hexdigest()[:16]


def for_tasks(finding: Finding, tasks: list[str]) -> Finding:
    plain, masked = (_TASK_COUNT.sub(f"{len(tasks):,}", text) for text in (finding.message, finding.masked_message))
    kept = set(tasks)
    sites = tuple(site for site in finding.sites if site.task in kept)
    placed = finding.at_site(sites[0]) if sites else finding
    return replace(placed, tasks=tuple(tasks), sites=sites, message=plain, masked_message=masked)
