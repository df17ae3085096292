"""`run.command`, checked once and then filled in for each call."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from abcspec.spec.placeholders.marks import Marks, Slot, TooIntricate, plain

LONGEST_COMMAND = 32 * 1024
_PLACEHOLDER = r"(?<!\$)\{(?P<name>python|submission|task|id|task\.[^{}]+)\}"
_IN_WORD = re.compile(_PLACEHOLDER)
# In a shell line, a backslash before the brace keeps it from opening a placeholder.
_IN_LINE = re.compile(rf"{_PLACEHOLDER}|\\.", re.DOTALL)


class Template(NamedTuple):
    words: list[str]
    slots: dict[str, Slot]
    """By the mark that stands for each in the words."""
    variables: dict[str, Slot]

    def filled(self, value_of: Callable[[str], str]) -> tuple[list[str], dict[str, str]]:
        """The words, and the variables that they need. Raises `ValueError` for a value that cannot be passed."""

        def value(slot: Slot) -> str:
            if "\0" in (text := slot.encoded(value_of(slot.name))):
                raise ValueError(f"{{{slot.name}}} holds a NUL character, which no command can be given; use {{task}}")
            return text

        texts = {ord(mark): value(slot) for mark, slot in self.slots.items()}
        return [word.translate(texts) for word in self.words], {n: value(s) for n, s in self.variables.items()}


def template(command: str | list[str]) -> Template:
    """Raises `Unsafe` where a task's value would not stay text."""
    return _template(command if isinstance(command, str) else tuple(command))


@lru_cache(maxsize=64)
def _template(command: str | tuple[str, ...]) -> Template:
    marks = Marks("".join(command))

    def marked(match: re.Match[str]) -> str:
        return marks.of(Slot(match["name"])) if match["name"] else match[0]

    is_line = isinstance(command, str)
    words = [_IN_LINE.sub(marked, command)] if isinstance(command, str) else [_IN_WORD.sub(marked, w) for w in command]
    try:
        if len("".join(command)) > LONGEST_COMMAND:
            raise TooIntricate
        words = _guarded(words, is_line, marks) if marks.slots else words
    except (TooIntricate, RecursionError):
        cause = f"is too long or too deeply nested to be checked (the limit is {LONGEST_COMMAND:,} characters)"
        marks.refuse("".join(words), f"stands in a command that {cause}; move the code to a script")
    if is_line:
        # What is left goes into the line as it is, as if the author had typed it.
        words = ["/bin/sh", "-c", marks.encode(words[0], plain)]
    used = set("".join(words))
    return Template(words, {mark: slot for mark, slot in marks.slots.items() if mark in used}, marks.variables)


def _guarded(words: list[str], is_line: bool, marks: Marks) -> list[str]:
    from abcspec.spec.placeholders.arguments import guarded_words

    if is_line:
        return [_rewrite_shell(words[0], marks)]
    return [word for word in guarded_words(words, marks, _rewrite_shell).words if word is not None]


def _rewrite_shell(source: str, marks: Marks) -> str:
    from abcspec.spec.placeholders.shell import rewrite_shell  # It loads tree-sitter.

    return rewrite_shell(source, marks)
