"""Task folders, which bring their own environments and tests."""

from collections.abc import Iterator

from abcspec._util.phrases import count
from abcspec.importers.task_folders.folder import TaskFolder
from abcspec.importers.task_folders.search import read_folder, search
from abcspec.init.draft import FirstSpec, Section

_FOLDERS_TO_TRY = 20


def task_folders(draft: FirstSpec) -> Iterator[Section]:
    folders = search(draft.folder).folders
    if any(isinstance(read_folder(path), TaskFolder) for path in folders[:_FOLDERS_TO_TRY]):
        yield Section("tasks", {"from": "."}, f"Found {count(len(folders), 'task folder')}.")
        yield Section("graders", [], "Each task's own tests grade it, unless graders are listed here.", False)
        yield Section("environments", [], "Each task folder gives its own.", False)
