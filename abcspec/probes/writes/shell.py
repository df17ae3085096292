"""Whether a text holds a shell line that may write.

Nearly any text parses as shell, so a line counts only if one of its commands is plainly a program being called. It
then may write unless each of its commands is known only to read.
"""

import re
from collections.abc import Iterator
from itertools import chain

from abcspec.analysis.shell.syntax import (
    Command,
    Quoted,
    Redirected,
    Statement,
    Substitution,
    Word,
    parse,
)
from abcspec.probes.writes import programs
from abcspec.probes.writes.cues import has_cue
from abcspec.probes.writes.words import FUNCTION_WORDS

_LONGEST_CALL = 200
_LEAD_IN = re.compile(
    r"^[ \t]*(?:[$#>*-] |\d+[.)] )|`+(?:(?:ba|z)?sh\b|shell\b|console\b)?|</?\w+>|: (?=[a-z./])", re.M
)
_REPLY_TAGS = ("think", "thinking", "reasoning", "answer")
_ELEMENT = re.compile(r"<(\w{1,30})>(?=.{0,2000}?</\1>)", re.S)
_WRITER = re.compile(rf"(?<![\w./-])(?:{'|'.join(sorted(programs.TOOLS | programs.ALSO_WORDS))}) ")
_OPTION = re.compile(r"--[a-z][\w-]+(?:=.*)?|-[A-Za-z]+\d*", re.S)
_PATH = re.compile(r"(?:~|\.{1,2})?/[\w.*].*|[a-z]+://.*", re.S)
_OPERAND = re.compile(r"-\w.*|[\w.*-]*(?:[/_=$*]|\.[A-Za-z]).*|[.~]", re.S)
_SUBCOMMAND = re.compile(
    r"(?:un|re)?(?:install|start|load)|remove|rm|rmi|purge|prune|delete|stop|kill|down|clean|deploy|publish|migrate"
    r"|upgrade|update|rollback|push|run|exec|build|add"
)
_SCRIPT = re.compile(r"\.{1,2}/\w.*|.*/s?bin/\w.*")
_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-? ?['"]?\w+['"]?""")
_NO_FILE = ("/dev/null", "/dev/stdout", "/dev/stderr")


def shell_may_write(text: str, is_shell: bool = False) -> bool:
    """`is_shell`: the grader is known to run shell, so an unknown word at a line's start is a program too."""
    text = text.replace("\\\n", " ")
    for name in {*_REPLY_TAGS, *_ELEMENT.findall(text)} if "<" in text else ():
        text = re.sub(f"</?{name}>", "\n", text)  # As shell, `<think></think>` would write to a file.
    # A grader may take the line out of a fence, a template or a sentence.
    lines = dict.fromkeys([*text.splitlines(), *_LEAD_IN.sub("\n", text).splitlines()])
    inside = (text[m.start() : m.start() + _LONGEST_CALL].partition("\n")[0] for m in _WRITER.finditer(text))
    return any(_line_may_write(line, is_shell) for line in chain(lines, inside) if is_shell or has_cue(line))


def _line_may_write(line: str, is_shell: bool) -> bool:
    try:
        parts = list(_parts(parse(_HERE_DOCUMENT.sub("", line))))
    except RecursionError:
        return True
    commands = [[_text(word) for word in part.words] for part in parts if isinstance(part, Command) and part.words]
    targets = [
        _text(redirect.word)
        for part in parts
        if isinstance(part, Redirected)
        for redirect in part.redirects
        if ">" in redirect.operator and _text(redirect.word) not in _NO_FILE
    ]
    if targets:
        # `x > 5` is a comparison.
        return any(map(_PATH.fullmatch, targets)) or any(
            words[0] in programs.KNOWN or _is_call(words[0], words[1:], is_shell) for words in commands
        )
    # The first word of a sentence or a template, such as `FINAL:`, is no program; nor is a prompt or a code span.
    if commands and (re.fullmatch(r"[A-Z]\w*:?", commands[0][0]) or re.fullmatch(r"\$ .*|`[^`]*`", line)):
        del commands[0]
    is_chain = len(commands) > 1 and all(words[0] in programs.KNOWN for words in commands)
    if not (is_chain or any(_is_call(name, arguments, is_shell) for name, *arguments in commands)):
        return False
    return not all(programs.only_reads(_program(name), arguments) for name, *arguments in commands)


def _is_call(name: str, arguments: list[str], is_shell: bool) -> bool:
    if _SCRIPT.fullmatch(name) or (name in programs.ALONE and arguments[:1] in ([], ["now"])):
        return True
    if not re.fullmatch(r"[a-z_/][\w./-]+", name) or name in FUNCTION_WORDS:
        return False
    if is_shell:
        return True
    if name in programs.TOOLS or _program(name) in programs.TOOLS or re.search(r"\w(?:ctl|-cli|\.sh|\.py)$", name):
        return bool(arguments) and (arguments[0] not in FUNCTION_WORDS or any(map(_is_option_or_path, arguments)))
    if not FUNCTION_WORDS.isdisjoint(arguments[:1]):
        return False
    if name in programs.WRAPPERS and not programs.TOOLS.isdisjoint(arguments):
        return True
    if name in programs.KNOWN:
        is_process = name == "kill" and bool(re.fullmatch(r"[%\d ]+", " ".join(arguments)))
        has_subcommand = name in programs.ALSO_WORDS and any(map(_SUBCOMMAND.fullmatch, arguments[:2]))
        is_operand = _OPERAND.fullmatch if FUNCTION_WORDS.isdisjoint(arguments) else _is_option_or_path
        return is_process or has_subcommand or any(map(is_operand, arguments))
    return any(map(_OPTION.fullmatch, arguments)) or (
        FUNCTION_WORDS.isdisjoint(arguments) and any(_PATH.fullmatch(word) and "://" not in word for word in arguments)
    )


def _is_option_or_path(word: str) -> bool:
    return bool(_OPTION.fullmatch(word) or _PATH.fullmatch(word))


def _program(name: str) -> str:
    """`/bin/rm` is `rm`, and `mkfs.ext4` is `mkfs`. A script in the current folder is neither."""
    return re.sub(r"^(?:/usr(?:/local)?)?/s?bin/|(?<=^mkfs)\.\w+$", "", name)


def _parts(statement: Statement) -> Iterator[Statement]:
    yield statement
    if isinstance(statement, Command):
        inner, words = [], [*statement.words, *(word for _, word in statement.assignments)]
    elif isinstance(statement, Redirected):
        inner, words = [statement.body], [redirect.word for redirect in statement.redirects]
    else:
        inner, words = list(statement.parts), list(statement.words)
    for own in chain(inner, *map(_substituted, words)):
        yield from _parts(own)


def _substituted(word: Word) -> Iterator[Statement]:
    for part in word:
        if isinstance(part, Substitution):
            yield part.body
        elif not isinstance(part, str):
            yield from _substituted(part.parts if isinstance(part, Quoted) else part.operand)


def _text(word: Word) -> str:
    return "".join(
        part if isinstance(part, str) else _text(part.parts) if isinstance(part, Quoted) else "$" for part in word
    )
