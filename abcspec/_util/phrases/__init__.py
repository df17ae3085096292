"""Pieces of English that messages share."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from abcspec._util.patterns import lazy_pattern
from abcspec._util.phrases.redaction import redact as redact

MASK = "[masked]"
_CONTROLS = lazy_pattern("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def series(names: Sequence[str], most: int = 3, last: str = "and") -> str:
    """`a, b and c`, or `a, b, c and 12 more`."""
    shown = [*names[:most], f"{len(names) - most:,} more"] if len(names) > most + 1 else list(names)
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def name_tasks(ids: Sequence[str], most: int = 3) -> str:
    return f"task{'' if len(ids) == 1 else 's'} {series(ids, most)}"


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def quote(value: Any, width: int = 60) -> str:
    return shorten(json.dumps(value, ensure_ascii=False), width)


def suggest(name: str, known: Iterable[str], or_list: bool = True) -> str:
    """The end of a message about an unknown name: the nearest known one, or else a few of them."""
    import difflib

    spelled = {candidate.lower(): candidate for candidate in known}
    if nearest := difflib.get_close_matches(name.lower()[:200], spelled, n=1, cutoff=0.6):
        return f"; did you mean `{spelled[nearest[0]]}`?"
    return f"; known: {series(list(spelled.values()), 12)}" if spelled and or_list else ""


def printable(text: str) -> str:
    """The text with control characters spelt out, so that a terminal or a document cannot obey them."""
    if text.isprintable():
        return text
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))
