"""Findings as SARIF 2.1.0, within the limits of GitHub code scanning."""

import gzip
import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from abcspec import __version__
from abcspec._util.errors import Complaint
from abcspec._util.phrases import count, one_line, shorten
from abcspec.lint.findings import Finding
from abcspec.lint.identity import fingerprint
from abcspec.lint.registry import all_rules
from abcspec.lint.rule import Rule
from abcspec.render.sharing import described, level, repository_path

Json = dict[str, Any]

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_MOST_RESULTS = 25_000
_MOST_GZIPPED_BYTES = 10_000_000
_MOST_TAGS = 10
_LONGEST_DESCRIPTION = 1000
_LONGEST_LINE = 500


def sarif(findings: Sequence[Finding], complaints: Sequence[Complaint], show_answers: bool) -> str:
    """GitHub refuses a whole file that is past a limit, so the least severe findings give way."""
    kept = sorted(findings, key=lambda finding: finding.rank)[:_MOST_RESULTS]
    while True:
        text = json.dumps(_log(kept, len(findings) - len(kept), complaints, show_answers), indent=2)
        size = len(text) if len(text) <= _MOST_GZIPPED_BYTES else len(gzip.compress(text.encode(), 1))
        if size <= _MOST_GZIPPED_BYTES or not kept:
            return text
        kept = kept[: int(len(kept) * 0.95 * _MOST_GZIPPED_BYTES / size)]


def _log(kept: list[Finding], dropped: int, complaints: Sequence[Complaint], show_answers: bool) -> Json:
    rules = {name: index for index, name in enumerate(sorted({finding.rule for finding in kept}))}
    seen = Counter[str]()
    notifications = [_notification(complaint) for complaint in complaints]
    if dropped:
        text = f"Left out the least severe {count(dropped, 'finding')}, to stay within GitHub's limits."
        notifications.append({"level": "warning", "message": {"text": text}})
    driver = {"name": "abcspec", "version": __version__, "rules": [_rule(all_rules()[name]) for name in rules]}
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": not complaints, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, rules[finding.rule], seen, show_answers) for finding in kept],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(rule: Rule) -> Json:
    reasons = one_line(rule.page.partition("\nFix: ")[0])
    return {
        "id": rule.name,
        "name": rule.name.title().replace("-", ""),  # It must differ from the id.
        "shortDescription": {"text": shorten(rule.summary, _LONGEST_DESCRIPTION)},
        "fullDescription": {"text": shorten(reasons, _LONGEST_DESCRIPTION)},
        # An indented example is a code block only after a blank line.
        "help": {"text": rule.page, "markdown": re.sub(r"\n+(Bad|Good):\n", r"\n\n\1:\n\n", rule.page)},
        "defaultConfiguration": {"level": rule.severity},
        "properties": {"tags": list(rule.items[:_MOST_TAGS])},
    }


def _result(finding: Finding, rule_index: int, seen: Counter[str], show_answers: bool) -> Json:
    location = _location(finding.path, finding.line, finding.column, finding.width)
    uri = location["physicalLocation"]["artifactLocation"]["uri"]
    # From the wording, not the line, so that an alert outlives edits around it.
    identity = hashlib.sha256(ascii((finding.rule, uri, finding.grader, fingerprint(finding))).encode()).hexdigest()
    seen[identity] += 1
    waivers = [] if finding.waiver is None else [one_line(finding.waiver)]
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": level(finding),
        "message": _message(described(finding, show_answers)),
        "locations": [location],
        "partialFingerprints": {"primaryLocationLineHash": f"{identity[:16]}:{seen[identity]}"},
        "properties": {"items": list(finding.items)},
        # Either every result of a run has this property, or none.
        "suppressions": [{"kind": "inSource", "justification": reason} for reason in waivers],
    }


def _notification(complaint: Complaint) -> Json:
    places = [_location(complaint.path, complaint.line, complaint.column, 1)] if complaint.path else []
    return {"level": "error", "message": _message([complaint.message]), "locations": places}


def _message(lines: list[str]) -> Json:
    """Users' text must not become a link or a placeholder."""
    text = "\n".join(shorten(line, _LONGEST_LINE).removesuffix(".") + "." for line in lines)
    if "](" in text:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _location(path: str, line: int | None, column: int | None, width: int) -> Json:
    file = repository_path(path)
    relative = {"uri": quote(os.fsencode(file.as_posix())), "uriBaseId": "%SRCROOT%"}
    artifact = {"uri": file.as_uri()} if file.is_absolute() else relative
    line, column = line or 1, column or 1
    region = {"startLine": line, "startColumn": column, "endLine": line, "endColumn": column + max(width, 1)}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}
