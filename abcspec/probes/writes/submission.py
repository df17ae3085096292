"""Finds SQL or shell that may write, wherever a submission holds it."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator
from typing import Any, Literal

from abcspec.probes.writes.cues import has_cue

Language = Literal["sql", "shell"] | None

_QUOTED = re.compile(r""""((?:[^"\\]|\\.)*+)"|(?<!\w)'((?:[^'\\]|\\.)*+)'""", re.S)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))", re.S)
_PYTHON = re.compile(r"^\s*(?:def|class|import|from|return)\b", re.M)
_DEEPEST_QUOTING = 3


def may_write(submission: Any, language: Language = None) -> bool:
    """`language` is what the grader is known to run."""
    return any(writing_texts(submission, language))


def writing_texts(submission: Any, language: Language = None) -> Iterator[str]:
    texts = [submission] if isinstance(submission, str) else _strings(submission)
    return (text for text in texts if (language or has_cue(text)) and _text_may_write(text, language, 0))


def _text_may_write(text: str, language: Language, depth: int) -> bool:
    # Their patterns are slow to compile, and most benchmarks never need them.
    from abcspec.probes.writes.shell import shell_may_write
    from abcspec.probes.writes.sql import sql_may_write

    if (inner := python_strings(text)) is None:
        if sql_may_write(text, language == "sql") or shell_may_write(text, language == "shell"):
            return True
        inner = _quoted_strings(text)
    return depth < _DEEPEST_QUOTING and any(has_cue(own) and _text_may_write(own, None, depth + 1) for own in inner)


def _strings(data: Any) -> list[str]:
    """Each text in JSON data, and the words of a command that is given in pieces."""
    found, waiting = list[str](), [data]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            found.append(value)
        elif isinstance(value, dict | list | tuple):
            members = list(value.values() if isinstance(value, dict) else value)
            waiting += members
            flat = [word for member in members for word in (member if isinstance(member, list) else [member])]
            if any(isinstance(member, list) for member in members) or not isinstance(value, dict):
                found.append(" ".join(word for word in flat if isinstance(word, str)))
    return found


def _quoted_strings(text: str) -> list[str]:
    """Those of JSON or of a call, which may stand inside other text. A query's own strings are only data."""
    if re.match(r"\s*(?:select|with|grep|echo|printf)\s", text, re.I):
        return []
    lists = re.findall(r"""\[\s*["'][^][]*\]""", text)
    return [*_unquoted(text), *(" ".join(_unquoted(words)) for words in lists)]


def _unquoted(text: str) -> list[str]:
    def unescaped(escape: re.Match[str]) -> str:
        return chr(int(escape[1], 16)) if escape[1] else "\n" if escape[2] in "nrt" else escape[2]

    return [_ESCAPE.sub(unescaped, double or single) for double, single in _QUOTED.findall(text)]


def python_strings(text: str) -> list[str] | None:
    """None unless it is Python, whose names, comments and docstrings are run as neither SQL nor shell."""
    if not _PYTHON.search(text):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(textwrap.dedent(text))))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)}
    return [found for node in nodes if node not in docstrings and (found := _spelt(node))]


def _spelt(node: ast.AST) -> str:
    """A string, with a name in place of each part that is computed; or a list of words as one line."""
    if isinstance(node, ast.Constant):
        return node.value if isinstance(node.value, str) else ""
    if isinstance(node, ast.JoinedStr | ast.List):
        parts, gap = (node.values, "") if isinstance(node, ast.JoinedStr) else (node.elts, " ")
        return gap.join(_spelt(part) or "x" for part in parts)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add) and isinstance(node.left, ast.Constant):
        return _spelt(node.left) + "x"
    return ""
