"""Reads an answer as whichever structure it is, and changes one thing in it."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from abcspec._util.patterns import lazy_pattern
from abcspec.probes.structured.changes import Change, respelt
from abcspec.probes.structured.demands import Demands
from abcspec.probes.structured.literals import Written, read_literal
from abcspec.probes.structured.near_calls import near_calls
from abcspec.probes.structured.near_formulas import is_formula, near_formulas
from abcspec.probes.structured.near_grids import near_grids
from abcspec.probes.structured.near_lists import near_lists
from abcspec.probes.structured.near_values import near_values
from abcspec.probes.structured.text_lists import read_grid, read_list
from abcspec.probes.structured.tool_calls import read_calls
from abcspec.probes.structured.trees import with_keys_reversed

_FRAMES = [
    lazy_pattern(frame, re.S)
    for frame in (
        r"(```\w*\n)(.+?)(\s*```)", r"(<answer>\s*)(.+?)(\s*</answer>)", r"(\$+\s*)([^$]+?)(\s*\$+)",
        r"(\\[(\[]\s*)(.+?)(\s*\\[)\]])", r"(\\boxed\{)(.+)(\})", r"(\\text(?:bf)?\{)([^{}]+)(\})",
    )
]  # fmt: skip


def near_data(data: Any, demands: Demands) -> Iterator[Change] | None:
    """None for a value that has no parts."""
    if isinstance(data, str):
        return near_text(data.strip(), demands)
    if calls := read_calls(data):
        return near_calls(calls, demands)
    return near_values(data, demands) if isinstance(data, list | dict) else None


def near_text(text: str, demands: Demands, declared: Written | None = None) -> Iterator[Change] | None:
    """None for a text that has no parts. `declared` is the list that the spec says it is."""
    before, text, after = unframed(text)
    if before:
        inner = near_text(text, demands)
        return inner and (change.within(lambda new: f"{before}{new}{after}") for change in inner)
    if calls := read_calls(text):
        return near_calls(calls, demands)
    if not declared and is_formula(text, demands):
        return near_formulas(text, demands)
    if literal := read_literal(text):
        return _near_literal(text, literal, demands)
    if not declared and text and (grid := read_grid(text)):
        return _written(near_grids(grid.value, demands, is_matrix="matrix" in text), grid)
    parts = declared or read_list(text, demands)
    return parts and _written(near_lists(parts.value, demands), parts)


def unframed(text: str) -> tuple[str, str, str]:
    """What stands before, inside and after a code fence, a box or the like."""
    for frame in _FRAMES if text[:1] in "`<$\\" else ():
        if match := frame.fullmatch(text):
            return match[1], match[2], match[3]
    return "", text, ""


def _written(changes: Iterator[Change], written: Written) -> Iterator[Change]:
    return (change.within(written.write) for change in changes)


def _near_literal(text: str, literal: Written, demands: Demands) -> Iterator[Change]:
    changes = _written(near_values(literal.value, demands), literal)
    yield from islice(changes, 6)
    if isinstance(literal.value, dict) or demands.says(r"\bjson\b"):
        try:
            json.loads(text)
        except ValueError:
            yield respelt(literal.write(with_keys_reversed(literal.value)))
        else:
            separators = (",", ":") if ", " in text or ": " in text else None
            yield respelt(json.dumps(with_keys_reversed(literal.value), ensure_ascii=False, separators=separators))
    yield from changes
