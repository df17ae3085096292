"""Tells when a grader met a write that its confinement refused, so that the fault is not put on the grader."""

import os
import re
from collections.abc import Iterator

from abcspec.runners.supervisor.client import Supervisor

REFUSED = "abcspec refused a write"
"""How the detail of such a reply begins."""

# The last two are how an overlay says that it cannot copy another user's file, or rename across its mounts.
_CAUSE = re.compile(
    r"read-only file system|permission denied|not permitted|value too large for defined|cross-device", re.IGNORECASE
)
_CAUSE_WITHOUT_PATH = re.compile(r"readonly database|unable to open database file")
_PATH = re.compile(r"""['"‘`](/[^'"’`\n]+)['"’`]|(?<![\w./])(/[^\s:'"’`]+)""")


def explained(said: str, supervisor: Supervisor, output: str | None = None, path: str | None = None) -> str:
    """`said`, after a sentence on the refused write if `path` names one, or the grader's `output` shows one."""
    output, writes = said if output is None else output, supervisor.confinement.writes
    path = path or (next(_refused_paths(output, supervisor), None) if writes != "kept" else None)
    if not path and not (writes == "refused" and _CAUSE_WITHOUT_PATH.search(output)):
        return said
    return f"{REFUSED} to {path or 'a database'}; `run.writable` or --writable allows it" + (
        f" ({said})" if said else ""
    )


def _refused_paths(output: str, supervisor: Supervisor) -> Iterator[str]:
    allowed = tuple(f"{folder}/" for folder in (supervisor.confinement.scratch, "/dev", *supervisor.writable))
    for line in filter(_CAUSE.search, output.splitlines()):
        # The first path in a line may be the program's own.
        for path in reversed([quoted or bare for quoted, bare in _PATH.findall(line) if "\0" not in quoted + bare]):
            if not f"{os.path.realpath(path)}/".startswith(allowed) and _is_writable(path):
                yield path
            break


def _is_writable(path: str) -> bool:
    """For the user, outside the confinement."""
    return os.access(path, os.W_OK) if os.path.exists(path) else _is_writable(os.path.dirname(path))
