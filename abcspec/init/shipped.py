"""Starting from a shipped spec. Its graders' kinds carry over; nothing that it claims does."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from abcspec.init.draft import FirstSpec, Section
from abcspec.spec.document import Document

_KIND = ("type", "submission")
# How a grader is wired up. These name the other benchmark's files and fields, so they are only shown.
_WIRING = ("template", "code", "oracle", "writes", "pass_at", "lower_is_better", "run")
# A count is a claim, and so is a promise that nothing precious can be damaged.
_CLAIMS = ("count", "covers", "disposable", "instructions", "inline")


def borrow(path: Path, draft: FirstSpec) -> Iterator[Section]:
    name, shipped = path.parent.name, json.loads(json.dumps(Document(path).value))
    for key in ("tasks", "oracle"):
        if key not in draft.sections and (example := _without_claims(shipped.get(key))):
            yield Section(key, example, f"As in {name}; put in your own files and fields.", is_active=False)
    found = draft.sections.get("graders")
    if found and not found.value:
        yield replace(found, note=f"{found.note} So nothing is taken from {name}.")
        return
    own = found.value[0] if found else {}
    graders: dict[str, dict[str, Any]] = {}
    for grader in shipped["graders"]:
        graders.setdefault(grader["type"], _kind_of(grader))
    # What was found here goes to the grader that is most like it.
    nearest = graders.get(own.get("type", "")) or next(iter(graders.values()))
    for key in ("run", "oracle", "params") if nearest["type"] == own.get("type") else ("run",):
        if key in own:
            nearest.pop(f"#{key}", None)
            nearest[key] = own[key]
    note = f"The kinds of grader in {name}. The comments show how it wires them up."
    yield Section("graders", list(graders.values()), note)


def _kind_of(grader: dict[str, Any]) -> dict[str, Any]:
    wiring = {f"#{key}": value for key in _WIRING if (value := _without_claims(grader.get(key)))}
    return {key: grader[key] for key in _KIND if key in grader} | wiring


def _without_claims(value: Any) -> Any:
    return {key: entry for key, entry in value.items() if key not in _CLAIMS} if isinstance(value, dict) else value
