"""One program's words, rewritten so that it takes each value for text."""

import shlex
from collections.abc import Callable, Collection
from typing import NamedTuple

from abcspec.spec.placeholders.marks import Marks, Slot, in_printf_format, no_option, plain
from abcspec.spec.placeholders.programs import Use, uses
from abcspec.spec.placeholders.python_code import guarded_python

AS_ARGUMENT = "put the code in a script, and pass the value to that as an argument"
_ADVICE = {
    "awk": """pass it in a variable: `ID={id} awk '$1 == ENVIRON["ID"]'`""",
    "jq": "pass it in a variable: `jq --arg id {id} '.[$id]'`",
    "node": "pass it as an argument: `node -e 'console.log(process.argv[1])' -- {id}`",
    "perl": "pass it as an argument: `perl -e 'print $ARGV[0]' -- {id}`",
}
# They put their own input in place of `{}`, wherever that stands in a word.
_REPLACING = {"xargs", "find"}

Rewrite = Callable[[str, Marks], str]


class Guarded(NamedTuple):
    words: list[str | None]
    """None for a word that was joined to the one before."""
    uses: list[Use]
    input_reader: Use | None
    """The program that runs this command's standard input as code."""


def uses_of(words: list[str], marks: Marks) -> list[Use]:
    python, found = marks.of(Slot("python")), []
    marks.spend(len(words) ** 2)
    for use in uses(["python" if word == python else word for word in words]):
        marks.spend(len(words))
        found.append(use)
    return found


def guarded_words(words: list[str], marks: Marks, rewrite_shell: Rewrite, optional: Collection[int] = ()) -> Guarded:
    """`optional`: the indexes of words that may expand to options, or to nothing."""
    earlier = len(marks.input_readers)
    found = uses_of(["--unknown" if index in optional else word for index, word in enumerate(words)], marks)
    is_replaced = any(use.role == "program" and use.program in _REPLACING for use in found)
    guarded: list[str | None] = list(words)
    for use in (use for use in found if use.words):
        if use.role == "parameter":
            for number, index in enumerate(use.words):
                if marks.from_task(words[index]):
                    marks.holders |= {str(number), "@", "*"}
            continue
        first, text = use.words[0], " ".join(words[index] for index in use.words)
        rewritten = text[: use.offset] + guarded_text(text[use.offset :], use, marks, rewrite_shell, is_replaced)
        if rewritten != text:
            guarded[first : use.words.stop] = [rewritten, *[None] * (len(use.words) - 1)]
    readers = [use for use in found if not use.words and use.role != "parameter"] + marks.input_readers[earlier:]
    del marks.input_readers[earlier:]
    return Guarded(guarded, found, readers[0] if readers else None)


def guarded_text(text: str, use: Use, marks: Marks, rewrite_shell: Rewrite, is_replaced: bool = False) -> str:
    values = marks.from_task(text)
    if use.role == "shell":
        marks.refuse_derived(text, f"would be run as shell code by `{use.program}`; write the placeholder itself there")
        script = rewrite_shell(text, marks)
        return _hand_over(script, marks, is_replaced) + script
    if use.role == "python":
        return guarded_python(text, marks)
    if use.role == "code" or (use.role == "query" and text.strip() not in values):
        advice = _ADVICE.get(use.program, AS_ARGUMENT)
        marks.refuse(text, f"stands in code that `{use.program}` runs; {advice}")
    elif use.role == "program" and len(values) == len(text):
        advice = "name the program, or its folder, as in `./checks/{id}.sh`; a script can read a command from {task}"
        marks.refuse(text, f"would be run as a command; {advice}")
    elif use.role == "variable":
        marks.refuse(text.partition("=")[0], "would name a variable; write it as a value, as in `NAME={id}`")
        if values:
            marks.holders.add(text.partition("=")[0])
    elif use.role == "file" and text[:1] in values:
        return marks.encode(text[0], no_option) + text[1:]
    elif use.role == "format":
        return "".join(marks.encode(c, in_printf_format) if c in values else c for c in text)
    elif use.role == "plain":
        marks.refuse_derived(text, f"would be expanded by `{use.program}`; write the placeholder itself there")
        return "".join(marks.encode(character, plain) if character in values else character for character in text)
    return text


def _hand_over(script: str, marks: Marks, is_replaced: bool) -> str:
    """An inner shell may not inherit the variables, as under `sudo` or `ssh`, so its script first sets them."""
    read = {marks.of(slot): name for name, slot in marks.variables.items() if name in script}
    if is_replaced:
        return "".join(f': "${{{name}?}}"; ' for name in read.values())
    return "".join(f"export {name}={marks.encode(mark, shlex.quote)}; " for mark, name in read.items())
