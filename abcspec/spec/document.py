"""YAML to plain values with positions, built from parser events so that limits apply as it reads."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from abcspec._util.errors import Complaint, InputError
from abcspec.spec.files import KIB, MIB, read_text, refusal, shown, stray_text

Pointer = tuple[str | int, ...]
"""A symbolic location: the keys and indexes that lead to a value."""

MAX_DEPTH = 32
PARSER_ERRORS = (YAMLError, AssertionError, ValueError, OverflowError)
_LONGEST_KEY = 1024
_LONGEST_TO_READ_AGAIN = 32 * KIB
_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]{0,99})(\.[0-9]*)?|(\.[0-9]+))([eE][-+]?[0-9]{1,2})?")
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


class YamlLimits(NamedTuple):
    size: int
    values: int
    aliased_values: int


SPEC_LIMITS = YamlLimits(size=256 * KIB, values=20_000, aliased_values=20_000)
# YAML parses at about 20,000 values a second, and a refusal should come within seconds.
DATA_LIMITS = YamlLimits(size=2 * MIB, values=50_000, aliased_values=50_000)


class Span(NamedTuple):
    line: int
    column: int
    width: int


class WrittenFloat(float):
    """A number that remembers its spelling, since the version 1.10 is not 1.1."""

    def __init__(self, text: str) -> None:
        self.text = text


class Document:
    def __init__(
        self,
        path: Path,
        limits: YamlLimits = SPEC_LIMITS,
        text: str | None = None,
        is_implied: bool = False,
        named: str | None = None,
    ) -> None:
        self.path = path
        self.text = read_text(path, limits.size) if text is None else text
        self.is_implied = is_implied or named is not None
        """No such file exists: it stands in for the spec that task folders lack."""
        self.named = named
        """What the user named in place of a spec, where that is no file."""
        self.complaints: list[Complaint] = []
        self._limits = limits
        self._lines = re.split(r"\r\n|\r|\n", self.text)
        self._spans: dict[Pointer, Span] = {}
        self._key_spans: dict[Pointer, Span] = {}
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._written = self._aliased = self._characters = self._deepest = 0
        try:
            self.value = self._parse(self.text)
        except MarkedYAMLError as error:
            self.value = self._recover(error)

    def span(self, pointer: Pointer, key: bool = False) -> Span:
        """Where the value stands or, if it was left out, the nearest thing that would hold it."""
        if key and pointer in self._key_spans:
            return self._key_spans[pointer]
        while pointer and pointer not in self._spans:
            pointer = pointer[:-1]
        return self._spans.get(pointer, Span(1, 1, 1))

    def line(self, number: int) -> str:
        return self._lines[number - 1] if number <= len(self._lines) else ""

    def complaint(self, message: str, pointer: Pointer, key: bool = False) -> Complaint:
        return self._at(message, self.span(pointer, key))

    def _at(self, message: str, span: Span) -> Complaint:
        if self.named:
            return Complaint(message, self.named)
        return Complaint(message, shown(self.path), span.line, span.column)

    def _refuse(self, message: str, event: Any) -> InputError:
        return InputError(*self.complaints, self._at(message, _span_of(event)))

    def _events(self, text: str) -> Iterator[Any]:
        return parser_events(text)

    def _parse(self, text: str) -> Any:
        stream = self._events(text)
        value = None
        try:
            starts = (event for event in stream if isinstance(event, events.DocumentStartEvent))
            for number, start in enumerate(starts):
                first = next(stream)
                if number == 0:
                    value = self._build(first, stream, ())
                elif getattr(first, "value", None) != "":
                    raise self._refuse("a second YAML document starts here; a file holds one", start)
        except MarkedYAMLError:
            raise
        except PARSER_ERRORS as error:
            line = text.count("\n", 0, getattr(error, "position", 0)) + 1
            cause = str(error).partition("\n")[0]
            raise refusal(f"is not YAML: {cause}", self.path, line) from None
        return value

    def _recover(self, error: Any) -> Any:
        """Reads on past tabs, so that the other errors are shown with them. Any other syntax error is final."""
        mark = error.problem_mark or error.context_mark
        if "\t" not in self.line(mark.line + 1)[: mark.column + 1]:
            raise InputError(*self.complaints, self._syntax_complaint(error, mark)) from None
        tabbed = {n for n, text in enumerate(self._lines, 1) if re.match(r" *\t", text)}
        self.complaints += [
            self._at("a tab; YAML takes only spaces here", Span(n, self.line(n).find("\t") + 1, 1))
            for n in sorted(tabbed | {mark.line + 1})
        ]
        # In a long file, a second reading would double the wait for a refusal.
        if len(self.text) <= _LONGEST_TO_READ_AGAIN:
            with suppress(MarkedYAMLError):
                return self._parse(self.text.expandtabs())
        raise InputError(*self.complaints) from None

    def _syntax_complaint(self, error: Any, mark: Any) -> Complaint:
        # The parser may stumble only on the line after the cause.
        for number in (mark.line + 1, max(1, mark.line)):
            if advice := stray_text(self.line(number)):
                return Complaint(f"invalid YAML: {advice}", shown(self.path), number, 1)
        message = f"invalid YAML: {error.problem}"
        if error.context and error.context_mark:
            message += f" ({error.context} that starts on line {error.context_mark.line + 1})"
        if "mapping values are not allowed" in message:
            message += "; check the indentation, and quote text that contains `: `"
        return self._at(message, Span(mark.line + 1, mark.column + 1, 1))

    def _build(self, event: Any, stream: Iterator[Any], pointer: Pointer) -> Any:
        self._written += 1
        if self._written > self._limits.values:
            raise self._refuse(f"has more than the limit of {self._limits.values:,} values", event)
        self._reach(len(pointer), event)
        self._spans[pointer] = _span_of(event)
        if isinstance(event, events.AliasEvent):
            return self._follow_alias(event, len(pointer))
        tag = str(event.tag) if event.tag else None
        if tag and tag != "tag:yaml.org,2002:str":
            self.complaints.append(self._at("tags are not supported; quote text that starts with `!`", _span_of(event)))
        size_before, deepest_before = self._size(), self._deepest
        self._deepest = len(pointer)
        value: Any
        if isinstance(event, events.ScalarEvent):
            self._characters += len(event.value)
            value = self._quoted(event) if event.style or tag else _plain_scalar(event.value)
        elif isinstance(event, events.SequenceStartEvent):
            value = []
            while not isinstance(child := next(stream), events.SequenceEndEvent):
                value.append(self._build(child, stream, (*pointer, len(value))))
        else:
            value = self._build_mapping(stream, pointer)
        if event.anchor:
            size = self._size() - size_before + 1
            self._anchors[event.anchor] = (value, size, self._deepest - len(pointer))
        self._deepest = max(self._deepest, deepest_before)
        return value

    def _quoted(self, event: Any) -> str:
        """JSON escapes an emoji as two surrogates, which the parser leaves apart."""
        text: str = event.value
        try:
            return text.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeDecodeError:
            raise self._refuse("a `\\u` escape here is only half of a character", event) from None

    def _size(self) -> int:
        # Long text counts by its length, or a few aliases of it could fill the memory.
        return self._written + self._aliased + self._characters // 100

    def _reach(self, depth: int, event: Any) -> None:
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise self._refuse(f"is nested deeper than the limit of {MAX_DEPTH} levels", event)

    def _follow_alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            raise self._refuse("this alias names no finished anchor; quote text that starts with `*`", event)
        value, size, height = self._anchors[event.anchor]
        self._reach(depth + height, event)
        self._aliased += size
        if self._aliased > self._limits.aliased_values:
            limit = self._limits.aliased_values
            raise self._refuse(f"aliases expand to more than the limit of {limit:,} values", event)
        return value

    def _build_mapping(self, stream: Iterator[Any], pointer: Pointer) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(key := next(stream), events.MappingEndEvent):
            if not isinstance(key, events.ScalarEvent):
                raise self._refuse("a key must be plain text; quote text that starts with `{` or `[`", key)
            if len(key.value) > _LONGEST_KEY:
                raise self._refuse(f"a key is longer than the limit of {_LONGEST_KEY:,} characters", key)
            name = self._quoted(key)
            child = (*pointer, name)
            if name in mapping:
                which = "" if "env" in pointer and not name.isidentifier() else f" `{name}`"
                message = f"duplicate key{which}, first on line {self._key_spans[child].line}"
                self.complaints.append(self._at(message, _span_of(key)))
            self._key_spans[child] = _span_of(key)
            value = self._build(next(stream), stream, child)
            if value is None or isinstance(value, dict | list):
                self._spans[child] = _span_of(key)
            if name == "<<" and not key.style:
                for source in value if isinstance(value, list) else [value]:
                    if not isinstance(source, dict):
                        raise self._refuse("`<<` merges mappings only", key)
                    merged = source | merged
            else:
                mapping[name] = value
        return merged | mapping


def parser_events(text: str) -> Iterator[Any]:
    stream: Iterator[Any] = YAML(typ="safe", pure=True).parse(text)
    return stream


def _span_of(event: Any) -> Span:
    start, end = event.start_mark, event.end_mark
    return Span(start.line + 1, start.column + 1, max(1, end.column - start.column) if end.line == start.line else 1)


def _plain_scalar(text: str) -> Any:
    """YAML 1.2's core types, except that 007 and 12e345 stay text: they are codes and commit ids."""
    if text.lower() in _WORDS and text in (text.lower(), text.upper(), text.title()):
        return _WORDS[text.lower()]
    if not (match := _NUMBER.fullmatch(text)):
        return text
    return WrittenFloat(text) if any(match.groups()) else int(text)
