"""From a folder to the text of its first spec."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from abcspec._util.errors import InputError
from abcspec._util.resources import SPEC_FILE
from abcspec.benchmark.load import load_benchmark
from abcspec.init.detectors.dockerfile import dockerfile
from abcspec.init.detectors.grader import grader
from abcspec.init.detectors.harness import harness
from abcspec.init.detectors.task_files import task_files
from abcspec.init.detectors.task_folders import task_folders
from abcspec.init.detectors.versions import versions
from abcspec.init.draft import Detector, FirstSpec, Section
from abcspec.init.shipped import borrow
from abcspec.init.text import spec_text
from abcspec.spec.document import Document
from abcspec.spec.load import checked_spec
from abcspec.spec.model import FORMAT_VERSION

# The particular formats come before the general ones, and tasks before what grades them.
DETECTORS: tuple[Detector, ...] = (task_folders, harness, task_files, grader, versions, dockerfile)


def draft_spec(
    folder: Path, like: Path | None, task_file: Path | None = None, known: Sequence[Section] = ()
) -> FirstSpec:
    """`like` is a shipped spec to take the shape of. The `known` sections are not looked for."""
    draft = FirstSpec(folder, task_file)
    name = os.path.basename(os.path.abspath(folder)).strip() or "benchmark"
    draft.sections = {"abcspec": Section("abcspec", FORMAT_VERSION), "name": Section("name", name)}
    draft.sections |= {section.key: section for section in known}
    for detect in DETECTORS:
        for section in detect(draft):
            if section.key not in draft.sections:
                _add(draft, section)
    for section in borrow(like, draft) if like else ():
        _add(draft, section)
    return draft


def _add(draft: FirstSpec, section: Section) -> None:
    """A guess that would keep the spec from loading is written commented out, with the cause."""
    draft.sections[section.key] = section
    if section.is_active:
        try:
            load_benchmark(*checked_spec(Document(draft.folder / SPEC_FILE, text=spec_text(draft)), {}))
        except InputError as error:
            note = f"Left out, since it does not load: {error.complaints[0].message}"
            draft.sections[section.key] = replace(section, note=note, is_active=False)
