"""While a command is analysed, one private-use character stands for each text that is not known yet."""

import re
import shlex
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from abcspec.spec.placeholders.programs import Use

_FIRST_MARK = 0xF0000
_MOST_WORK = 1 << 21
_FIXED = ("python", "submission", "task")

Encoding = Callable[[str], str]
"""Writes a value for the program that reads it, or raises `ValueError` with what the value must be."""


class Unsafe(Exception):
    """A value would not stay text. The message says where, and what to write."""


class TooIntricate(Exception):
    pass


class Slot(NamedTuple):
    name: str
    encodings: tuple[Encoding, ...] = ()

    @property
    def is_from_task(self) -> bool:
        """The others are paths that the spec's author or abcspec chose."""
        return self.name not in _FIXED

    def encoded(self, value: str) -> str:
        try:
            for encode in self.encodings:
                value = encode(value)
        except ValueError as error:
            raise ValueError(f"where {{{self.name}}} stands in `run.command`, its value {error}") from None
        return value


def no_option(value: str) -> str:
    if value.startswith(("-", "+")):
        raise ValueError("would be read as an option; put `./` before it")
    return value


def plain(value: str) -> str:
    if shlex.quote(value) != value:
        raise ValueError("may hold only letters, digits and `_@%+=:,./-`")
    return value


def in_printf_format(value: str) -> str:
    return value.translate({ord("%"): "%%", ord("\\"): "\\\\", ord("-"): "\\055"})


def in_python_string(value: str) -> str:
    return re.sub(r"[^A-Za-z_]", lambda match: f"\\U{ord(match[0]):08x}", value)


class Marks:
    def __init__(self, command: str) -> None:
        self.slots: dict[str, Slot] = {}
        self.variables: dict[str, Slot] = {}
        """The environment variables that the rewritten command reads."""
        self.holders: set[str] = set()
        """The command's own shell variables that are given a task's value."""
        self.input_readers: list[Use] = []
        """The programs met so far that run the standard input of the script around them."""
        self._derived: set[str] = set()
        self._marks: dict[Slot, str] = {}
        taken = set(command)
        self._unused = (mark for mark in map(chr, count(_FIRST_MARK)) if mark not in taken)
        self._work_left = _MOST_WORK

    def of(self, slot: Slot) -> str:
        if slot not in self._marks:
            self._marks[slot] = next(self._unused)
            self.slots[self._marks[slot]] = slot
        return self._marks[slot]

    def of_expansion(self, holds_value: bool) -> str:
        """For one of the command's own, such as `$HOME`."""
        mark = next(self._unused)
        if holds_value:
            self._derived.add(mark)
        return mark

    def variable(self, mark: str) -> str:
        name = f"ABCSPEC_VALUE_{ord(mark) - _FIRST_MARK:05}"
        self.variables[name] = self.slots[mark]
        return name

    def encode(self, text: str, encoding: Encoding) -> str:
        slots = ((character, self.slots.get(character)) for character in text)
        return "".join(self.of(Slot(slot.name, (*slot.encodings, encoding))) if slot else c for c, slot in slots)

    def has_slot(self, text: str) -> bool:
        return not self.slots.keys().isdisjoint(text)

    def from_task(self, text: str) -> list[str]:
        """The marks in the text that stand for a task's value, or for something made from one."""
        return [c for c in text if c in self._derived or (c in self.slots and self.slots[c].is_from_task)]

    def refuse(self, text: str, cause: str) -> None:
        """Raises if the text holds a task's value."""
        for mark in self.from_task(text):
            subject = f"{{{self.slots[mark].name}}}" if mark in self.slots else "a value made from a placeholder"
            raise Unsafe(f"{subject} {cause}")

    def refuse_derived(self, text: str, cause: str) -> None:
        self.refuse("".join(character for character in text if character in self._derived), cause)

    def spend(self, size: int) -> None:
        """Bounds the analysis of a command whose layers multiply the work."""
        self._work_left -= size + 20
        if self._work_left < 0:
            raise TooIntricate
