"""Matching the paths under `sources` with the claims that they cite."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from abcspec._util.errors import Complaint
from abcspec.spec.document import Document, Pointer
from abcspec.spec.fields import as_written
from abcspec.spec.model import Source, Spec

_LONGEST_PATH = 1024


def unknown_claims(document: Document, suggest: Callable[[str, Collection[str]], str]) -> Iterator[Complaint]:
    cited = document.value.get("sources")
    if isinstance(cited, dict):
        known = dict.fromkeys(
            path for key, value in document.value.items() if key != "sources" for path in _paths(value, key)
        )
        for path in (path for path in cited if path not in known):
            message = f"sources: this spec has no `{path}`{suggest(path, known)}"
            yield document.complaint(message, ("sources", path), key=True)


def source_of(spec: Spec, document: Document, pointer: Pointer) -> Source | None:
    """The source with the longest path that covers the pointer."""
    value, names, found = document.value, [], None
    for step in pointer:
        try:
            value = value[step]
        except (LookupError, TypeError):
            break
        names.append(_entry_name(value, step) if isinstance(step, int) else step)
        found = spec.sources.get(".".join(names), found)
    return found


def _entry_name(entry: Any, index: int) -> str:
    name = entry.get("name") or entry.get("type") if isinstance(entry, dict) else None
    return str(as_written(name or index))


def _paths(value: Any, path: str) -> Iterator[str]:
    if len(path) > _LONGEST_PATH:
        return
    yield path
    if isinstance(value, dict):
        for key, child in value.items():
            yield from _paths(child, f"{path}.{key}")
    elif isinstance(value, list):
        for index, entry in enumerate(value):
            yield from _paths(entry, f"{path}.{_entry_name(entry, index)}")
