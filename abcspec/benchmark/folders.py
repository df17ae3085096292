"""Task folders as records, so that a spec selects among them as it does among the lines of a file."""

import os
from pathlib import Path

from abcspec._util.errors import InputError
from abcspec.benchmark.records import Entry
from abcspec.importers.task_folders.search import Found, Unread, read_folders
from abcspec.spec.graders import Code, Grader


def folder_entries(found: Found) -> tuple[list[Entry], list[Unread]]:
    folders, unread = read_folders(found)
    if unread and not folders:
        raise InputError(*(entry.complaint for entry in unread))
    entries = [
        Entry(
            {**folder.metadata, "id": task_id(folder.path), "prompt": folder.instruction, "format": folder.format},
            folder.path / folder.config_file,
            1,
            folder,
        )
        for folder in folders
    ]
    return entries, unread


def task_id(folder: Path) -> str:
    return folder.name if folder.name not in ("", "..") else os.path.basename(os.path.abspath(folder))


def own_tests() -> Grader:
    """The grader of task folders, where the spec names none: each task's tests, after a shell script has run."""
    grader = Grader(type="unit_test", name="tests", submission="code", code=Code(language="shell"))
    grader.place(("graders", 0))
    return grader
