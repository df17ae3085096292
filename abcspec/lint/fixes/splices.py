"""Changes to YAML as splices of its text, which leave comments and layout as they are."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, TypeAlias

from abcspec.lint.fixes.outline import Outline, OutlineNode
from abcspec.spec.document import Pointer

Written: TypeAlias = "str | Mapping[str, Written] | list[Mapping[str, Written]]"
"""What to insert. Each string is already YAML."""

_STEP = "  "


class Splice(NamedTuple):
    start: int
    end: int
    text: str


class Fix(NamedTuple):
    title: str
    splices: list[Splice]
    is_certain: bool = False
    """It keeps what the author meant, so `--fix` may apply it unasked."""
    creates: Pointer | None = None
    """The key that it adds. Two fixes that add the same one cannot be applied together."""


def spliced(text: str, splices: Iterable[Splice]) -> str:
    for start, end, replacement in sorted(splices, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text


def scalar(text: str) -> str:
    is_word = re.fullmatch(r"[A-Za-z][\w./-]*", text) and text.lower() not in ("true", "false", "null")
    return text if is_word else json.dumps(text, ensure_ascii=not text.isprintable())


def replace(outline: Outline, entry: OutlineNode, value: str) -> list[Splice]:
    """Another value for a key or a scalar, in the quotes that it has."""
    mark = outline.text[entry.start : entry.start + 1]
    keeps_quotes = mark in ("'", '"') and not re.search(r"['\"\\]", value) and value.isprintable()
    return [Splice(entry.start, entry.end, f"{mark}{value}{mark}" if keeps_quotes else scalar(value))]


def put(outline: Outline, pointer: Pointer, value: Written) -> list[Splice]:
    """Adds a key, and any missing mappings above it; a list is added to the one that is there.

    Nothing, where that cannot be done by changing one place.
    """
    while (holder := outline.root.get(*pointer)) is None:
        if not isinstance(step := pointer[-1], str):
            return []
        pointer, value = pointer[:-1], {step: value}
    if isinstance(value, str) or holder.is_shared or holder.get("<<"):
        return []
    if holder.kind == "scalar":
        return _fill(outline, holder, value)
    if holder.kind != ("list" if isinstance(value, list) else "mapping"):
        return []
    if holder.is_flow:
        at, comma = (holder.children[-1].end, ", ") if holder.children else (holder.start + 1, "")
        return [Splice(at, at, comma + _in_flow(value)[1:-1])]
    return [_lines_after(outline, holder.end, outline.column(holder.start), value)]


def remove(outline: Outline, holder: OutlineNode, entries: Collection[OutlineNode]) -> list[Splice]:
    """Takes entries out of a mapping or a list, and the holder too if they are its last. Comments stay."""
    kept = [child for child in holder.children if child not in entries]
    if any(part.is_shared for entry in entries for part in (entry.key or entry, *entry.walk())):
        return []
    if not kept:
        return remove(outline, holder.parent, [holder]) if holder.parent else []
    splices = []
    for index, entry in enumerate(holder.children):
        if entry not in entries:
            continue
        start, end = _start(outline, entry), entry.end
        if not holder.is_flow and not outline.text[outline.line_start(start) : start].strip():
            splices.append(_without_lines(outline, entry, start))
            continue
        # It shares a line or a comma with a neighbour.
        if index < holder.children.index(kept[-1]):
            end = _start(outline, holder.children[index + 1])
        else:
            start = holder.children[index - 1].end
        if _comments(outline, entry, start, end):
            return []
        splices.append(Splice(start, end, ""))
    return splices


def _start(outline: Outline, entry: OutlineNode) -> int:
    """Of its key or its dash."""
    holder = entry.parent
    if entry.key or holder is None or holder.is_flow:
        return (entry.key or entry).start
    column, line = outline.column(holder.start), outline.line_start(entry.start)
    while line > holder.start and not outline.text.startswith(" " * column + "-", line):
        line = outline.line_start(line - 1)
    return line + column


def _comments(outline: Outline, entry: OutlineNode, start: int, end: int) -> list[str]:
    scalars = (part for node in entry.walk() for part in (node.key, node) if part and part.kind == "scalar")
    blanks = (Splice(part.start - start, part.end - start, "") for part in scalars)
    # A `#` inside a scalar starts no comment, but one after a `|` or `>` does.
    headers = re.findall(r": +[|>][-+\d]* +(#[^\r\n]*)", outline.text[start:end])
    return [*re.findall(r"#[^\r\n]*", spliced(outline.text[start:end], blanks)), *headers]


def _without_lines(outline: Outline, entry: OutlineNode, start: int) -> Splice:
    first, end = outline.line_start(start), outline.line_end(entry.end)
    comments = _comments(outline, entry, start, end)
    if comments:
        return Splice(first, end, outline.newline.join(outline.text[first:start] + line for line in comments))
    return Splice(first, next((at for at in outline.line_starts if at > end), end), "")


def _fill(outline: Outline, holder: OutlineNode, value: Written) -> list[Splice]:
    if holder.key is None or not (holder.is_empty or holder.value.lower() in ("null", "~")):
        return []
    if holder.is_flow or not holder.is_empty:
        lead = "" if not holder.is_empty else ": " if holder.start == holder.key.end else " "
        return [Splice(holder.start, holder.end, lead + _in_flow(value))]
    return [_lines_after(outline, holder.end, outline.column(holder.key.start) + len(_STEP), value)]


def _lines_after(outline: Outline, offset: int, column: int, value: Written) -> Splice:
    at = outline.line_end(offset)
    return Splice(at, at, "".join(outline.newline + " " * column + line for line in _in_block(value)))


def _in_flow(value: Written) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_in_flow, value))}]"
    if isinstance(value, str):
        return value
    return "{" + ", ".join(f"{key}: {_in_flow(child)}" for key, child in value.items()) + "}"


def _in_block(value: Written) -> list[str]:
    assert not isinstance(value, str)
    if isinstance(value, list):
        return [("  " if n else "- ") + line for entry in value for n, line in enumerate(_in_block(entry))]
    lines = []
    for key, child in value.items():
        if isinstance(child, str):
            lines.append(f"{key}: {child}")
        else:
            lines += [f"{key}:", *(_STEP + line for line in _in_block(child))]
    return lines
