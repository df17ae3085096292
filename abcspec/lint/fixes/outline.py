"""Where each key and value stands in a spec's text, as far as the text can be read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from ruamel.yaml import events

from abcspec.spec.document import MAX_DEPTH, PARSER_ERRORS, Pointer, parser_events

_COLON = re.compile(r"[ \t]*:")
_BREAK = re.compile(r"\r\n|\r|\n")


def split_lines(text: str) -> list[str]:
    """With their line ends. Unlike `str.splitlines`, it breaks only where YAML, editors and git do."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


@dataclass(eq=False)
class OutlineNode:
    """One node of the text. Aliases are not followed, so each stands in one place."""

    kind: Literal["scalar", "alias", "mapping", "list"]
    start: int
    end: int
    value: str = ""
    is_flow: bool = False
    """It is written in brackets, or stands inside some."""
    is_shared: bool = False
    """It is, or is under, an anchor: a change would show elsewhere too."""
    pointer: Pointer = ()
    key: "OutlineNode | None" = None
    parent: "OutlineNode | None" = None
    children: list["OutlineNode"] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return self.start == self.end

    def get(self, *steps: str | int) -> "OutlineNode | None":
        if not steps:
            return self
        child = next((child for child in self.children if child.pointer[-1] == steps[0]), None)
        return child.get(*steps[1:]) if child else None

    def text_at(self, *steps: str | int) -> str:
        return entry.value if (entry := self.get(*steps)) else ""

    def walk(self) -> Iterator["OutlineNode"]:
        yield self
        for child in self.children:
            yield from child.walk()


class Outline:
    def __init__(self, text: str) -> None:
        self.text = text
        self.root = OutlineNode("scalar", 0, 0)
        self.broken_lines: list[int] = []
        """Counted from 0: the lines that may hold the syntax error which ended the reading."""
        self.line_starts = [0, *(match.end() for match in _BREAK.finditer(text))]
        try:
            self._read()
        except PARSER_ERRORS as error:
            marks = (getattr(error, name, None) for name in ("context_mark", "problem_mark"))
            self.broken_lines = [mark.line for mark in marks if mark] or [0]

    @property
    def newline(self) -> str:
        return match[0] if (match := _BREAK.search(self.text)) else "\n"

    def line_start(self, offset: int) -> int:
        return max(self.text.rfind("\n", 0, offset), self.text.rfind("\r", 0, offset)) + 1

    def line_end(self, offset: int) -> int:
        return match.start() if (match := _BREAK.search(self.text, offset)) else len(self.text)

    def column(self, offset: int) -> int:
        return offset - self.line_start(offset)

    def _read(self) -> None:
        parent: OutlineNode | None = None
        key: OutlineNode | None = None
        for event in parser_events(self.text):
            if isinstance(event, events.DocumentEndEvent):
                return
            if isinstance(event, events.CollectionEndEvent) and parent:
                parent.end = event.end_mark.index if parent.is_flow else parent.children[-1].end
                parent = parent.parent
            elif isinstance(event, events.NodeEvent):
                entry = self._entry(event, parent, key)
                if parent is None:
                    self.root = entry
                elif parent.kind == "mapping" and key is None:
                    if entry.kind != "scalar":
                        raise ValueError("a key must be plain text")
                    key = entry
                    continue
                else:
                    entry.pointer = (*parent.pointer, key.value if key else len(parent.children))
                    parent.children.append(entry)
                    key = None
                if len(entry.pointer) > MAX_DEPTH:
                    raise ValueError("nested too deeply")
                if isinstance(event, events.CollectionStartEvent):
                    parent = entry

    def _entry(self, event: Any, parent: OutlineNode | None, key: OutlineNode | None) -> OutlineNode:
        entry = OutlineNode("alias", event.start_mark.index, event.end_mark.index, key=key, parent=parent)
        entry.is_flow = bool(getattr(event, "flow_style", False) or (parent and parent.is_flow))
        entry.is_shared = bool(event.anchor or (parent and parent.is_shared))
        if isinstance(event, events.CollectionStartEvent):
            entry.kind = "mapping" if isinstance(event, events.MappingStartEvent) else "list"
        elif isinstance(event, events.ScalarEvent):
            entry.kind, entry.value = "scalar", event.value
            # The parser places a missing value at the next token, and ends `|` text after its blank lines.
            if entry.is_empty and key:
                colon = _COLON.match(self.text, key.end)
                entry.start = entry.end = colon.end() if colon else key.end
            entry.end = entry.start + len(self.text[entry.start : entry.end].rstrip("\r\n "))
        return entry
