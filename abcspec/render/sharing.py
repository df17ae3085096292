"""What the formats made for sharing have in common: no answers, and paths from the repository's root."""

import os
import re
from functools import cache
from pathlib import Path

from abcspec._util.errors import Complaint
from abcspec._util.phrases import MASK, name_tasks, one_line, series
from abcspec.lint.findings import Finding

_QUOTED_VALUE = re.compile(r"(?<=, not )[\"\[{\d-].*?(?=; if it is text, quote it$|$)")
_MOST_TASKS = 10
_MOST_STEPS = 20


def shared_complaint(complaint: Complaint, show_answers: bool) -> Complaint:
    """A value of the wrong kind is quoted, and in task data it may be an answer."""
    message = one_line(complaint.message)
    return complaint._replace(message=message if show_answers else _QUOTED_VALUE.sub(MASK, message))


def described(finding: Finding, show_answers: bool) -> list[str]:
    """Never with the source line, which may hold an answer."""
    lines = [finding.message if show_answers else finding.masked_message]
    if finding.tasks:
        lines.append(f"In {name_tasks(finding.tasks, _MOST_TASKS)}")
    if finding.chain:
        lines.append(f"Path: {' -> '.join(finding.chain[:_MOST_STEPS])}")
    if finding.items:
        lines.append(f"Checklist: {series(finding.items, len(finding.items))}")
    lines.append(f"Help: {finding.help}" if finding.waiver is None else f"Waived: {finding.waiver}")
    return [one_line(line) for line in lines]


def level(finding: Finding) -> str:
    return finding.severity if finding.fails else "note"


def repository_path(path: str) -> Path:
    """Absolute, for a file outside the repository. Links are resolved, since GitHub shows nothing at one."""
    absolute, root = Path(os.path.realpath(path)), _root(Path.cwd())
    return absolute.relative_to(root) if absolute.is_relative_to(root) else absolute


@cache
def _root(folder: Path) -> Path:
    return next((parent for parent in (folder, *folder.parents) if os.path.exists(parent / ".git")), folder)
